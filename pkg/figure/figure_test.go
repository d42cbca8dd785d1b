package figure

import (
	"math"
	"strings"
	"testing"
)

func TestEveryEntryIsWhole(t *testing.T) {
	for i, f := range All() {
		if f.Name == "" || f.Title == "" || f.Meaning == "" || f.Source == "" {
			t.Errorf("entry %d lacks something: %+v", i, f)
		}
		if f.Comparable && f.Better == Neither {
			t.Errorf("%s is compared, but no direction is better", f.Name)
		}
		if Of(f.Name) != f {
			t.Errorf("%s is in the catalogue twice", f.Name)
		}
	}
}

func TestATypoIsNoFigure(t *testing.T) {
	for _, name := range []string{"tsp", "", "p", "p101", "pNaN", "wal_bytes"} {
		if _, err := Parse(name); err == nil || !strings.Contains(err.Error(), WriteAmp) {
			t.Errorf("Parse(%q) gave %v, want an error that lists the choices", name, err)
		}
	}
	defer func() {
		if recover() == nil {
			t.Error("Of went on with a name that is not in the catalogue")
		}
	}()
	Of("tsp")
}

func TestPercentilesHaveOneSpelling(t *testing.T) {
	if got := Of("p99.90"); got.Name != P999 || got.Column() != "p99.9_ms" {
		t.Errorf("p99.90 is %+v", got)
	}
}

func TestUnits(t *testing.T) {
	for _, c := range []struct {
		unit                Unit
		value               float64
		format, cell, limit string
	}{
		{Milliseconds, 0.25, "250 µs", "0.250", "0.25ms"},
		{Milliseconds, 999.9, "1 s", "999.90", "999.9ms"},
		{PerSecond, 12345.67, "12,346", "12345.7", "12345.67"},
		{Seconds, 5400, "1 h 30 min", "5400", "5400"},
		{Bytes, 1536, "1.5 KiB", "1536", "1536"},
		{Percent, 0.01234, "0.0123%", "0.01", "0.01234%"},
		{Count, 1e6, "1,000,000", "1000000", "1000000"},
	} {
		got := [3]string{c.unit.Format(c.value), c.unit.Cell(c.value), c.unit.Limit(c.value)}
		if want := [3]string{c.format, c.cell, c.limit}; got != want {
			t.Errorf("%g %s is written %q, want %q", c.value, c.unit.Symbol(), got, want)
		}
	}
	if got := Bytes.Format(math.NaN()); got != Missing {
		t.Errorf("NaN is written %q", got)
	}
}

func TestAPartIsNeverRoundedToNoneOrAll(t *testing.T) {
	for want, got := range map[string]string{
		"0.0%":    Share(0, 1),
		"<0.1%":   Share(0.04, 1),
		"<1%":     Share(0.4, 0),
		"12.3%":   Share(12.34, 1),
		">99.9%":  Share(99.96, 1),
		"100%":    Share(100, 0),
		"0.00400": Percent.Cell(0.004),
		"0.004%":  Percent.Format(0.004),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
