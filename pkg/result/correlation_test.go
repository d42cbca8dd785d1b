package result

import (
	"math"
	"math/rand/v2"
	"testing"
)

// A swell is AR(1) noise with a deviation of 1.
type swell struct {
	random      *rand.Rand
	correlation float64
	value       float64
}

func newSwell(random *rand.Rand, correlation float64) *swell {
	return &swell{random: random, correlation: correlation, value: random.NormFloat64()}
}

func (s *swell) next() float64 {
	s.value = s.correlation*s.value + math.Sqrt(1-s.correlation*s.correlation)*s.random.NormFloat64()
	return s.value
}

// swelling returns runs at the given speeds, in which each of four figures has
// 3% noise of its own, with a correlation from one run to the next.
func swelling(random *rand.Rand, correlation float64, speeds []float64) []*Run {
	swells := map[string]*swell{}
	names := []string{"tps", "mean", "p50", "p99"}
	for _, name := range names {
		swells[name] = newSwell(random, correlation)
	}
	var runs []*Run
	for i, speed := range speeds {
		figures := Figures{"tps": 1000 * speed, "mean": 1 / speed, "p50": 1 / speed, "p99": 3 / speed, "ok": 1e4, "samples": 1e4, "failed": 0}
		for _, name := range names {
			figures[name] *= 1 + 0.03*swells[name].next()
		}
		runs = append(runs, newRun("", "", figures))
		runs[i].StartMicros = int64(i)
	}
	return runs
}

// stepped returns speeds of 1 that change to another at an index.
func stepped(count, at int, speed float64) []float64 {
	speeds := make([]float64, count)
	for i := range speeds {
		speeds[i] = 1
		if i >= at {
			speeds[i] = speed
		}
	}
	return speeds
}

// percentOfTrials returns how often something happens.
func percentOfTrials(trials int, happens func() bool) float64 {
	count := 0
	for range trials {
		if happens() {
			count++
		}
	}
	return 100 * float64(count) / float64(trials)
}

func TestTrendsUnderCorrelatedNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	alarms := percentOfTrials(500, func() bool {
		return history(t, swelling(random, 0.5, stepped(60, 0, 1))).Changes() != nil
	})
	placed := percentOfTrials(500, func() bool {
		at := 5 + random.IntN(51)
		levels := history(t, swelling(random, 0.5, stepped(60, at, 0.9))).Trend("tps").Levels
		return len(levels) == 2 && math.Abs(float64(levels[1].From-at)) <= misplacement
	})
	t.Logf("a false change in %.1f%% of steady histories; %.1f%% of steps placed", alarms, placed)
	if alarms > 10 || placed < 90 {
		t.Error("want at most 10% and at least 90%")
	}
}

func TestABaselineUnderCorrelatedNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	decided := func(runs int, correlation, speed float64) float64 {
		return percentOfTrials(500, func() bool {
			baseline := swelling(random, correlation, stepped(runs, 0, 1))
			verdict := Compare(baseline, swelling(random, correlation, stepped(runs, 0, speed)), Criteria{}).List[0].Verdict
			return verdict == Worse || verdict == Better && speed == 1
		})
	}
	wrong := decided(8, 0.5, 1)
	found := decided(8, 0.5, 0.9)
	t.Logf("correlated: %.1f%% false, %.1f%% of 10%% drops found", wrong, found)
	t.Logf("independent: %.1f%% false, %.1f%% of 5%% drops found", decided(8, 0, 1), decided(8, 0, 0.95))
	t.Logf("correlated, 4 runs a side: %.1f%% false", decided(4, 0.5, 1))
	if wrong > 10 || found < 85 {
		t.Error("want at most 10% false, and 85% found")
	}
}
