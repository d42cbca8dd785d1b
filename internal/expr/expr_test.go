package expr

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/internal/random"
)

// evaluate returns "type text" or the error of an expression, with x set from text.
func evaluate(t *testing.T, source, x string, debug io.Writer) string {
	t.Helper()
	return evaluateIn(t, Symbols{}, source, x, debug)
}

func evaluateIn(t *testing.T, symbols Symbols, source, x string, debug io.Writer) string {
	t.Helper()
	compiled, syntaxErr := Parse(source, &symbols, 1)
	if syntaxErr != nil {
		if syntaxErr.End < 0 || syntaxErr.End > len(source) {
			t.Errorf("%q: error at offset %d", source, syntaxErr.End)
		}
		return syntaxErr.Error()
	}
	env := NewEnv(&symbols, random.New(7631449856891427754), debug)
	env.SetInt("default_seed", 5432)
	if err := env.SetText("", []byte("x"), []byte(x)); err != nil {
		t.Fatal(err)
	}
	value, err := compiled.Eval(env)
	if err != nil {
		return err.Error()
	}
	return value.kind.String() + " " + string(env.AppendValue(nil, value))
}

var expressions = map[string]string{
	"1 + 2 * 3":                       "int 7",
	"1|2&4":                           "int 0",
	"2 * ~1 + 1":                      "int -6",
	"~1&3":                            "int 2",
	"1 --1":                           "int 2",
	"1 + \\\n 2":                      "int 3",
	"-7 / 2":                          "int -3",
	"-7 % 2":                          "int -1",
	"-9223372036854775808 % -1":       "int 0",
	"1 << -1":                         "int -9223372036854775808",
	"-8 >> 1":                         "int -4",
	"abs(-9223372036854775808)":       "int -9223372036854775808",
	"-4611686018427387904 * 2":        "int -9223372036854775808",
	"int(2.5) + int(3.5)":             "int 6",
	"random(1, 100000)":               "int 83532",
	"hash(10)":                        "int -5817877081768721676",
	"permute(3, 1000, 42)":            "int 333",
	"greatest(1, 3, 2)":               "int 3",
	"CASE WHEN 0.0 THEN 1 ELSE 2 END": "int 2",
	"least(1, 2.0)":                   "double 1",
	"least(1, 0.0/0)":                 "double NaN",
	"least(0.0/0, 1)":                 "double 1",
	"1e15":                            "double 1e+15",
	"1e5":                             "double 100000",
	".00001":                          "double 1e-05",
	"PI()":                            "double 3.14159265358979",
	"-0.0":                            "double 0",
	"abs(0.0 * -1)":                   "double -0",
	"ln(0)":                           "double -Infinity",
	"1 < 2 is true":                   "boolean true",
	"1 is true":                       "boolean false",
	"not null is not null":            "boolean true",
	"false and 1/0":                   "boolean false",
	"null or true":                    "null NULL",
	"random(null, 1)":                 "null NULL",
	"case when null then 1 end":       "null NULL",
	"null + 1/0":                      "division by zero",
	"5 or 0":                          "cannot coerce int to boolean",
	"true = true":                     "cannot coerce boolean to int",
	"abs(true)":                       "cannot coerce boolean to double",
	"int(0.0/0)":                      "double to int overflow for NaN",
	"9223372036854775807 + 1":         "bigint add out of range",
	"-(-9223372036854775808)":         "bigint sub out of range",
	"-9223372036854775808 * -1":       "bigint mul out of range",
	"-9223372036854775808 / -1":       "bigint div out of range",
	":nope":                           `undefined variable "nope"`,
	"random(2, 1)":                    "empty range given to random",
	"random(0, 9223372036854775807)":  "random range is too large",
	"random_zipfian(1, 9, 0.0/0)":     "zipfian parameter must be in range [1.001, 1000] (not NaN)",
	"random_exponential(1, 9, 0.0/0)": "exponential parameter must be greater than zero (not NaN)",
	"random_gaussian(1, 9, 1.0/0)":    "gaussian parameter must be finite",
	"1<2<3":                           "syntax error",
	"1 - 9223372036854775808":         "syntax error",
	"1 + * $":                         "unexpected character ($)",
	"1e-310":                          "double constant overflow (1e-310)",
	"POWER(1)":                        "unexpected number of arguments (power)",
	"least()":                         "at least one argument expected (least)",
	"Foo(1)":                          "unexpected function name (Foo)",
	"least(1" + strings.Repeat(",1", 16) + ")": "too many function arguments, maximum is 16",
}

