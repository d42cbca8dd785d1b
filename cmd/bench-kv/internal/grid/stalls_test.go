package grid

import (
	"testing"
	"time"
)

func TestWritesThatWaitTogetherAreOneStall(t *testing.T) {
	var s stalls
	start := time.Now()
	for _, write := range []struct{ from, to int }{{0, 100}, {20, 101}, {10, 101}, {102, 200}, {500, 560}} {
		s.count(start.Add(time.Duration(write.to)*time.Millisecond), time.Duration(write.to-write.from)*time.Millisecond)
	}
	if got, want := s.attach(nil), (stallTally{3, 259 * time.Millisecond}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
