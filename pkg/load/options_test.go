package load

import (
	"testing"
	"time"
)

func TestSplitDealsEveryThingOnce(t *testing.T) {
	for total := range 20 {
		for parts := 1; parts < 8; parts++ {
			next := 0
			for part := range parts {
				first, count := Split(total, parts, part)
				if first != next || count != total/parts && count != total/parts+1 {
					t.Fatalf("part %d of %d of %d things is %d from %d", part, parts, total, count, first)
				}
				next += count
			}
			if next != total {
				t.Fatalf("%d parts hold %d of %d things", parts, next, total)
			}
		}
	}
}

func TestStartTimes(t *testing.T) {
	want := time.Date(2030, 1, 31, 22, 0, 0, 250e6, time.UTC)
	for _, text := range []string{"1896127200.25", "2030-01-31T22:00:00.25Z", "2030-01-31t22:00:00.25z", "2030-01-31 23:00:00.25+01:00"} {
		if got, err := parseTime(text); err != nil || !got.Equal(want) {
			t.Errorf("%s = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "0", "NaN", "2030-01-31T22:00:00", "tomorrow"} {
		if got, err := parseTime(text); err == nil {
			t.Errorf("%q = %v, want an error", text, got)
		}
	}
}
