package plan

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestParseVariation(t *testing.T) {
	for text, want := range map[string][]string{
		"x=4MB,64MB":                       {"4MB", "64MB"},
		" x = 4MB , 64MB ":                 {"4MB", "64MB"},
		"x=read committed,serializable":    {"read committed", "serializable"},
		`x="a, b", c,"say ""d""",e=f,#g\h`: {"a, b", "c", `say "d"`, "e=f", `#g\h`},
	} {
		if got, err := ParseVariation(text); err != nil || got.Name != "x" || !slices.Equal(got.Values, want) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"x": "want NAME", "=a": "want NAME", "x=": "want NAME", "x=a\nb": "one line", "x=\xff": "UTF-8",
		"x=a,,b": "empty", "x=a,": "empty", "x=a, a": "twice", `x="a`: "double quotes",
	} {
		if _, err := ParseVariation(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestAnnounce(t *testing.T) {
	p := Plan[int]{Rounds: 8, Warmup: WarmEach, Configurations: Cross(0, Over("n", []int{1, 2}, func(*int, int) {}))}
	for want, got := range map[string]string{
		"16 runs (2 configurations, 8 rounds), about 3m12s": p.Announce(10*time.Second, 2*time.Second),
		"16 runs (2 configurations, 8 rounds)":              p.Announce(0, time.Second),
		"2 runs, about 1s":                                  Plan[int]{Rounds: 1, Configurations: p.Configurations}.Announce(time.Millisecond, 0),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if CheckSize(1000, 0, 1000) != nil || CheckSize(slices.Repeat([]int{10000}, 9)...) == nil {
		t.Error("CheckSize draws the line in the wrong place")
	}
}
