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
	if got.Rate == 0 || got.Failing >= 800 || !strings.Contains(got.String(), "800 tps passed a trial, so the trials disagree") || strings.Contains(got.String(), "confirmed") {
		t.Errorf("got %s", got)
	}
	replay := (&search{loggedRate: 10}).asSpeeds(Capacity{Rate: 8, Failing: 8.4, PassedAbove: 16}, evidence{rate: 8, reachedRate: 80, reachedSpeed: 8}, evidence{})
	if replay.PassedAbove != 160 || !strings.Contains(replay.String(), "; yet 16 times passed a trial") {
		t.Errorf("got %s, with a rate of %v above", replay, replay.PassedAbove)
	}
	if steady := find(t, "p99<1m", 400, queue(1000, 1)); steady.PassedAbove != 0 {
		t.Errorf("a system that does not change got %s", steady)
	}
}

func TestAFailureBelowTheAnswerLeavesItUnconfirmed(t *testing.T) {
	// The first trial, at 400 tps, is disturbed.
	for disturbed, want := range map[int]string{0: "confirmed by a second trial", 1: "in two trials"} {
		got := find(t, "p99<1m", 400, func(trial Trial) *Result {
			result := &Result{Outcome: stream.Complete, Elapsed: time.Second}
			for range 1000 {
				result.Total.Add(&stream.Transaction{Latency: time.Millisecond})
			}
			if trial.Rate > 1000 || trial.Number == disturbed {
				result.Backlog = 1000
			}
			return result
		})
		namesFailure := strings.Contains(got.String(), "; yet 400 tps failed a trial, so the trials disagree")
		if !strings.Contains(got.String(), want) || namesFailure != (disturbed > 0) {
			t.Errorf("with trial %d disturbed: %s", disturbed, got)
		}
	}
}

// findSpeed searches a log of 100 transactions in one second. Speeds up to the
// highest pass, although their trials end 10 ms late.
func findSpeed(t *testing.T, highest float64, limitOf func(Trial) SessionLimit) Capacity {
	t.Helper()
	condition, err := stats.ParseCondition("p50<1m")
	if err != nil {
		t.Fatal(err)
	}
	s := newSearch([]stats.Condition{condition}, 20)
	s.loggedRate = 100
	for !s.over {
		seconds := 1/s.trial.Rate + 0.01
		result := &Result{Outcome: stream.Complete, Elapsed: time.Duration(seconds * 1e9), ReachedSpeed: 1 / seconds, SessionLimit: limitOf(s.trial)}
		for range 100 {
			result.Total.Add(&stream.Transaction{Latency: time.Millisecond})
		}
		if s.trial.Rate > highest {
			result.Backlog = 100
		}
		s.advance(result)
	}
	return s.answer()
}

func TestAReplaysAnswerIsWhatItsTrialsReached(t *testing.T) {
	noLimit := func(Trial) SessionLimit { return SessionsNotToBlame }
	if got := findSpeed(t, 20, noLimit); got.Speed != 16.6 || got.Rate != 1660 {
		t.Errorf("100 transactions took 60 ms, but: %s", got)
	}
	got := findSpeed(t, math.Inf(1), noLimit)
	if got.Speed > 100 || !strings.HasSuffix(got.String(), "; the log is too small for any speed to fail, so this is a lower bound") {
		t.Errorf("no trial was over in 10 ms, but: %s", got)
	}
	for rate, want := range map[float64]float64{999.7: 999, 1000: 1000, 1009: 1000, 0.25: 0.25, 3.4999: 3.49, 0: 0} {
		if got := roundDown(rate); got != want {
			t.Errorf("%v is rounded down to %v", rate, got)
		}
	}
}

func TestEveryFailureMustClearTheServer(t *testing.T) {
	always := findSpeed(t, 20, func(Trial) SessionLimit { return SessionsAlone })
	if !strings.Contains(always.String(), "not the server, so this is a lower bound") {
		t.Errorf("got %s", always)
	}
	sometimes := findSpeed(t, 20, func(trial Trial) SessionLimit { return SessionsWaited + SessionLimit(trial.Number%2) })
	if !strings.HasSuffix(sometimes.String(), "it is not known whether the server has room for more") {
		t.Errorf("got %s", sometimes)
	}
}
