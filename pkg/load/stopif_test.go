package load

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// byTheSecond makes transactions that take, in each second, what a letter says:
// . is 10 ms, S is 100 ms, and in a second with _ nothing ends.
func byTheSecond(letters string) func(*Worker) error {
	return func(w *Worker) error {
		for time.Sleep(time.Millisecond); !w.Over(w.Now()); Pause(w.Context(), 100*time.Millisecond) {
			now := w.Now()
			if latency := map[byte]time.Duration{'.': 10 * time.Millisecond, 'S': 100 * time.Millisecond}[letters[now/time.Second]]; latency > 0 {
				w.Record(&Transaction{Due: now - latency, Start: now - latency, End: now})
			} else if letters[now/time.Second] == 'T' {
				w.Record(&Transaction{Status: stream.Timeout, Due: now, Start: now, End: now})
			}
		}
		return nil
	}
}

// runUnder makes runs until a rule stops them, and returns their stream and how the producer ended.
func runUnder(t *testing.T, rule, seconds string, runs int, change func(*Spec)) (string, error) {
	var options Options
	if err := options.addStopRules(rule); err != nil {
		t.Fatal(err)
	}
	var stdout bytes.Buffer
	producer, _ := newProducer(context.Background(), &stdout, options)
	for run := 0; run < runs && producer.Context().Err() == nil; run++ {
		spec := timed(time.Duration(len(seconds)) * time.Second)
		spec.Workers = 1
		spec.NeverRests = true
		if change != nil {
			change(&spec)
		}
		producer.Run(spec, byTheSecond(seconds))
	}
	err := producer.Close()
	return stdout.String(), err
}

func TestStopIf(t *testing.T) {
	for name, test := range map[string]struct {
		rule, seconds string
		runs          int
		change        func(*Spec)
		wantAt        int // the second, over all runs, after which it stops; 0 for never
		wantReason    string
	}{
		"once is enough":         {rule: "p99>50ms", seconds: "..S...", wantAt: 3, wantReason: "'p99>50ms': p99 is 100"},
		"a good second resets":   {rule: "p99>50ms for 3s", seconds: "SS.SS.SSS..", wantAt: 9},
		"never long enough":      {rule: "p99>50ms for 3", seconds: "SS.SS.SS"},
		"a stall is slow":        {rule: "p99>50ms for 2s", seconds: "..____..", wantAt: 4, wantReason: "no transaction has ended for 2s"},
		"so is a timeout":        {rule: "p99>5s", seconds: "..T..", wantAt: 3, wantReason: "timed out"},
		"a short stall is not":   {rule: "p99>5s", seconds: "..___.."},
		"a stall has no lag":     {rule: "lag_max>1ms", seconds: "..___.."},
		"thinking is no stall":   {rule: "p99>50ms", seconds: "..___..", change: func(s *Spec) { s.NeverRests = false }},
		"nor are rare arrivals":  {rule: "p99>50ms", seconds: "..___..", change: func(s *Spec) { s.Rate = 0.5 }},
		"a gap keeps the streak": {rule: "p99>50ms for 3s", seconds: "S_S..", wantAt: 3, change: func(s *Spec) { s.NeverRests = false }},
		"throughput":             {rule: "tps<5 FOR 2s", seconds: "._.__..", wantAt: 5, wantReason: "tps is 0"},
		"across repeats":         {rule: "p99>50ms for 5s", seconds: "SS", runs: 4, wantAt: 5},
		"in the last second":     {rule: "p99>50ms", seconds: ".S", runs: 2, wantAt: 2},
		"not in a warm-up":       {rule: "p99>50ms", seconds: "SSS", change: func(s *Spec) { s.Phase = stream.PhaseWarmup }},
		"a figure of the run": {rule: "write_amp>3", seconds: "..", runs: 2, wantAt: 2, wantReason: "write_amp is 4", change: func(s *Spec) {
			s.Finish = func(_ *Run, r *Result) { r.Details.Storage = map[string]float64{"write_amp": 4} }
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				written, err := runUnder(t, test.rule, test.seconds, max(test.runs, 1), test.change)
				if test.wantAt == 0 {
					if err != nil {
						t.Fatal(err)
					}
					return
				}
				if failure, ok := errors.AsType[*cli.Error](err); !ok || failure.Status != cli.ExitFailed || !strings.Contains(err.Error(), test.wantReason) {
					t.Fatalf("got %v, want status 3 and %q", err, test.wantReason)
				}
				if at := int(time.Since(start).Seconds()); at != test.wantAt {
					t.Errorf("stopped after %d s, want %d", at, test.wantAt)
				}
				if events := strings.Count(written, `"kind":"stopped"`); events != 1 {
					t.Errorf("the stream has %d events of the stop", events)
				}
			})
		})
	}
}

func TestBadStopRules(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "want a figure",
		"p99>50":              "needs a duration",
		"p99>50ms for":        `after "for"`,
		"p99>50ms for ever":   `after "for"`,
		"write_amp>3 for 10s": "known only when a run ends",
	} {
		if _, err := ParseStopRule(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
