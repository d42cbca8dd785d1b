package answer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	epoch  = 1798000000000000 // 2026-12-23 04:26:40 UTC, in microseconds
	second = 1_000_000
	day    = 86400 * second
)

// A session makes runs one after the other.
type session struct {
	runs  []*result.Run
	pause int64 // between runs, in microseconds
}

// add makes a run of 100 s with one client, and labels given as "name=value".
func (s *session) add(tps float64, labels ...string) *result.Run {
	run := &result.Run{Outcome: stream.Complete}
	run.ID = fmt.Sprint("r", len(s.runs))
	run.Tool = "bench-run"
	run.Phase = stream.PhaseRun
	run.StartMicros = epoch + int64(len(s.runs))*(100*second+s.pause)
	run.Labels = map[string]string{}
	for _, label := range labels {
		name, value, _ := strings.Cut(label, "=")
		run.Labels[name] = value
	}
	latency := 1000 / tps
	run.Parts = map[input.Key]result.Figures{{}: {
		figure.Secs: 100, figure.TPS: tps, figure.OK: 100 * tps, figure.Samples: 100 * tps, figure.Failed: 0, figure.Skipped: 0,
		figure.Mean: latency, figure.P50: latency, figure.P99: 2 * latency, figure.Max: 3 * latency,
	}}
	s.runs = append(s.runs, run)
	return run
}

// experiment has a round for each pair of rates: first target=old's, then target=new's.
func experiment(rates ...float64) *session {
	s := new(session)
	for i, tps := range rates {
		s.add(tps, "target="+[]string{"old", "new"}[i%2], fmt.Sprint("repeat=", i/2+1))
	}
	return s
}

func nights(rates ...float64) *session {
	s := &session{pause: day}
	for _, tps := range rates {
		s.add(tps)
	}
	return s
}

func (s *session) answer(t *testing.T, options Options) *Answer {
	t.Helper()
	a, err := New(s.runs, options)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// find returns the first finding of a kind.
func find(t *testing.T, a *Answer, kind Kind) Finding {
	t.Helper()
	i := slices.IndexFunc(a.Findings, func(f Finding) bool { return f.Kind == kind })
	if i < 0 {
		t.Fatalf("there is no %s among %q", kind, a.Findings)
	}
	return a.Findings[i]
}

func titles(tables []Table) []string {
	var all []string
	for _, table := range tables {
		all = append(all, table.Title)
	}
	return all
}

// want compares a value as fmt prints it.
func want(t *testing.T, got any, text string) {
	t.Helper()
	if printed := fmt.Sprint(got); printed != text {
		t.Errorf("\n got %s\nwant %s", printed, text)
	}
}
