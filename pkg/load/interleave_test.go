package load

import (
	"context"
	"io"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A stage has sides whose transactions take a set time, on the fake clock of synctest.
type stage struct {
	t     *testing.T
	open  [2]atomic.Int64 // transactions, by side
	turns [2]int
}

func (s *stage) side(index, workers int, latency func(worker int) time.Duration) Contender {
	work := func(w *Worker) error {
		for {
			start := w.Now()
			switch {
			case w.Over(start):
				return nil
			case start >= w.TurnEnd():
				w.PassTurn(start)
				continue
			}
			s.open[index].Add(1)
			time.Sleep(latency(w.Index))
			if s.open[1-index].Load() > 0 {
				s.t.Error("both sides have a transaction open")
			}
			s.open[index].Add(-1)
			w.Record(&Transaction{Status: stream.OK, Due: start, Start: start, End: w.Now()})
		}
	}
	spec := Spec{Phase: stream.PhaseRun, Names: []string{"t"}, Workers: workers, Duration: 20 * time.Second,
		Labels: map[string]string{"side": strconv.Itoa(index)}}
	return Contender{Spec: spec, Work: work, BeforeTurn: func() { s.turns[index]++ }}
}

func always(latency time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return latency }
}

func interleaverFor(ctx context.Context, t *testing.T) *Interleaver {
	producer := NewProducer(ctx, &cli.Env{Stdout: io.Discard, Stderr: io.Discard}, "test", Options{Detail: DetailNone})
	t.Cleanup(func() { _ = producer.Close() })
	return NewInterleaver(producer, 100*time.Millisecond)
}

func wantRate(t *testing.T, result *Result, want, tolerance float64) {
	t.Helper()
	if got := result.TPS(); got < want*(1-tolerance) || got > want*(1+tolerance) || result.Outcome != stream.Complete {
		t.Errorf("got %.1f tps in %v, %s; want %.1f", got, result.Elapsed, result.Outcome, want)
	}
}

func TestInterleavedRunsCountOnlyTheirOwnTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{t: t}
		interleaver := interleaverFor(t.Context(), t)
		began := time.Now()
		results := interleaver.Run([]Contender{s.side(0, 2, always(3*time.Millisecond)), s.side(1, 3, always(7*time.Millisecond))})
		wantRate(t, results[0], 2/0.003, 0.001)
		wantRate(t, results[1], 3/0.007, 0.001)
		if took := time.Since(began).Round(time.Second); took != 40*time.Second || s.turns != [2]int{200, 200} || interleaver.Remark() != "" {
			t.Errorf("the round took %v and %v turns: %q", took, s.turns, interleaver.Remark())
		}
	})
}

func TestDrainingCostsASlowSideLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{t: t}
		// In turns of 100 ms, the fast workers would wait for the slow one for half of their time.
		uneven := func(worker int) time.Duration {
			if worker == 0 {
				return 190 * time.Millisecond
			}
			return 2 * time.Millisecond
		}
		interleaver := interleaverFor(t.Context(), t)
		results := interleaver.Run([]Contender{s.side(0, 4, always(2*time.Millisecond)), s.side(1, 4, uneven)})
		wantRate(t, results[0], 4/0.002, 0.001)
		// Drains cost about 2%. So do the first turn, before they are known, and the end of the run together.
		wantRate(t, results[1], 3/0.002+1/0.19, 0.04)
		if interleaver.Remark() == "" {
			t.Errorf("nothing says that there were only %v turns", s.turns)
		}
	})
}

func TestAnInterruptEndsAllInterleavedRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{t: t}
		ctx, cancel := context.WithTimeout(t.Context(), 2050*time.Millisecond)
		defer cancel()
		results := interleaverFor(ctx, t).Run([]Contender{s.side(0, 2, always(time.Millisecond)), s.side(1, 2, always(time.Millisecond))})
		for _, result := range results {
			if result.Outcome != stream.Interrupted || (result.Elapsed-time.Second).Abs() > 60*time.Millisecond {
				t.Errorf("a run is %s after %v", result.Outcome, result.Elapsed)
			}
		}
	})
}
