package load

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Most tests here run on synctest's clock, so they are exact and take no time.

// A written is what a stream says.
type written struct {
	runs    []*stream.Run
	ends    []*stream.End
	events  []*stream.Event
	times   []int64 // of transactions and samples
	lines   int64
	windows int
	total   stats.Summary
	steps   stats.Summary
}

func readStream(t *testing.T, text io.Reader) *written {
	t.Helper()
	w := &written{}
	reader := stream.NewReader(text)
	for reader.Scan() {
		switch record := reader.Record().(type) {
		case *stream.Run:
			w.runs = append(w.runs, record)
		case *stream.End:
			w.ends = append(w.ends, record)
		case *stream.Event:
			w.events = append(w.events, record)
		case *stream.Sample:
			w.times = append(w.times, record.TimeMicros)
		case *stream.Transaction:
			w.lines++
			w.times = append(w.times, record.EndMicros)
			w.total.Add(record)
		case *stream.Window:
			summary, err := stats.FromWindow(record)
			if err != nil {
				t.Fatal(err)
			}
			if record.Step != "" {
				w.steps.Merge(summary)
			} else {
				w.windows++
				w.total.Merge(summary)
			}
		}
	}
	if err := reader.Err(); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *written) wantSameAs(t *testing.T, result *Result) {
	t.Helper()
	got, want := &w.total, &result.Total
	if got.Counts != want.Counts || got.Ops != want.Ops || w.ends[0].Transactions != want.Total() || got.Latency.Max() != want.Latency.Max() ||
		got.Latency.Percentile(50) != want.Latency.Percentile(50) || got.Latency.Percentile(99) != want.Latency.Percentile(99) {
		t.Errorf("the stream has %v (its end says %d), p99 %v; the result has %v, p99 %v",
			got.Counts, w.ends[0].Transactions, got.Latency.Percentile(99), want.Counts, want.Latency.Percentile(99))
	}
}

func newProducer(ctx context.Context, stdout io.Writer, options Options) (*Producer, *strings.Builder) {
	stderr := &strings.Builder{}
	return NewProducer(ctx, &cli.Env{Program: "tool", Stdout: stdout, Stderr: stderr}, "tool", options), stderr
}

// steady records so many transactions every 10 ms; one in ten fails.
func steady(count int) func(*Worker) error {
	return func(w *Worker) error {
		random := rand.New(rand.NewPCG(1, uint64(w.Index)))
		for !w.Over(w.Now()) {
			time.Sleep(10 * time.Millisecond)
			for i := range count {
				start := w.Now() - time.Duration(random.Int64N(1e7))
				t := Transaction{Client: w.Index, Due: start, Start: start, End: w.Now(), Ops: 2}
				if i%10 == 9 {
					t.Status = stream.Deadlock
				}
				w.Step(StepSample{Latency: time.Millisecond, Hits: 1})
				w.Record(&t)
			}
		}
		return nil
	}
}

func timed(duration time.Duration) Spec {
	return Spec{Phase: stream.PhaseRun, Names: []string{"a\tname"}, Steps: []Step{{Label: "get"}}, Workers: 2, Duration: duration}
}

func TestEveryDetailAndTheArchiveAgreeWithTheResult(t *testing.T) {
	for detail, wantLines := range map[Detail]int64{DetailTransactions: 6000, DetailWindows: 0} {
		synctest.Test(t, func(t *testing.T) {
			var stdout, archive bytes.Buffer
			p, _ := newProducer(t.Context(), &stdout, Options{Detail: detail})
			p.Archive(&archive)
			var seconds []int64
			spec := timed(3 * time.Second)
			spec.OnSecond = func(_ time.Duration, second *stats.Summary) { seconds = append(seconds, second.Total()) }
			result := p.Run(spec, steady(10))
			if err := p.Close(); err != nil || result.Total.OK() != 5400 || result.Total.Failed() != 600 || result.Outcome != stream.Complete {
				t.Fatalf("%v, %v, %s", err, result.Total.Counts, result.Outcome)
			}
			if !slices.Equal(seconds, []int64{1980, 2000, 2000}) {
				t.Errorf("the seconds had %v transactions", seconds)
			}
			for text, lines := range map[*bytes.Buffer]int64{&stdout: wantLines, &archive: 0} {
				got := readStream(t, text)
				got.wantSameAs(t, result)
				if got.lines != lines || got.steps.Hits != 6000 {
					t.Errorf("%s: %d lines and %d hits, want %d and 6000", detail, got.lines, got.steps.Hits, lines)
				}
			}
		})
	}
}

// A sleeper is a reader that takes nothing until it wakes.
type sleeper struct {
	bytes.Buffer
	wakes time.Time
}

func (s *sleeper) Write(p []byte) (int, error) {
	time.Sleep(time.Until(s.wakes))
	return s.Buffer.Write(p)
}

