package result

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// nights returns a run a night, of which one in twenty is 15% to 50% off.
func nights(random *rand.Rand, count, stepAt int, step float64) (runs []*Run) {
	for night := range count {
		speed := 1.0
		if night >= stepAt {
			speed = step
		}
		if random.IntN(20) == 0 {
			speed *= 0.85 - 0.35*random.Float64()
		}
		runs = append(runs, newRun("", "", noisy(random, speed)))
		runs[night].StartMicros = int64(night)
	}
	return runs
}

func history(t *testing.T, runs []*Run) *History {
	t.Helper()
	all, err := Histories(runs, Criteria{})
	if err != nil || len(all) != 1 {
		t.Fatalf("got %d histories, %v", len(all), err)
	}
	return all[0]
}

func TestChangesOfLevelUnderNoise(t *testing.T) {
	const histories = 200
	random := rand.New(rand.NewPCG(3, 4))
	for _, length := range []int{10, 60} {
		var alarms float64
		for range histories {
			if history(t, nights(random, length, 0, 1)).Changes() != nil {
				alarms += 100.0 / histories
			}
		}
		if t.Logf("a false change in %.1f%% of histories of %d nights", alarms, length); alarms > 5 {
			t.Error("want at most 5%")
		}
	}
	var placed float64
	for range histories {
		at := 5 + random.IntN(51)
		levels := history(t, nights(random, 60, at, 0.9)).Trend("tps").Levels
		if len(levels) == 2 && math.Abs(float64(levels[1].From-at)) <= 2 {
			placed += 100.0 / histories
		}
	}
	if t.Logf("%.1f%% of steps were placed", placed); placed < 90 {
		t.Error("want at least 90%")
	}
}

// evenings returns invocations of three repeats each.
func evenings(settings func(night int) string, rates ...float64) (runs []*Run) {
	for night, tps := range rates {
		for _, run := range repeats("", settings(night), tps, tps+0.1, tps-0.1) {
			run.ID, run.StartMicros, run.Note = fmt.Sprint("n", night), int64(len(runs)), fmt.Sprint("commit", night)
			runs = append(runs, run)
		}
	}
	return runs
}

func TestAChangeSaysWhatDiffers(t *testing.T) {
	h := history(t, evenings(func(night int) string { return fmt.Sprint("server.jit=", night/5 == 1) }, 100, 101, 99, 100, 100, 80, 81, 79, 80, 80, 100, 99, 101, 100))
	changes := h.Changes()
	equal(t, "points and changes", []int{len(h.Points), len(changes)}, []int{14, 2})
	equal(t, "the first", fmt.Sprintf("%s %s %g %g %.1f", changes[0].First.ID, changes[0].Figure, changes[0].Old, changes[0].New, changes[0].Percent), "n5 tps 100 80 -20.0")
	equal(t, "what differs", changes[0].Differences, []Difference{{"server.jit", "false", "true", "setting"}, {"note", "commit4", "commit5", "note"}})
}

func TestBenchmarksThatTakeTurnsHaveAHistoryEach(t *testing.T) {
	all, _ := Histories(evenings(func(night int) string { return fmt.Sprint("scripts=s", night%2) }, 10, 90, 10, 90, 10, 90), Criteria{})
	equal(t, "histories", fmt.Sprint(all), "[phase=run scripts=s0 phase=run scripts=s1]")
}

func TestTheNewestIsJudgedAgainstTheSpreadOfItsLevel(t *testing.T) {
	rule := func(rates ...float64) string {
		judgement := history(t, evenings(func(int) string { return "" }, rates...)).Departure("tps").Judge(Limit{"tps", 5})
		return map[Judgement]string{Failed: "failed", Uncertain: "inconclusive", Unjudged: "unjudged"}[judgement]
	}
	equal(t, "a drop from a quiet level", rule(100, 101, 99, 100, 101, 99, 90), "failed")
	equal(t, "the same in a noisy one", rule(100, 110, 92, 100, 108, 91, 90), "inconclusive")
	equal(t, "after a lucky night", rule(100, 101, 99, 100, 101, 130, 100), "")
	equal(t, "after a bad night", rule(100, 101, 99, 100, 101, 99, 80, 80), "failed")
	equal(t, "on a new level", rule(100, 101, 99, 100, 80, 81, 79, 80, 80), "")
	equal(t, "a short history", rule(100, 100, 50), "inconclusive")
}
