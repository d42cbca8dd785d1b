package load

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// queue simulates trials on one server that takes a fixed time for each transaction.
func queue(capacity float64, seed uint64) func(Trial) *Result {
	random := rand.New(rand.NewPCG(seed, 0))
	service := time.Duration(1e9 / capacity)
	return func(trial Trial) *Result {
		result := &Result{Outcome: stream.Complete, Rate: trial.Rate, Elapsed: max(5000*service, trial.MinDuration)}
		schedule := &Schedule{meanGap: 1e9 / trial.Rate, uniform: random.Float64}
		for now := time.Duration(0); now < result.Elapsed; {
			due := now
			if trial.Rate > 0 {
				if due = schedule.Next(now); due > result.Elapsed {
					break
				}
			}
			now = max(now, due) + service
			result.Total.Add(&stream.Transaction{Latency: now - due})
		}
		if trial.Rate > 0 {
			result.Backlog = schedule.Backlog(result.Elapsed)
		}
		return result
	}
}

func find(t *testing.T, objective string, start float64, run func(Trial) *Result) Capacity {
	t.Helper()
	condition, err := stats.ParseCondition(objective)
	if err != nil {
		t.Fatal(err)
	}
	s := newSearch([]stats.Condition{condition}, start)
	for !s.over {
		s.advance(run(s.trial))
	}
	return s.answer()
}

func TestSearchFindsAKnownCapacity(t *testing.T) {
	for seed := range uint64(5) {
		for _, start := range []float64{0, 10, 50000} {
			for objective, want := range map[string]float64{
				"p99<1m":     1000, // only the backlog limits it
				"mean<3ms":   800,  // the mean wait in this queue is ρ/(2(1-ρ)) service times
				"mean<1.5ms": 500,
			} {
				got := find(t, objective, start, queue(1000, seed))
				if math.Abs(got.Rate/want-1) > 0.15 || got.Failing <= got.Rate || got.Failing > got.Rate*bracketWidth || got.Unfinished {
					t.Errorf("seed %d, from %v: %s; want about %v", seed, start, got, want)
				}
			}
		}
	}
}

func TestSearchCoolsDownAndConfirms(t *testing.T) {
	system := queue(1000, 1)
	overloaded, tries := false, map[float64]int{}
	got := find(t, "p99<1m", 4000, func(trial Trial) *Result {
		if overloaded != (trial.CoolDown > 0) {
			t.Errorf("trial %d cools down for %v; the one before was overloaded: %t", trial.Number, trial.CoolDown, overloaded)
		}
		result := system(trial)
		overloaded = result.MissedRate()
		tries[trial.Rate]++
		return result
	})
	if tries[got.Rate] != 2 {
		t.Errorf("%s, after trials %v", got, tries)
	}
}

func TestSearchSaysWhyThereIsNoAnswer(t *testing.T) {
	altered := func(change func(Trial, *Result)) func(Trial) *Result {
		system := queue(1000, 1)
		return func(trial Trial) *Result {
			result := system(trial)
			change(trial, result)
			return result
		}
	}
	for _, c := range []struct {
		objective, want string
		answered        bool
		change          func(Trial, *Result)
	}{
		{"p50<10us", "no rate meets p50<10us", false, func(Trial, *Result) {}},
		{"p99<1m", " failed)", false, func(_ Trial, r *Result) { r.Total.Counts[stream.Error] = r.Total.OK() / 10 }},
		{"p99<1m", "no transaction succeeded", false, func(_ Trial, r *Result) { r.Total.Reset() }},
		{"p99<1m", "the generator was the limit", true, func(_ Trial, r *Result) { r.Saturated = r.MissedRate() }},
		{"p99<1m", "did not finish", false, func(trial Trial, r *Result) {
			if trial.Number == 3 {
				r.Outcome = stream.Interrupted
			}
		}},
	} {
		if got := find(t, c.objective, 0, altered(c.change)); !strings.Contains(got.String(), c.want) || c.answered != (got.Rate > 0) {
			t.Errorf("%s; want %q", got, c.want)
		}
	}
}

func TestSearchTellsOfAPassThatContradictsItsAnswer(t *testing.T) {
	// The system loses half its capacity after two trials.
	fast := queue(1000, 1)
	slow := queue(500, 1)
	got := find(t, "p99<1m", 400, func(trial Trial) *Result {
		if trial.Number <= 2 {
			return fast(trial)
		}
		return slow(trial)
	})
	if got.Rate == 0 || got.Failing >= 800 || !strings.Contains(got.String(), "; yet 800 tps passed a trial, so the trials disagree") {
		t.Errorf("got %s", got)
	}
	replay := (&search{loggedRate: 10}).asSpeeds(Capacity{Rate: 8, Failing: 8.4, PassedAbove: 16}, evidence{})
	if replay.PassedAbove != 160 || !strings.Contains(replay.String(), "; yet 16 times passed a trial") {
		t.Errorf("got %s, with a rate of %v above", replay, replay.PassedAbove)
	}
	if steady := find(t, "p99<1m", 400, queue(1000, 1)); steady.PassedAbove != 0 {
		t.Errorf("a system that does not change got %s", steady)
	}
}
