package collect

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	epochMicros = 1798000000_000000 // 2026-12-23T04:26:40Z
	ms          = time.Millisecond
)

// A testRun is one run of a stream being written. Times are seconds from its start.
type testRun struct {
	header       stream.Run
	lines        []byte
	transactions int64
	details      *stream.Details
}

// open starts a run some seconds after the epoch. Labels are written name=value.
func open(id string, phase stream.Phase, start float64, labels ...string) *testRun {
	header := stream.Run{ID: id, Tool: "bench-run", Phase: phase, StartMicros: epochMicros + int64(start*1e6), Labels: map[string]string{}}
	for _, label := range labels {
		name, value, _ := strings.Cut(label, "=")
		header.Labels[name] = value
	}
	return &testRun{header: header}
}

func (r *testRun) at(seconds float64) int64 { return r.header.StartMicros + int64(seconds*1e6+0.5) }

func (r *testRun) add(record stream.Record) *testRun {
	r.lines = record.AppendLine(r.lines)
	return r
}

func (r *testRun) success(end float64, name string, latency time.Duration) *testRun {
	r.transactions++
	return r.add(&stream.Transaction{Run: r.header.ID, EndMicros: r.at(end), Name: name, Latency: latency, Ops: 1})
}

// steady adds four successes a second: three "read" of 1 ms and a "write" of 9 ms.
func (r *testRun) steady(from, to int) *testRun {
	for second := float64(from); second < float64(to); second++ {
		r.success(second+0.1, "read", ms).success(second+0.3, "read", ms)
		r.success(second+0.6, "read", ms).success(second+0.8, "write", 9*ms)
	}
	return r
}

// window adds a #window line of "write", or of one of its steps, with one success.
func (r *testRun) window(start, seconds float64, step string, latency time.Duration) *testRun {
	var summary stats.Summary
	summary.Add(&stream.Transaction{Latency: latency, Ops: 1})
	if step == "" {
		r.transactions++
	}
	window := summary.Window()
	window.Run = r.header.ID
	window.Name = "write"
	window.Step = step
	window.StartMicros = r.at(start)
	window.DurationMicros = int64(seconds * 1e6)
	return r.add(&window)
}

func (r *testRun) event(at float64, event stream.Event) *testRun {
	event.Run = r.header.ID
	event.TimeMicros = r.at(at)
	return r.add(&event)
}

func (r *testRun) outage(from, to float64) *testRun {
	r.event(from, stream.Event{Kind: stream.EventConnectionLost})
	return r.event(to, stream.Event{Kind: stream.EventConnectionBack, DurationMicros: r.at(to) - r.at(from)})
}

// end returns the whole text of the run.
func (r *testRun) end(at float64) string {
	r.add(&stream.End{Run: r.header.ID, EndMicros: r.at(at), Outcome: stream.Complete, Transactions: r.transactions, Details: r.details})
	return string(r.header.AppendLine(nil)) + string(r.lines)
}

func tryRead(t *testing.T, text string, options Options, hooks Hooks) (*Report, error) {
	t.Helper()
	files, err := input.Open(nil, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	reader := input.NewReader(files, input.Options{})
	defer reader.Close()
	return Read(context.Background(), reader, options, hooks)
}

func read(t *testing.T, text string, options Options, hooks Hooks) *Report {
	t.Helper()
	report, err := tryRead(t, text, options, hooks)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// between returns options that slice. An empty limit is none.
func between(t *testing.T, from, to string) Options {
	t.Helper()
	parse := func(text string) input.Moment {
		if text == "" {
			return input.Moment{}
		}
		moment, err := input.ParseMoment(text)
		if err != nil {
			t.Fatal(err)
		}
		return moment
	}
	return Options{Selection: Selection{From: parse(from), To: parse(to)}}
}

// describe says one thing of each run, after its id.
func describe(runs []*result.Run, say func(*result.Run) any) string {
	var words []string
	for _, run := range runs {
		words = append(words, fmt.Sprintf("%s:%v", run.ID, say(run)))
	}
	return strings.Join(words, " ")
}

func figureOf(name string) func(*result.Run) any {
	return func(run *result.Run) any { return run.Total().Value(name) }
}

func want(t *testing.T, what string, got any, wanted string) {
	t.Helper()
	if text := fmt.Sprint(got); text != wanted {
		t.Errorf("%s:\n got %s\nwant %s", what, text, wanted)
	}
}
