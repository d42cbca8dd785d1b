package expr

import (
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/internal/random"
)

// In these, x was given as 007.
var textExpressions = map[string]string{
	`'it''s' || '\' || ''`:                    `text it's\`,
	"'a\\\nb'":                                "text ab",
	"1 || 2 + 3 || 1.5 || true":               "text 151.5true",
	"substr('abc', 1, 1) || ('x' || 1) || :x": "text ax1007",
	"'a' || null":                             "null NULL",
	":x":                                      "int 7",
	":x || ''":                                "text 007",
	":x = '007' and :x = 7 and :x <> '7'":     "boolean true",
	"'10' < '9' and 'b' >= 'a' and 'é' > 'z'": "boolean true",
	"case when true then :x else '' end":      "text 007",
	"choose(2, 1/0, :x) + 1":                  "int 8",
	"choose(2, 1/0, :x)":                      "text 007",
	"coalesce(null, :x, 1/0)":                 "text 007",
	"length('naïve') + length(:x)":            "int 8",
	"substr('naïve', 3)":                      "text ïve",
	"substr('naïve', 0, 4)":                   "text naï",
	"substr('abc', 9) || substr('abc', -5, 2) || substr('abc', -9223372036854775808, 0)":      "text ",
	"lpad(7, 3, 0) || lpad('é', 4, 'àb') || rpad('x', 2) || lpad('long', 2) || lpad('x', -1)": "text 007àbàéx lo",
	"int('12') + double('1.5')": "double 13.5",
	"'' is null":                "boolean false",
	"sequence() || sequence()":  "text 12",
	"random_string(3, 3, 'é')":  "text ééé",
	"random_choice('only')":     "text only",

	"'a' + 1":                      "cannot coerce text to int",
	"'1' = 1":                      "cannot compare text with int",
	"int('a')":                     `text "a" is not a number`,
	"case when 'a' then 1 end":     "cannot coerce text to boolean",
	"'it''s":                       "unterminated quoted string ('it''s)",
	"substr('a', 1, -1)":           "negative substring length not allowed",
	"choose(3, 'a', 'b')":          "choose has values 1 to 2 (not 3)",
	"random_string(2, 1)":          "random_string needs lengths with 0 <= min <= max (not 2 and 1)",
	"random_string(1, 1, '')":      "empty alphabet given to random_string",
	"lpad('', 1000000000000, 'x')": "text is too long, maximum is 64 MiB in an expression",
}

func TestText(t *testing.T) {
	for source, want := range textExpressions {
		if got := evaluate(t, source, "007", io.Discard); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func TestUntypedTextIsReadAsItsPlaceDemands(t *testing.T) {
	for _, c := range [][3]string{
		{"alice", ":x", "text alice"},
		{"alice", ":x = :x and :x is not null", "boolean true"},
		{"alice", ":x + 1", `malformed variable "x" value: "alice"`},
		{"alice", ":x = 1 + :default_seed", `malformed variable "x" value: "alice"`},
		{"no", ":x || '!'", "text no!"},
		{"no", ":x = :x", "boolean true"},
		{"null", ":x = :x", "null NULL"},
		{"9.0", ":x < :default_seed", "boolean true"},
	} {
		if got := evaluate(t, c[1], c[0], io.Discard); got != c[2] {
			t.Errorf("%s with %q: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestPgbenchHasNoText(t *testing.T) {
	for source, want := range map[string]string{
		"'a'": "unexpected character (')", "1 || 2": "syntax error", "now()": "unexpected function name (now)",
		":x = :x": `malformed variable "x" value: "alice"`,
	} {
		if got := evaluateIn(t, Symbols{PgbenchOnly: true}, source, "alice", io.Discard); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

// drawer returns a function that evaluates source again and again.
func drawer(t testing.TB, source string) (*Env, func() []byte) {
	var symbols Symbols
	x, syntaxErr := Parse(source, &symbols, 1)
	if syntaxErr != nil {
		t.Fatal(syntaxErr)
	}
	env, buffer := NewEnv(&symbols, random.New(1), io.Discard), []byte{}
	name, date := []byte("x"), []byte("2026-01-01 10:00")
	return env, func() []byte {
		err := env.SetText("", name, date)
		v, evalErr := x.Eval(env)
		if err != nil || evalErr != nil {
			t.Fatal(err, evalErr)
		}
		buffer = env.AppendValue(buffer[:0], v)
		return buffer
	}
}

func TestRandomTextHasItsFormAndRewinds(t *testing.T) {
	const hex = "[0-9a-f]"
	for source, form := range map[string]string{
		"random_string(20, 30)":                         "[0-9A-Za-z]{20,30}",
		"random_string(40, 40, 'aé€')":                  "[aé€]{40}",
		"random_pattern('############-é@@@@@')":         `\d{12}-é[a-z]{5}`,
		"random_choice('a', 1) || uuidv4()":             "[a1]" + hex + "{8}-" + hex + "{4}-4" + hex + "{3}-[89ab]" + hex + "{3}-" + hex + "{12}",
		"uuidv7()":                                      hex + "{8}-" + hex + "{4}-7" + hex + "{3}-[89ab]" + hex + "{3}-" + hex + "{12}",
		"lpad(:x = :x, 5) || substr(:x, 3) || uuidv4()": " true26-01-01 10:00.{36}",
	} {
		env, draw := drawer(t, source)
		start := env.Random
		first := string(draw())
		seen, pattern := map[string]bool{first: true}, regexp.MustCompile("^"+form+"$")
		for range 200 {
			if text := string(draw()); seen[text] || !pattern.MatchString(text) {
				t.Fatalf("%s gave %q, again or in the wrong form", source, text)
			} else {
				seen[text] = true
			}
		}
		time.Sleep(2 * time.Millisecond)
		if env.Random = start; string(draw()) != first {
			t.Errorf("%s did not rewind", source)
		}
		if allocations := testing.AllocsPerRun(50, func() { draw() }); allocations != 0 {
			t.Errorf("%s: %v allocations", source, allocations)
		}
	}
}

func TestEveryPositionOfARandomTextIsUniform(t *testing.T) {
	const draws, width = 20_000, 24
	_, draw := drawer(t, "random_pattern('"+strings.Repeat("#", width)+"')")
	var counts [width][10]float64
	for range draws {
		for i, c := range draw() {
			counts[i][c-'0']++
		}
	}
	for i := range counts {
		for digit, count := range counts[i] {
			if math.Abs(count-draws/10) > 5*math.Sqrt(draws*0.09) {
				t.Errorf("position %d had %d %v times", i, digit, count)
			}
		}
	}
}

func TestTimesAreNow(t *testing.T) {
	_, draw := drawer(t, "uuidv7() || now()")
	before := time.Now().Truncate(time.Millisecond)
	text := string(draw())
	millis, _ := strconv.ParseInt(text[:8]+text[9:13], 16, 64)
	clock, _ := time.Parse("2006-01-02 15:04:05.000000-07", text[36:])
	for _, got := range []time.Time{time.UnixMilli(millis), clock} {
		if got.Before(before) || got.After(time.Now()) {
			t.Errorf("%s holds %v, which is not now", text, got)
		}
	}
}

func BenchmarkRandomString(b *testing.B) {
	_, draw := drawer(b, "random_string(24, 24)")
	for b.Loop() {
		draw()
	}
}
