package compat

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

var seeds = flag.Int("seeds", 25, "how many cases of each generated kind to run")

func TestGenerated(t *testing.T) {
	t.Parallel()
	var cases []testCase
	for seed := range *seeds {
		for kind, generate := range map[string]func(generator) testCase{
			"program":    generator.program,
			"expression": generator.wildExpression,
			"syntax":     generator.tokenSoup,
			"splitting":  generator.sqlSoup,
		} {
			c := generate(generator{rand.New(rand.NewPCG(uint64(seed), 0))})
			c.name, c.generated = fmt.Sprintf("%s %d", kind, seed), true
			c.env = []string{fmt.Sprint("PGBENCH_RANDOM_SEED=", seed)}
			cases = append(cases, c)
		}
	}
	newRig(t).compareAll(t, cases)
}

// Under its own name bench-run has a larger language, which must change nothing
// that a script for pgbench sends.
func TestOurOwnNameSendsTheSameStatements(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	cases := []testCase{{args: strings.Fields("-t 5 -b tpcb-like -b simple-update -b select-only")}}
	for seed := range *seeds / 4 {
		cases = append(cases, generator{rand.New(rand.NewPCG(uint64(seed), 0))}.program())
	}
	for _, c := range cases {
		c.env = []string{"PGAPPNAME=either", "PGCLIENTENCODING=UTF8"} // Our defaults for these differ.
		theirs, ours := observe(t, r.pgbench, r.db, c), observe(t, harness.Tool(t, "bench-run"), r.db, c)
		if difference := firstDifference(theirs.traffic(), ours.traffic()); difference != "" || theirs.Status != 0 || ours.Status != 0 {
			t.Errorf("with %q, statuses %d and %d, the messages differ %s\n%.600s", c.args, theirs.Status, ours.Status, difference, c.files[mainScript])
		}
	}
}

// A grammar maps each capital letter that follows a % to its productions,
// separated by " ¦ ". The first production of each must lead to an end.
type grammar map[byte]string

// validPrograms yields scripts that run to their end: I is a small integer, H a
// huge one, D a double and B a boolean or NULL. V, a variable in SQL, depends
// on the protocol.
var validPrograms = grammar{
	'P': "%C%C%C%C%C%C%C%C",
	'C': "\\set i %I % 1000\n ¦ \\set d debug(%D)\n ¦ \\SET b debug(%B)\n ¦ \\set h debug(%H)\n ¦ %Q;\n ¦ %Q; %Q;\n ¦ " +
		"select %N + :i % 7 as i \\gset\n ¦ select :i + 0 < 0 as b \\aset\n ¦ " +
		"\\if %B\n%C%C\\endif\n ¦ \\if %I\n%C\\elif %B\n%C\\elif %B\n\\else\n%C%C\\endif\n",
	'Q': "select %V ¦ select %V,\n  %V ¦ /* ; */ select $a$;$a$, E'\\';' -- ;\n",
	'N': "1 ¦ 2 ¦ 3 ¦ 7 ¦ 10 ¦ 97 ¦ 1000",
	'I': "%N ¦ :i ¦ :client_id ¦ -%N ¦ %I + %I ¦ %I - %I ¦ %N * (%I) % 1000 ¦ (%I) / %N ¦ (%H) % %N ¦ (~%I) ¦ (%I # %I & %I | %I) ¦ " +
		"abs(%I) ¦ least(%I, %I, %I) ¦ greatest(%I, %I) ¦ mod(%I, %N) ¦ int((%I) / 2.0) ¦ random(-%N, %N) ¦ " +
		"case when %B then %I when %D then %I else %I end ¦ random_zipfian(1, %N, 1.%N1 + 0.01) ¦ permute(%I, %N)",
	'H': ":h ¦ hash(%I) ¦ hash_fnv1a(%H, %I) ¦ hash_murmur2(%H, %H) ¦ (%H) >> %I ¦ (%I) << %I ¦ permute(%H, 1 + abs((%H) / 2), %H) ¦ " +
		"random(-4000000000000000000, 4000000000000000000) ¦ random_gaussian(1, 1e12, 2 + 0.%N) ¦ " +
		"random_exponential(-%N, 1e12, %N / 7.0) ¦ random_zipfian(1, 1e12, 1.05)",
	'D': "%N.%N ¦ :d ¦ %Ne-%E ¦ .%Ne%E ¦ pi() ¦ double(%H) ¦ %D + (%I) ¦ %D - %D ¦ %D * %D ¦ (%D) / (%I) ¦ sqrt(%I) ¦ ln(%D) ¦ " +
		"exp((%I) / 7.0) ¦ pow(%D, %I) ¦ power(%N, %D) ¦ abs(%D) ¦ least(%D, %I) ¦ greatest(%I, %D, %D)",
	'E': "0 ¦ 3 ¦ 5 ¦ 15 ¦ 17 ¦ 300",
	'B': "true ¦ false ¦ null ¦ :b ¦ %I < %I ¦ %I >= %I ¦ %D > %I ¦ %I = %I ¦ %D <= %D ¦ %I <> %D ¦ %B and %B ¦ %B or %B ¦ not %B ¦ " +
		"%B is null ¦ (%B) is not true ¦ %D notnull ¦ %I + null isnull",
}

