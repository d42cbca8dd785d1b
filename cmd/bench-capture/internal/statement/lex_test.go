package statement

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// The lexer shares its quotes, comments and numbers with the scripts', so this
// holds both to PostgreSQL's own scanner, on whatever its parser accepts.
func TestTokensAreThoseOfPostgreSQL(t *testing.T) {
	// A word stuck to a parameter, bits that are none, and an escape or bit string
	// that goes on in the next line.
	mayBeLeftOut := regexp.MustCompile(`(?s)\$\d+\pL|[bx]'\D|[eEBx]'.*'\s*(--.*)?\n\s*'`)
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		sql := randomQuery(random)
		if _, err := pg.ParseToJSON(sql); err != nil {
			continue
		}
		got, readable := ourTokens(sql)
		if !readable && mayBeLeftOut.MatchString(sql) {
			continue
		} else if !readable {
			t.Fatalf("%q is taken for unreadable", sql)
		}
		if want := theirTokens(t, sql); !slices.Equal(got, want) {
			t.Fatalf("%q\n got %q\nwant %q", sql, got, want)
		}
		compared++
	}
	if compared < 5000 {
		t.Errorf("only %d queries were valid", compared)
	}
}

// randomQuery often leaves no gap, so that tokens run into each other.
func randomQuery(random *rand.Rand) string {
	operands := []string{
		"a", "e", "b", "x", "é1", "a$1", "a$q$", `"a"`, `"a""b"`, `"--'"`, "t.c", "a[1:2]", "f(a:=1)", "(a)", "$1", "$12",
		"1", "1.", ".5", "1.5e-3", "1E+3", ".5e3", "1.e2", "0x1E", "0o17", "0b11", "1_000", "1_0.0_1", "1_0.5e-1",
		"''", "'a'", "'it''s'", `'\'`, "'/*;'", "'--'", "'$1'", "'a\nb'", `E'\''`, `e'\\'`, `E'a''b'`, `E'\x41\101\n\q'`,
		`E'\u00e9\U0001F600\ud83d\ude00'`, "$$a'$$", "$q$ $$ ; $q$", "$é$--$é$", "B'01'", "x'1F'", "n'a'", "date'x'",
	}
	operators := []string{"+", "-", "*", "/", "<=", "<>", "!=", "||", "->>", "@>", "?|", "#-", "+-", "*-", "<-", "@-", "::int,", ",", "; SELECT", "AND", ""}
	gaps := []string{"", "", "", " ", "\n", "\t", "\r\n", "\f", "-- ' \" $$\n", "/* ' /* \" */ -- */", "/**/"}
	var sql strings.Builder
	add := func(choices []string) {
		sql.WriteString(choices[random.IntN(len(choices))] + gaps[random.IntN(len(gaps))])
	}
	sql.WriteString("SELECT ")
	add(operands)
	for range random.IntN(4) {
		add(operators)
		add(operands)
	}
	return sql.String()
}

// Both sides describe a token by its text, and a string by this and its value.
const stringMark = "string "

func ourTokens(sql string) (described []string, readable bool) {
	l := lexer{rest: sql, parameters: slices.Repeat([]Value{Null}, 1000)}
	for l.rest != "" {
		tokens, fault := l.statement()
		if fault != "" {
			return nil, false
		}
		for _, t := range tokens {
			switch {
			case t.kind != constant:
				described = append(described, t.text)
			case t.bound:
				described = append(described, "$")
			case !t.value.isNumber():
				described = append(described, stringMark+t.value.String())
			case strings.HasPrefix(t.value.String(), "-"):
				described = append(described, "-", t.value.String()[1:])
			default:
				described = append(described, t.value.String())
			}
		}
	}
	return described, true
}

func theirTokens(t *testing.T, sql string) (described []string) {
	scanned, err := pg.Scan(sql)
	if err != nil {
		t.Fatal(err)
	}
	for _, token := range scanned.GetTokens() {
		switch text := sql[token.GetStart():token.GetEnd()]; token.GetToken() {
		case pg.Token_SQL_COMMENT, pg.Token_C_COMMENT, pg.Token_ASCII_59:
		case pg.Token_PARAM:
			described = append(described, "$")
		case pg.Token_SCONST:
			tree, err := pg.Parse("SELECT " + text)
			if err != nil {
				t.Fatal(err)
			}
			value := tree.GetStmts()[0].GetStmt().GetSelectStmt().GetTargetList()[0].GetResTarget().GetVal()
			described = append(described, stringMark+value.GetAConst().GetSval().GetSval())
		default:
			described = append(described, text)
		}
	}
	return described
}
