package expr

import (
	"io"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/internal/random"
)

func TestDefinedFunctions(t *testing.T) {
	symbols := &Symbols{}
	for _, d := range [][3]string{
		{"same", "a", ":a"}, {"Minus", "a x", ":a - :x"}, {"more", "", ":x + 1"},
		{"twice", "a", "same(:a) || same(:a)"}, {"pi", "", "3"},
	} {
		if err := symbols.Define(d[0], strings.Fields(d[1]), d[2]); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string]string{
		"minus(minus(9, 2), minus(4, 1))": "4",
		"minus(1, 2) + more() + :x":       "14",
		"same(:x) || same(:y)":            "007no",
		"same(:x) + 1":                    "8",
		"twice('a' || :y) || twice(1.5)":  "anoano1.51.5",
		"same(null) is null":              "true",
		"pi()":                            "3",
		"same(1 / 0)":                     "division by zero",
		"same(1, 2)":                      "unexpected number of arguments (same)",
		":a":                              `undefined variable "a"`,
	} {
		var got string
		if x, bad := Parse(source, symbols, 0); bad != nil {
			got = bad.Error()
		} else {
			env := NewEnv(symbols, random.New(0), io.Discard)
			_, _ = env.SetText("", []byte("x"), []byte("007")), env.SetText("", []byte("y"), []byte("no"))
			value, err := x.Eval(env)
			if got = string(env.AppendValue(nil, value)); err != nil {
				got = err.Error()
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
	if symbols.Define("SAME", nil, "1") == nil || symbols.Define("f", []string{"a", "a"}, "1") == nil {
		t.Error("a repeated name was accepted")
	}
}