// wildExpressions pays no heed to types and ranges.
var wildExpressions = grammar{
	'X': "%A ¦ %X %O %X ¦ (%X %O %X) ¦ debug(%X) %O debug(%X) ¦ %U %X ¦ %F(%X) ¦ %G(%X, %X) ¦ permute(%X, %X, %X) ¦ %X is null ¦ case when %X then %X end",
	'A': "0 ¦ 1 ¦ -1 ¦ 2 ¦ 64 ¦ 0.5 ¦ 2.5 ¦ 1e19 ¦ 1e308 ¦ 4294967296 ¦ 9223372036854775807 ¦ -9223372036854775808 ¦ true ¦ null ¦ :scale",
	'O': "+ ¦ - ¦ * ¦ / ¦ % ¦ + ¦ - ¦ * ¦ < ¦ >= ¦ != ¦ & ¦ # ¦ << ¦ and ¦ or",
	'U': "- ¦ + ¦ ~ ¦ not",
	'F': "int ¦ double ¦ sqrt ¦ ln ¦ exp ¦ hash ¦ debug",
	'G': "random ¦ least ¦ greatest ¦ mod ¦ pow ¦ hash_fnv1a",
}

var tokens = grammar{
	'S': "%T ¦ %T %S ¦ 1 + %S ¦ (%S) ¦ %T%S ¦ least(%S, %S) ¦ case when %S then %S end",
	'T': "1 ¦ 1. ¦ .5e ¦ 1e+ ¦ 1e999 ¦ 9223372036854775808 ¦ :a ¦ : ¦ ( ¦ ) ¦ , ¦ - ¦ < ¦ = ¦ ! ¦ is ¦ not ¦ null ¦ else ¦ end ¦ pi ¦ é ¦ ; ¦ \\\n ¦ \t",
}

var sqlFragments = grammar{
	'S': "%T%T%T%T%T%T%T%T",
	'T': "; ¦ ; ¦ ; ¦   ¦   ¦ \n ¦ a ¦ 1 ¦ 1. ¦ e ¦ ' ¦ '' ¦ E' ¦ e'\\\\' ¦ e'\\'' ¦ u&' ¦ b' ¦ \" ¦ $ ¦ $$ ¦ $a$ ¦ $1 ¦ -- ¦ /* ¦ */ ¦ * ¦ - ¦ ( ¦ ) ¦ ) ¦ " +
		": ¦ :a ¦ :{?a} ¦ \\; ¦ \\: ¦ \\set a 1\n ¦ \\\n ¦ ;create function  ¦ create or replace procedure  ¦  begin  ¦  case  ¦  end ",
}

type generator struct{ *rand.Rand }

// expand replaces each %LETTER of a template by one of its productions.
func (g generator) expand(rules grammar, template string, depth int) string {
	var text strings.Builder
	for i := 0; i < len(template); i++ {
		if template[i] != '%' || i+1 == len(template) || rules[template[i+1]] == "" {
			text.WriteByte(template[i])
			continue
		}
		i++
		productions := strings.Split(rules[template[i]], " ¦ ")
		if depth <= 0 && strings.Contains(rules[template[i]], template[i-1:i+1]) {
			productions = productions[:1]
		}
		text.WriteString(g.expand(rules, productions[g.IntN(len(productions))], depth-1))
	}
	return text.String()
}

func (g generator) program() testCase {
	mode := []string{"simple", "extended", "prepared"}[g.IntN(3)]
	rules := maps.Clone(validPrograms)
	if rules['V'] = ":i::text ¦ :h::text ¦ :d::text ¦ :b::text"; mode == "simple" {
		rules['V'] = "':i' ¦ ':h' ¦ ':d' ¦ ':b'"
	}
	c := testCase{args: []string{"-t", "3", "-r", "--debug", "-M", mode, "-Di=5", "-Dd=1.50", "-Db=t", "-Dh=-77"}}
	return c.withScript(g.expand(rules, "%P%P%P%P%P", 6))
}

func (g generator) wildExpression() testCase {
	return testCase{status: anyStatus}.withScript(g.expand(wildExpressions, strings.Repeat("\\set x debug(%X)\n", 8), 2))
}

func (g generator) tokenSoup() testCase {
	return testCase{status: anyStatus}.withScript(g.expand(tokens, "\\set x %S\n", 3))
}

// sqlSoup loads nonsense at weight 0, so that it never runs, and has the
// per-command report show how it was split.
func (g generator) sqlSoup() testCase {
	c := testCase{args: []string{"-nS", "-r", "-t", "1"}, files: map[string]string{}, status: anyStatus}
	for i := range 4 {
		name := fmt.Sprintf("%d.sql", i)
		c.files[name] = g.expand(sqlFragments, "x%S%S%S", 3)
		c.args = append(c.args, "-f", name+"@0")
	}
	return c
}
