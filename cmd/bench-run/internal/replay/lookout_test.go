package replay

import (
	"testing"
	"time"
)

func TestOnlyLateTimesShowAnIdleServer(t *testing.T) {
	// The server works from second 40 to second 60, and is otherwise idle.
	wasIdle := map[int]bool{}
	for tick := range 100 {
		wasIdle[tick] = tick < 40 || tick > 60
	}
	for _, c := range []struct {
		name     string
		from, to int // in seconds
		want     bool
	}{
		{"late while it works", 40, 60, false},
		{"late while it is idle", 10, 30, true},
		{"late too briefly to tell", 10, 15, false},
		{"late when nobody looked", 100, 130, false},
	} {
		l := &lookout{tick: time.Second, wasIdle: wasIdle, lateChange: map[int]int{}}
		l.noteLate(time.Duration(c.from)*time.Second, time.Duration(c.to)*time.Second)
		if got := l.sawIdleServer(); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
