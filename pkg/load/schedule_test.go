package load

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestScheduleIsPoissonAtAnyRate(t *testing.T) {
	const arrivals = 100000
	for _, rate := range []float64{0.5, 5000, 2e9} {
		s := &Schedule{meanGap: 1e9 / rate, uniform: rand.New(rand.NewPCG(1, 2)).Float64}
		long := 0
		for range arrivals {
			before := s.due
			if s.Next(0); s.due-before > s.meanGap {
				long++
			}
		}
		if got := arrivals / s.Next(0).Seconds(); math.Abs(got/rate-1) > 0.01 {
			t.Errorf("rate %v came out as %v", rate, got)
		}
		if share := float64(long) / arrivals; math.Abs(share-1/math.E) > 0.01 {
			t.Errorf("rate %v: %v of the gaps exceed the mean, want 1/e", rate, share)
		}
	}
}

func TestBacklogCountsArrivalsThatWereNotTaken(t *testing.T) {
	s := &Schedule{meanGap: float64(time.Millisecond), due: float64(4 * time.Second)}
	if behind, ahead := s.Backlog(10*time.Second), s.Backlog(3*time.Second); behind != 6000 || ahead != 0 {
		t.Errorf("backlogs of %d and %d, want 6000 and 0", behind, ahead)
	}
}
