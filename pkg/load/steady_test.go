package load

import (
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// searchDeferring searches a system that keeps up 1000 tps in a short trial, but
// only the lasting rate in a long one. It also counts the steady trials.
func searchDeferring(t *testing.T, lasting float64, steadyCount int64) (answer Capacity, steadyTrials int) {
	t.Helper()
	condition, err := stats.ParseCondition("mean<10ms")
	if err != nil {
		t.Fatal(err)
	}
	s := newSearch([]stats.Condition{condition}, 100)
	for !s.over {
		result := &Result{Outcome: stream.Complete, Rate: s.trial.Rate, Elapsed: max(time.Second, s.trial.MinDuration)}
		latency := time.Millisecond
		if result.Rate > 1000 {
			latency = time.Second
		}
		for range int(result.Rate * result.Elapsed.Seconds()) {
			result.Total.Add(&stream.Transaction{Latency: latency})
		}
		s.outlook = Outlook{SteadyCount: steadyCount}
		if result.Rate > lasting && result.Total.OK() > steadyCount/2 {
			s.outlook.Faults = []string{"debt kept growing"}
		}
		if s.isSteady(result) {
			steadyTrials++
		}
		s.advance(result)
	}
	return s.answer(), steadyTrials
}

func TestSearchConfirmsOnlyARateThatLasts(t *testing.T) {
	for lasting, reason := range map[float64]string{300: "debt kept growing", 900: "debt kept growing", 5000: "mean is"} {
		got, steadyTrials := searchDeferring(t, lasting, 20_000)
		limit := min(lasting, 1000)
		if got.Rate > limit || got.Rate < limit/bracketWidth || !strings.Contains(got.Reason, reason) || got.SteadySeconds < 20_000/got.Rate {
			t.Errorf("with %g as the lasting rate: %s", lasting, got)
		}
		if lasting > limit && steadyTrials != 1 || steadyTrials > 10 {
			t.Errorf("with %g as the lasting rate, %d trials were long", lasting, steadyTrials)
		}
	}
}

func TestSearchGivesNoCapacityShortOfTheSteadyState(t *testing.T) {
	got, _ := searchDeferring(t, 300, 10_000_000)
	if got.Rate != 0 || !got.Unfinished || !strings.Contains(got.String(), "to reach the steady state, and the limit is 600 s") {
		t.Errorf("got %s", got)
	}
}

func TestARateThatFailedTwiceInTheSteadyStateIsNeverTheAnswer(t *testing.T) {
	condition, err := stats.ParseCondition("mean<10ms")
	if err != nil {
		t.Fatal(err)
	}
	// The first two trials fail. If the limit is far above them, they were only disturbed.
	const first = 1000
	for limit, want := range map[float64]struct{ least, most float64 }{
		first:     {first / bracketWidth, first - 1},
		3 * first: {3 * first / bracketWidth, 3 * first},
	} {
		s := newSearch([]stats.Condition{condition}, first)
		for !s.over {
			result := &Result{Outcome: stream.Complete, Rate: s.trial.Rate, Elapsed: time.Second}
			latency := time.Millisecond
			if s.trial.Number <= 2 || result.Rate > limit {
				latency = time.Second
			}
			for range int(result.Rate) {
				result.Total.Add(&stream.Transaction{Latency: latency})
			}
			s.outlook = Outlook{SteadyCount: 100}
			s.advance(result)
		}
		if got := s.answer(); got.Rate < want.least || got.Rate > want.most || got.Unfinished {
			t.Errorf("with %g as the limit: %s", limit, got)
		}
	}
}
