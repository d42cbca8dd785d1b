package script

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
)

// sentByQuery returns the SQL that a query file sends while :scale, :hi and :MI are set.
func sentByQuery(t *testing.T, source string, mode Mode) []string {
	t.Helper()
	symbols := new(expr.Symbols)
	s, err := ParseQuery("q.sql", []byte(source), mode, symbols)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	env := expr.NewEnv(symbols, random.New(1), io.Discard)
	for _, name := range []string{"scale", "hi", "MI"} {
		env.SetInt(name, 7)
	}
	var sent []string
	for i := range s.Commands {
		switch c := &s.Commands[i]; {
		case c.Kind == Set:
			if err := c.Assign(env); err != nil {
				t.Fatal(err)
			}
		case mode == Simple:
			sent = append(sent, strings.TrimSpace(string(c.AppendSQL(nil, env))))
		default:
			sent = append(sent, strings.TrimSpace(c.Text))
		}
	}
	return sent
}

func TestColonsOfPlainSQLAreNoVariables(t *testing.T) {
	for _, sql := range []string{
		`select 1::scale, to_char(now(), 'HH24:MI'), ' :scale', E'\' :hi', $$ :hi $$, " :hi"`,
		"select /* :scale; */ 1 -- :hi; it's\n+ 2",
		`select a[1:hi], a[lo:hi], a[f(x):hi], json_object('k':hi)`,
	} {
		for _, mode := range []Mode{Simple, Prepared} {
			if sent := sentByQuery(t, sql, mode); !slices.Equal(sent, []string{sql}) {
				t.Errorf("in %s mode, %s is sent as %q", mode, sql, sent)
			}
		}
	}
}

func TestQueryFilesMeanWhatTheyDoInPsql(t *testing.T) {
	for source, want := range map[string][]string{
		"\\timing on\n\\x\n\\echo it's on\nselect 1;;\nselect 2 \\gx\n/* end */": {"select 1;", "select 2"},
		"select 1;\n\\q\ndrop table t;":                                          {"select 1;"},
		"\\set ON_ERROR_STOP on\n\\set day 2024-01-31\nselect :'day'":            {"select '2024-01-31'"},
		"\\set who '''O''''Neil'''\nselect :who":                                 {"select 'O''Neil'"},
		"\\set n 2 * :scale\nselect :n, array[:hi] from t:scale":                 {"select 14, array[7] from t7"},
	} {
		if sent := sentByQuery(t, source, Simple); !slices.Equal(sent, want) {
			t.Errorf("%q sends %q, want %q", source, sent, want)
		}
	}
}

func TestQueryFilesThatWouldBeMisreadAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		"/* to do */\n\\timing":        "q.sql has no SQL statement",
		"select 1;\n\\c other":         "q.sql:2: only psql can run this",
		"select 'select 1' \\gexec":    "only psql can run this",
		"\\x \\\\ select 1":            "a line of its own",
		"\\set id 1\nselect ':id'":     "write :'id' for ':id'",
		"\\set s 'a\\tb'\nselect :'s'": "escapes",
	} {
		if _, err := ParseQuery("q.sql", []byte(source), Simple, new(expr.Symbols)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