func TestASlowReaderCostsNeitherTimeNorSamples(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdout := &sleeper{wakes: time.Now().Add(3 * time.Second)}
		p, stderr := newProducer(t.Context(), stdout, Options{})
		spec := timed(4 * time.Second)
		spec.Names[0] = strings.Repeat("long", 250) // fills the buffers within a second
		result := p.Run(spec, steady(50))
		if err := p.Close(); err != nil || result.Total.Total() != 40000 {
			t.Fatalf("%v, %d transactions", err, result.Total.Total())
		}
		got := readStream(t, stdout)
		got.wantSameAs(t, result)
		if last := slices.Max(got.times); got.windows == 0 || got.lines > 20000 || last != result.Header.StartMicros+4e6 {
			t.Errorf("%d lines, the last at %d, and %d windows; want folding, and lines again at the end", got.lines, last, got.windows)
		}
		if strings.Count(stderr.String(), "not keeping up") != 1 {
			t.Errorf("stderr: %s", stderr)
		}
	})
}

func TestAQuietRunHasAHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout bytes.Buffer
		p, _ := newProducer(t.Context(), &stdout, Options{})
		result := p.Run(timed(0), func(*Worker) error { time.Sleep(5 * time.Second); return nil })
		if err := p.Close(); err != nil {
			t.Fatal(err)
		}
		got := readStream(t, &stdout)
		previous := result.Header.StartMicros
		for _, at := range append(got.times, got.ends[0].EndMicros) {
			if at-previous > 1e6 {
				t.Errorf("silent for %d µs", at-previous)
			}
			previous = at
		}
	})
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "stdout", Err: syscall.EPIPE}
}

func TestEarlyEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stdout bytes.Buffer
		ctx, interrupt := context.WithCancelCause(t.Context())
		time.AfterFunc(time.Second, func() { interrupt(cli.ErrInterrupted) })
		p, _ := newProducer(ctx, &stdout, Options{})
		result := p.Run(timed(time.Hour), steady(1))
		err := p.Close()
		got := readStream(t, &stdout)
		got.wantSameAs(t, result)
		if !errors.Is(err, cli.ErrInterrupted) || got.ends[0].Outcome != stream.Interrupted || result.Elapsed > 2*time.Second {
			t.Errorf("a signal: %v, %s after %v", err, got.ends[0].Outcome, result.Elapsed)
		}

		p, _ = newProducer(t.Context(), closedPipe{}, Options{})
		result = p.Run(timed(time.Hour), steady(1))
		if console, err := p.Console(), p.Close(); !errors.Is(err, syscall.EPIPE) || console != io.Discard || result.Elapsed > time.Second {
			t.Errorf("a closed pipe: %v after %v", err, result.Elapsed)
		}

		p, _ = newProducer(t.Context(), io.Discard, Options{})
		spec, broken, release := timed(time.Hour), errors.New("broken"), make(chan struct{})
		spec.Patience = time.Second
		result = p.Run(spec, func(w *Worker) error {
			if w.Index == 1 {
				<-release
			}
			return broken
		})
		close(release)
		if err := p.Close(); err != nil || !errors.Is(result.Err, broken) || result.Stuck != 1 || result.Outcome != stream.Aborted {
			t.Errorf("a failed and a stuck worker: %v, %v, %d stuck, %s", err, result.Err, result.Stuck, result.Outcome)
		}
	})
}

func TestShardsKeepOneTimetable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now().Add(time.Minute)
		headers := make(chan []stream.Run)
		for index := range 2 {
			go func() {
				p, _ := newProducer(t.Context(), io.Discard, Options{RunID: "night", StartAt: start, Shard: stream.Shard{Index: index, Count: 2}})
				var runs []stream.Run
				for _, phase := range []stream.Phase{stream.PhaseWarmup, stream.PhaseRun, stream.PhaseRun} {
					time.Sleep(time.Duration(index) * 100 * time.Millisecond)
					spec := timed(time.Second)
					spec.Phase = phase
					runs = append(runs, p.Run(spec, steady(1)).Header)
				}
				_ = p.Close()
				headers <- runs
			}()
		}
		first, second := <-headers, <-headers
		for i, id := range []string{"night-warmup", "night", "night-2"} {
			if a, b := first[i], second[i]; a.ID != id || b.ID != id || a.StartMicros != b.StartMicros || *a.Shard == *b.Shard {
				t.Errorf("run %d: %+v and %+v", i, a, b)
			}
		}
		if first[0].StartMicros != start.UnixMicro() {
			t.Errorf("started at %d, want %d", first[0].StartMicros, start.UnixMicro())
		}
	})
}

func TestRecordingDoesNotAllocate(t *testing.T) {
	p, _ := newProducer(t.Context(), io.Discard, Options{})
	defer p.Close()
	spec := timed(0)
	w := newWorker(&Run{producer: p, spec: &spec, id: "run"}, 0)
	w.lines = make([]byte, 0, linesNudge)
	transaction := Transaction{End: time.Millisecond}
	if n := testing.AllocsPerRun(1000, func() {
		w.Step(StepSample{Latency: time.Microsecond})
		w.Record(&transaction)
	}); n != 0 || len(w.lines) == 0 {
		t.Errorf("%v allocations a transaction, %d bytes written", n, len(w.lines))
	}
}
