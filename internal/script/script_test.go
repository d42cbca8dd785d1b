package script

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
)

func load(source string, mode Mode) (*Script, *expr.Env, error) {
	return loadIn(&expr.Symbols{}, source, mode)
}

func loadIn(symbols *expr.Symbols, source string, mode Mode) (*Script, *expr.Env, error) {
	s, err := Parse("s.sql", []byte(source), mode, symbols)
	env := expr.NewEnv(symbols, random.New(1), io.Discard)
	env.SetInt("scale", 1)
	return s, env, err
}

// perform runs a script once without any I/O, and returns what it would send,
// wait for or execute, ending with its error if there is one.
func perform(source string, mode Mode) []string {
	actions, err := performIn(&expr.Symbols{}, source, mode)
	if err != nil {
		return append(actions, err.Error())
	}
	return actions
}

func performIn(symbols *expr.Symbols, source string, mode Mode) (actions []string, err error) {
	s, env, err := loadIn(symbols, source, mode)
	for i, seeking, steps := 0, false, 0; err == nil && i < len(s.Commands) && steps < 100_000; steps++ { // the fuzzer finds endless loops
		c := &s.Commands[i]
		i++
		switch c.Kind {
		case If, Elif, Else, Endif, For, EndFor:
			i, seeking, err = c.Branch(env, seeking)
		case Set:
			err = c.Assign(env)
		default:
			var action string
			if action, err = describe(c, mode, env); err == nil {
				actions = append(actions, action)
			}
		}
	}
	return actions, err
}

func describe(c *Command, mode Mode, env *expr.Env) (string, error) {
	switch c.Kind {
	case SQL:
		return describeSQL(c, mode, env), nil
	case Sleep, Think:
		d, err := c.Duration(env)
		return d.String(), err
	case Shell, SetShell:
		return c.ShellLine(env)
	default:
		return c.Trace, nil
	}
}

func describeSQL(c *Command, mode Mode, env *expr.Env) string {
	if mode == Simple {
		return string(c.AppendSQL(nil, env))
	}
	sql, params := []byte(c.Text), c.Params
	if c.Varies {
		sql, params = c.Bind(nil, nil, env)
	}
	for _, param := range params {
		text, present := param.Value(env)
		if sql = append(sql, '|'); present {
			sql = append(sql, text...)
		}
	}
	return string(sql)
}

var scripts = map[string][]string{
	"-- a\n select 1; -- b\n/* c; */ select 2\n":   {"select 1;", "/* c; */ select 2\n"},
	`a ';\'; b E'\';'; c ";"; d $x$;$$;$x$; e$f$;`: {`a ';\';`, `b E'\';';`, `c ";";`, `d $x$;$$;$x$;`, `e$f$;`},
	"a e'x' -- \n '\\';'; b /* /* */ ; */; c 'd;":  {"a e'x' -- \n '\\';';", "b /* /* */ ; */;", "c 'd;"},
	`a (1; 2); b \; c \:\:d :{?x};`:                {"a (1; 2);", "b ; c ::d FALSE;"},
	"CREATE OR REPLACE FUNCTION f() BEGIN a; CASE b END; END; begin; end;": {
		"CREATE OR REPLACE FUNCTION f() BEGIN a; CASE b END; END;", "begin;", "end;",
	},
	"\\set a -5\n1-:a ':a' :a::int ::a :b :1 :a":                    {"1--5 '-5' -5::int ::a :b :1 -5"},
	"a \\SET x \\\n 2\nb :x\\gset":                                  {"a ", "b 2"},
	"\\if false\n\\if true\na;\n\\endif\n\\else\nb;\n\\endif\nc;":   {"b;", "c;"},
	"\\if 0\na;\n\\elif 1\nb;\n\\elif 1/0\nc;\n\\else\nd;\n\\endif": {"b;"},
	"\\sleep 2ms\n\\sleep -1\n\\sleep 3000\n\\set d 1.9\n\\sleep :d US\n\\sleep 99999999999999999999": {
		"2ms", "0s", "50m0s", "1µs", "876000h0m0s",
	},
	"\\shell echo  :scale \\\n a:scale ::b\n\\shell a :no": {"echo 1 a:scale :b", `a: undefined variable ":no"`},
	"\\set 1x 1":               {`set: invalid variable name: "1x"`},
	"-- nothing\n":             {`empty command list for script "s.sql"`},
	"a;\n\n \\set x 1 + * 2\n": {"s.sql:3: syntax error in command \"set\"\n\\set x 1 + * 2\n           ^ error found here"},
	"\\foo bar\n":              {"s.sql:1: invalid command in command \"foo\"\n\\foo bar"},
	"\\set x 1\n\\aset\n":      {`s.sql:2: \gset must follow an SQL command (\set x 1)`},
	"\\if 1\n\\else\n\\elif 1": {`condition error in script "s.sql" command 3: \elif after \else`},
	"select 1;\nselect\x00 2;": {"s.sql:2: unexpected zero byte; save the script as UTF-8 text"},
}

