package answer

import (
	"math/rand/v2"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

func TestATrendOpensWithNewestNightsThatLeftTheLevel(t *testing.T) {
	s := nights(100, 101, 99, 100, 101, 99, 100, 100, 42, 42)
	for _, run := range s.runs {
		delete(run.Total(), figure.Mean)
		delete(run.Total(), figure.P50)
	}
	s.runs[8].Note = "commit 9ae0"
	a := s.answer(t, Options{})
	want(t, a.Headline(), "The newest 2 results have left the level: tps went from 100 to 42 (-58.0%), p99 went from 20 ms to 47.6 ms (+138.1%).")
	want(t, a.Findings[0].Detail, "What differs there: note was – and is commit 9ae0. It takes 3 results to tell a new level from an outlier.")
	want(t, a.Tiles[0], "{Transactions per second 42 newest; the level was 100 true}")
}

func TestANewLevelIsToldOnce(t *testing.T) {
	a := nights(100, 101, 99, 100, 101, 99, 50, 50, 50).answer(t, Options{})
	want(t, len(a.Findings), "1")
	want(t, a.Headline()[:66], "From 2026-12-29 04:36:40 UTC, tps went from 100 to 50 (-50.0%), me")
}

func TestAQuietTrendSaysHowMuchItKnows(t *testing.T) {
	want(t, nights(100, 101, 99, 100, 101, 99).answer(t, Options{}).Headline(), "No change of level in 6 results from 2026-12-23 to 2026-12-28.")
	want(t, nights(100, 101, 40).answer(t, Options{Trend: TrendAlways}).Headline(),
		"Too early to tell a change from noise: there are only 3 results from 2026-12-23 to 2026-12-25.")
}

func TestNoGateFailsUnderGoodNews(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	failures := 0
	for range 300 {
		rates := make([]float64, 5+random.IntN(20))
		badNights := random.IntN(5)
		drop := 0.6 * random.Float64()
		for i := range rates {
			rates[i] = 100 * (1 + 0.01*random.NormFloat64())
			if i >= len(rates)-badNights {
				rates[i] *= 1 - drop
			}
		}
		a := nights(rates...).answer(t, Options{Trend: TrendAlways, Limits: []result.Limit{{Figure: figure.TPS, Percent: 1}}})
		if len(a.Rulings[0].Failures) == 0 {
			continue
		}
		failures++
		if a.Findings[0].Tone != Bad {
			t.Errorf("%.1f: %s, under the headline %q", rates, a.Rulings[0].Failures, a.Headline())
		}
	}
	if failures < 100 {
		t.Errorf("only %d histories failed the gate", failures)
	}
}

func TestOldNightsKeepTheirWarningsToThemselves(t *testing.T) {
	given := []warning.Warning{{Text: "it was cold", Run: "run r0"}, {Text: "it is hot", Run: "run r5"}}
	s := nights(100, 101, 99, 100, 101, 99)
	want(t, s.answer(t, Options{Warnings: given}).Warnings, "[run r5: it is hot]")
	want(t, len(s.answer(t, Options{Warnings: given, WithRuns: true}).Warnings), "2")
}

func TestATrendGateDoesNotPassAResultThatMayBeWorseThanItLooks(t *testing.T) {
	wrote := func(run *result.Run) { run.Details.PutOffWork = true }
	timedOut := func(run *result.Run) { run.Queries = map[string]result.QueryTime{"q": {TimedOut: 1, Millis: 5}} }
	for _, test := range []struct {
		figure       string
		newest       float64
		change       func(*result.Run)
		failures     int
		inconclusive int
	}{
		{figure.TPS, 100, func(*result.Run) {}, 0, 0},
		{figure.TPS, 100, wrote, 0, 1},
		{figure.TPS, 50, wrote, 1, 0},
		{figure.Failed, 100, wrote, 0, 0},
		{figure.Mean, 100, timedOut, 0, 1},
		{figure.Mean, 50, timedOut, 1, 0},
	} {
		s := nights(100, 101, 99, 100, 101, 99, test.newest)
		test.change(s.runs[6])
		ruling := s.answer(t, Options{Trend: TrendAlways, Limits: []result.Limit{{Figure: test.figure, Percent: 10}}}).Rulings[0]
		if len(ruling.Failures) != test.failures || len(ruling.Inconclusive) != test.inconclusive || len(ruling.Obstacles) > 0 {
			t.Errorf("%s at %v tps: %+v", test.figure, test.newest, ruling)
		}
	}
}
