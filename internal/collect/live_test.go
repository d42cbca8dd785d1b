package collect

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A finish is what a generator does between its last transaction and its #end line.
type finish struct {
	length     time.Duration
	announces  bool // that the load has ended
	heartbeats bool
}

func (f finish) perform(run *load.Run, _ *load.Result) {
	if f.announces {
		run.EndLoad()
	}
	for left := f.length; left > 0; left -= 500 * ms {
		time.Sleep(min(left, 500*ms))
		if f.heartbeats {
			run.Sample(stream.SourceGenerator, nil)
		}
	}
}

// generate makes runs of random lengths with the producer that both generators
// use. Some of their transactions stall for seconds.
func generate(t *testing.T, out io.Writer, random *rand.Rand, detail load.Detail, f finish) {
	t.Helper()
	producer := load.NewProducer(t.Context(), &cli.Env{Stdout: out, Stderr: io.Discard}, "test", load.Options{Detail: detail})
	for range 2 {
		spec := load.Spec{Phase: stream.PhaseRun, Names: []string{"work"}, Workers: 1, Finish: f.perform}
		spec.Duration = time.Duration(1+random.IntN(130)) * 100 * ms
		producer.Run(spec, func(worker *load.Worker) error {
			for !worker.Over(worker.Now()) {
				start := worker.Now()
				time.Sleep(time.Duration(1+random.IntN(200)) * ms)
				if random.IntN(40) == 0 {
					time.Sleep(3500 * ms)
				}
				worker.Record(&load.Transaction{Due: start, Start: start, End: worker.Now()})
			}
			return nil
		})
	}
	if err := producer.Close(); err != nil {
		t.Error(err)
	}
}

// transcribe returns the windows and the totals of an input, and the longest
// that a window came after its end.
func transcribe(t *testing.T, from io.Reader, interval time.Duration) (transcript string, longestDelay time.Duration) {
	t.Helper()
	files, err := input.Open([]string{"-"}, from)
	if err != nil {
		t.Fatal(err)
	}
	reader := input.NewReader(files, input.Options{})
	defer reader.Close()
	var lines strings.Builder
	note := func(kind string, row Row) {
		fmt.Fprintln(&lines, kind, row.StartMicros, row.Duration, row.Figures[figure.OK], row.Figures[figure.Max])
	}
	_, err = Read(t.Context(), reader, Options{Cut: input.Cut{Interval: interval}}, Hooks{
		Window: func(w *Window) error {
			row := w.Rows[0]
			note("window", row)
			longestDelay = max(longestDelay, time.Since(time.UnixMicro(row.StartMicros).Add(row.Duration)))
			return nil
		},
		Total: func(total *Total) error {
			note(fmt.Sprint("total with late ones: ", total.Late), total.Rows[0])
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines.String(), longestDelay
}

func TestAPipeAndAFileGiveTheSameResult(t *testing.T) {
	// Several parsers would wait for each other on a mutex, which stops the test's clock.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for name, f := range map[string]finish{
		"at once":                  {},
		"a store settles":          {length: 9 * time.Second, announces: true, heartbeats: true},
		"an older release's store": {length: 9 * time.Second, heartbeats: true},
		"a consistency check":      {length: 9 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(12) {
				synctest.Test(t, func(t *testing.T) {
					detail := []load.Detail{load.DetailTransactions, load.DetailWindows}[seed%2]
					interval := []time.Duration{time.Second, 2 * time.Second, 10 * time.Second}[seed%3]
					var file bytes.Buffer
					pipe, inlet := io.Pipe()
					go func() {
						defer inlet.Close()
						generate(t, io.MultiWriter(&file, inlet), rand.New(rand.NewPCG(seed, 0)), detail, f)
					}()
					live, delay := transcribe(t, pipe, interval)
					time.Sleep(time.Hour)
					if stored, _ := transcribe(t, &file, interval); live != stored || !strings.Contains(live, "window") {
						t.Errorf("seed %d: the pipe gave\n%sand the file\n%s", seed, live, stored)
					}
					if (f.announces || f.length == 0) && delay > 3*time.Second {
						t.Errorf("seed %d: a window came %v after its end", seed, delay)
					}
				})
			}
		})
	}
}
