package progress

import (
	"strings"
	"testing"
	"time"
)

// load sends 300,000 rows in four equal chunks, three seconds apart.
func load(style Style, columns func() int) string {
	var out strings.Builder
	var now time.Time
	meter := Meter{Out: &out, Style: style, Columns: columns, Now: func() time.Time { return now }}
	for range 4 {
		meter.Add("t", 300_000, 75_000)
		now = now.Add(3 * time.Second)
	}
	meter.Reset()
	return out.String()
}

func TestTheEndOfAnyLargeTableIsReported(t *testing.T) {
	var out strings.Builder
	meter := Meter{Out: &out, Style: QuietLines, Now: time.Now}
	if meter.Add("t", 599_987, 599_987); !strings.Contains(out.String(), "(100%) of t done") {
		t.Errorf("got %q", out.String())
	}
}

func TestStyles(t *testing.T) {
	for name, test := range map[string]struct{ got, want string }{
		"lines": {load(Lines, nil), "" +
			"100000 of 300000 tuples (33%) of t done (elapsed 3.00 s, remaining 6.00 s)\n" +
			"200000 of 300000 tuples (66%) of t done (elapsed 6.00 s, remaining 3.00 s)\n" +
			"300000 of 300000 tuples (100%) of t done (elapsed 9.00 s, remaining 0.00 s)\n"},
		"quiet": {load(QuietLines, nil), "" +
			"225000 of 300000 tuples (75%) of t done (elapsed 6.00 s, remaining 2.00 s)\n" +
			"300000 of 300000 tuples (100%) of t done (elapsed 9.00 s, remaining 0.00 s)\n"},
		"bar": {load(Bar, func() int { return 80 }), "" +
			clearLine + "t [##########----------]  50%  ETA 3s  50k rows/s" +
			clearLine + "t [###############-----]  75%  ETA 2s  38k rows/s" +
			clearLine + "t [####################] 100%  ETA 0s  33k rows/s" + clearLine},
		"narrow terminal": {load(Bar, func() int { return 6 }), strings.Repeat(clearLine+"t [##", 3) + clearLine},
	} {
		if test.got != test.want {
			t.Errorf("%s:\n got %q\nwant %q", name, test.got, test.want)
		}
	}
}