func TestExpressions(t *testing.T) {
	for source, want := range expressions {
		if got := evaluate(t, source, "", io.Discard); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestTextGetsItsTypeWhenRead(t *testing.T) {
	for text, want := range map[string]string{
		"007": "int 7", " -1": "int -1", "NuLL": "null NULL", "TR": "boolean true", "of": "boolean false",
		"n": "boolean false", "1.50": "double 1.5", "0x10": "double 16", "-inf": "double -Infinity",
		"-nan(1)": "double NaN", "0e-999": "double 0",
		"":                     `malformed variable "x" value: ""`,
		"o":                    `malformed variable "x" value: "o"`,
		"1 ":                   `malformed variable "x" value: "1 "`,
		"0x1_0":                `malformed variable "x" value: "0x1_0"`,
		"1e-999":               `malformed variable "x" value: "1e-999"`,
		"+":                    `invalid input syntax for type bigint: "+"`,
		"99999999999999999999": `value "99999999999999999999" is out of range for type bigint`,
	} {
		if got := evaluateIn(t, Symbols{PgbenchOnly: true}, ":x", text, io.Discard); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestGreaterEvaluatesItsRightSideFirst(t *testing.T) {
	var debug strings.Builder
	evaluate(t, "debug(null) > debug(1.5)", "", &debug)
	if want := "debug(script=0,command=1): double 1.5\ndebug(script=0,command=1): null\n"; debug.String() != want {
		t.Errorf("got %q, want %q", debug.String(), want)
	}
}

func TestHugeExpressionsWorkOrAreRefused(t *testing.T) {
	const tooDeep = "expression is nested too deeply (maximum is 10000 levels)"
	for i, c := range [][2]string{
		{strings.Repeat("(", 9_000) + "1" + strings.Repeat(")", 9_000), "int 1"},
		{"0" + strings.Repeat("+:x", 90_000), "int 90000"},
		{"case" + strings.Repeat(" when 0 then 0", 150_000) + " else 1 end", "int 1"},
		{strings.Repeat("(", 1_000_000), tooDeep},
		{strings.Repeat("- not abs(", 300_000), tooDeep},
		{"0" + strings.Repeat("+1", 500_000), "too many operators in a row (maximum is 100000)"},
	} {
		if got := evaluate(t, c[0], "1", io.Discard); got != c[1] {
			t.Errorf("case %d: got %s, want %s", i, got, c[1])
		}
	}
}

// FuzzParse checks that nothing panics, that parentheses around a valid
// expression change nothing, and that what pgbench can compute keeps its value.
func FuzzParse(f *testing.F) {
	for source := range expressions {
		f.Add(source, "1.5")
	}
	for source := range textExpressions {
		f.Add(source, "007")
	}
	f.Fuzz(func(t *testing.T, source, x string) {
		plain := evaluate(t, source, x, io.Discard)
		if _, err := Parse(source, &Symbols{}, 1); err != nil || strings.Contains(Lower(source), "now") || strings.Contains(source, "7(") {
			return
		}
		classic := evaluateIn(t, Symbols{PgbenchOnly: true}, source, x, io.Discard)
		if kind, _, _ := strings.Cut(classic, " "); slices.Contains([]string{"int", "boolean", "null"}, kind) && plain != classic {
			t.Errorf("%q gives %s, but %s in pgbench's language", source, plain, classic)
		}
		if wrapped := evaluate(t, "("+source+")", x, io.Discard); wrapped != plain {
			t.Errorf("%q gives %s, but %s in parentheses", source, plain, wrapped)
		}
	})
}
