package result

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// scattered returns the runs of one side, whose speed has some noise from run to run.
func scattered(random *rand.Rand, labels string, count int, speed, noise float64) []*Run {
	var runs []*Run
	for i := range count {
		actual := speed * math.Exp(noise*random.NormFloat64())
		figures := Figures{"tps": 1000 * actual, "mean": 1 / actual, "p99": 3 / actual, "ok": 1e4, "samples": 1e4, "failed": 0}
		runs = append(runs, newRun(fmt.Sprint(labels, " repeat=", i+1), "", figures))
	}
	return runs
}

// compareScattered compares so many runs a side, in rounds or against a baseline.
func compareScattered(random *rand.Rand, inRounds bool, count int, speed, noise float64, limits ...Limit) *Comparison {
	olds := scattered(random, "t=a", count, 1, noise)
	news := scattered(random, "t=b", count, speed, noise)
	if inRounds {
		return CompareLabel(slices.Concat(olds, news), "t", "", Criteria{Limits: limits}).List[0]
	}
	return Compare(olds, news, Criteria{Ignore: []string{"t"}, Limits: limits}).List[0]
}

func TestAGateOnFewRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	limits := []Limit{{"tps", 5}, {"p99", 10}, {"failed", 1}}
	for _, inRounds := range []bool{false, true} {
		for count := 1; count < FewestRuns; count++ {
			fails := func(speed float64) float64 {
				return percentOfTrials(300, func() bool {
					c := compareScattered(random, inRounds, count, speed, 0.1, limits...)
					return slices.ContainsFunc(limits, func(limit Limit) bool { return c.Judge(limit, limits) == Failed })
				})
			}
			equals := fails(1)
			halves := fails(0.5)
			t.Logf("%d a side, in rounds %t: %.1f%% of equals fail, and %.1f%% of drops to half", count, inRounds, equals, halves)
			if equals > 5 || halves < 90 {
				t.Error("want at most 5%, and at least 90%")
			}
		}
	}
}

func TestVerdictIntervalAndGateAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	seen := map[string]int{}
	for range 2000 {
		limit := Limit{"tps", float64(random.IntN(4))}
		noise := 0.002 + 0.05*math.Pow(random.Float64(), 2)
		c := compareScattered(random, random.IntN(2) == 0, 1+random.IntN(9), 1-3*noise*random.Float64(), noise, limit)
		leading := c.Leading()
		if c.Verdict == Inconclusive && (leading.Low > 0 || leading.High < 0) {
			t.Fatalf("the interval excludes 0: %s", c.Answer())
		}
		if c.Judge(limit, []Limit{limit}) == Failed && c.Verdict != Worse {
			t.Fatalf("%s fails under %s", limit, c.Answer())
		}
		if leadingAlpha < leading.P && leading.P <= alpha {
			seen["a close call"]++
		}
		if c.Verdict == Worse && leading.Low >= -c.Tolerance {
			seen["a limit within the tolerance"]++
		}
	}
	equal(t, "the hard cases that came up", len(seen), 2)
}

func TestASideThatDidNothingInARoundNeverWins(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for trial := range 400 {
		steady := scattered(random, "t=steady", 8, 1, 0.03)
		stalled := scattered(random, "t=stalled", 8, 1+9*random.Float64(), 0.03)
		round := random.IntN(8)
		if total := stalled[round].Total(); trial%2 == 0 {
			clear(total)
			total["tps"] = 0
		} else {
			total["tps"] = 0.5
		}

		runs := slices.Concat(steady, stalled)
		unpaired := Criteria{Ignore: []string{"t"}}
		for c, win := range map[*Comparison]Verdict{
			CompareLabel(runs, "t", "steady", Criteria{}).List[0]:  Better,
			CompareLabel(runs, "t", "stalled", Criteria{}).List[0]: Worse,
			Compare(steady, stalled, unpaired).List[0]:             Better,
			Compare(stalled, steady, unpaired).List[0]:             Worse,
		} {
			if c.Verdict == win || c.Verdict == Same || !strings.Contains(c.Reason, fmt.Sprint("nothing in round ", round+1)) {
				t.Fatalf("idle in round %d: %s", round+1, c.Answer())
			}
		}
	}
}

// nightlyGate says whether a gate fails on each night of a history, as "." or "F".
func nightlyGate(runs []*Run, accepted ...string) string {
	limit := Limit{"tps", 5}
	var marks string
	for night := range runs {
		histories, _ := Histories(runs[:night+1], Criteria{Accepted: accepted})
		if h := histories[0]; h.Departure("tps").Judge(limit) == Failed || h.Regression(limit) != nil {
			marks += "F"
		} else {
			marks += "."
		}
	}
	return marks
}

func nightsAt(rates ...float64) []*Run {
	var runs []*Run
	for night, tps := range rates {
		run := newRun("", "", Figures{"tps": tps + 0.3*float64(night%3)})
		run.ID = fmt.Sprint("n", night)
		run.StartMicros = int64(night)
		runs = append(runs, run)
	}
	return runs
}

func TestARegressionFailsUntilItIsMendedOrAccepted(t *testing.T) {
	levels := func(rates ...float64) []*Run {
		var all []float64
		for _, tps := range rates {
			all = append(all, slices.Repeat([]float64{tps}, 6)...)
		}
		return nightsAt(all...)
	}
	for name, test := range map[string]struct{ got, want string }{
		"left alone":          {nightlyGate(levels(100, 80, 80)), "......FFFFFFFFFFFF"},
		"accepted":            {nightlyGate(levels(100, 80, 80), "n6"), ".................."},
		"the night before":    {nightlyGate(levels(100, 80, 80), "n5"), "......FFFFFFFFFFFF"},
		"mended":              {nightlyGate(levels(100, 80, 100)), "......FFFFFF......"},
		"half mended":         {nightlyGate(levels(100, 80, 90)), "......FFFFFFFFFFFF"},
		"another":             {nightlyGate(levels(100, 80, 60), "n6"), "............FFFFFF"},
		"both accepted":       {nightlyGate(levels(100, 80, 60), "n6", "n12"), ".................."},
		"within the limit":    {nightlyGate(levels(100, 96, 96)), ".................."},
		"a gain that is lost": {nightlyGate(levels(100, 120, 100)), "............FFFFFF"},
	} {
		equal(t, name, test.got, test.want)
	}
}

func TestANoisyRegressionStaysRed(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var before, after string
	for range 40 {
		marks := nightlyGate(swelling(random, 0, stepped(40, 25, 0.9)))
		before += marks[:25]
		after += marks[28:]
	}
	red := func(marks string) float64 { return 100 * float64(strings.Count(marks, "F")) / float64(len(marks)) }
	t.Logf("red on %.1f%% of nights before, and %.1f%% from the fourth night on", red(before), red(after))
	if red(before) > 2 || red(after) < 90 {
		t.Error("want at most 2%, and at least 90%")
	}
}

func TestAnOutlierDoesNotMoveAStep(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	right := percentOfTrials(400, func() bool {
		at := 8 + random.IntN(15)
		speeds := stepped(30, at, 0.88)
		speeds[at-1-random.IntN(5)] = 0.6
		var rates []float64
		for _, speed := range speeds {
			rates = append(rates, 1000*speed*(1+0.01*random.NormFloat64()))
		}
		levels := history(t, nightsAt(rates...)).Trend("tps").Levels
		return len(levels) == 2 && levels[1].From == at
	})
	if t.Logf("%.1f%% on the right night", right); right < 98 {
		t.Error("want at least 98%")
	}
}
