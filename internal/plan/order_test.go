package plan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// lettered returns a plan for the engines a, b and so on.
func lettered(size, rounds int) Plan[setup] {
	names := strings.Split("abcdefghij"[:size], "")
	return Plan[setup]{Configurations: Cross(setup{}, engines(names...)), Rounds: rounds}
}

func TestEachFollowsEachEquallyOften(t *testing.T) {
	for size := 1; size <= 10; size++ {
		runs := runsOf(lettered(size, 2*size))
		follows := map[string]int{}
		places := map[string]int{}
		for i, run := range runs {
			follows[runs[modulo(i-1, len(runs))].Values.engine+run.Values.engine]++
			places[fmt.Sprint(run.Values.engine, i%size)]++
		}
		for _, counts := range []map[string]int{follows, places} {
			for pair, count := range counts {
				if count != 2 {
					t.Errorf("of %d, %s occurs %d times, want 2", size, pair, count)
				}
			}
		}
	}
}

func TestAnEvenNumberOfRoundsCancelsASteadyDrift(t *testing.T) {
	for size := 1; size <= 7; size++ {
		for rounds := 2; rounds <= 20; rounds += 2 {
			times := map[string]int{}
			for i, run := range runsOf(lettered(size, rounds)) {
				times[run.Values.engine] += i
			}
			for engine, sum := range times {
				if sum != times["a"] || len(times) != size {
					t.Errorf("of %d in %d rounds, a drift favours a or %s: %v", size, rounds, engine, times)
				}
			}
		}
	}
}

// simulatedRun returns a complete run at a speed.
func simulatedRun(labels map[string]string, position int, speed float64) *result.Run {
	figures := result.Figures{"tps": 1000 * speed, "mean": 1 / speed, "ok": 1e4, "failed": 0, "skipped": 0}
	return &result.Run{
		Run:     stream.Run{Phase: stream.PhaseRun, Labels: labels, StartMicros: int64(position)},
		Outcome: stream.Complete,
		Parts:   map[input.Key]result.Figures{{}: figures},
	}
}

func TestARunThatSlowsTheNextDoesNotWin(t *testing.T) {
	const experiments = 500
	random := rand.New(rand.NewPCG(1, 2))
	for size := 2; size <= 4; size++ {
		planned := runsOf(lettered(size, 16))
		wrong := 0
		for range experiments {
			var runs []*result.Run
			for i, run := range planned {
				speed := 1 + 0.01*random.NormFloat64()
				if i > 0 && planned[i-1].Values.engine == "b" {
					speed *= 0.9
				}
				if run.Values.engine <= "b" {
					runs = append(runs, simulatedRun(run.Labels, i, speed))
				}
			}
			verdict := result.CompareLabel(runs, "engine", "a", result.Criteria{}).List[0].Verdict
			if verdict == result.Better || verdict == result.Worse {
				wrong++
			}
		}
		percent := 100 * float64(wrong) / experiments
		t.Logf("%d configurations: %.1f%% false verdicts", size, percent)
		if percent > 5 {
			t.Error("want at most 5%")
		}
	}
}