func TestScriptsHoweverTheyAreSaved(t *testing.T) {
	for source, want := range scripts {
		windows := "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n")
		var wide []byte
		for _, unit := range utf16.Encode([]rune(windows)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for _, saved := range []string{source, windows, string(wide)} {
			if got := perform(saved, Simple); !slices.Equal(got, want) {
				t.Errorf("%q:\n got %q\nwant %q", saved, got, want)
			}
		}
	}
}

func TestEachReferenceIsAParameter(t *testing.T) {
	got := perform("\\set a 7\nselect :a, :a::int, :unset;", Prepared)
	if want := []string{"select $1, $2::int, $3;|7|7|"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongScripts(t *testing.T) {
	const blocks = 12_500
	var source strings.Builder
	for i := range blocks {
		fmt.Fprintf(&source, "\\set v%d %[1]d\n\\if true\nselect :v%[1]d;\n", i)
	}
	got := perform(source.String()+strings.Repeat("\\endif\n", blocks), Simple)
	if len(got) != blocks || got[blocks-1] != "select 12499;" {
		t.Errorf("got %d statements, the last %q", len(got), got[len(got)-1])
	}
}

func TestRunningDoesNotAllocate(t *testing.T) {
	s, env, err := load(`select 1 as n, 1.5 as f \gset p_
\set a greatest(:p_n, :p_f, random_zipfian(1, 9, 2), permute(1, 9, 3)) + pow(random_gaussian(1, 9, 2), 1.5)
\if case when :a > 0 and :a is not null then hash(1, 2) end
\sleep :a us
select :a, :p_n, :unset;
\endif`, Simple)
	if err != nil {
		t.Fatal(err)
	}
	c, buffer := s.Commands, make([]byte, 0, 100)
	n, f, one, fraction := []byte("n"), []byte("f"), []byte("1"), []byte("1.5")
	allocations := testing.AllocsPerRun(100, func() {
		errs := [5]error{c[0].Store(env, n, one), c[0].Store(env, f, fraction), c[1].Assign(env)}
		_, _, errs[3] = c[2].Branch(env, false)
		_, errs[4] = c[3].Duration(env)
		buffer = c[4].AppendSQL(buffer[:0], env)
		if errs != [5]error{} {
			t.Fatal(errs)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations in a run", allocations)
	}
}

func BenchmarkFourSets(b *testing.B) {
	s, env, err := load(beginTransfer, Simple)
	for err == nil && b.Loop() {
		for i := range 4 {
			err = s.Commands[i].Assign(env)
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}

// FuzzParse checks that nothing panics or loops, and that a script saved on
// Windows does what the plain one does.
func FuzzParse(f *testing.F) {
	for source := range scripts {
		f.Add(source, false)
	}
	f.Add(beginTransfer+"\\startpipeline\n\\setshell x echo :aid\n\\endpipeline", true)
	f.Fuzz(func(t *testing.T, source string, extended bool) {
		mode := Simple
		if extended {
			mode = Extended
		}
		perform(source, mode)
		plain := "\n" + strings.ReplaceAll(source, "\r", "")
		windows := "\uFEFF" + strings.ReplaceAll(plain, "\n", "\r\n")
		if got, want := perform(windows, mode), perform(plain, mode); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", windows, got, want)
		}
	})
}
