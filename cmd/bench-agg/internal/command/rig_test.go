package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	epoch  = 1798000000000000 // in microseconds
	second = 1_000_000
)

// A outcome is what a call of bench-agg left.
type outcome struct {
	t              *testing.T
	args           []string
	status         int
	stdout, stderr string
}

func agg(t *testing.T, stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	env := &cli.Env{Program: "bench-agg", Args: args, Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr}
	status := New(env).Execute(context.Background(), env)
	return outcome{t, args, status, stdout.String(), stderr.String()}
}

func (r outcome) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Logf("bench-agg %q exited with %d\nstdout:\n%.3000s\nstderr:\n%s", r.args, r.status, r.stdout, r.stderr)
	r.t.Fatalf(format, args...)
}

// exits requires a status, and texts on standard error.
func (r outcome) exits(status int, messages ...string) outcome {
	r.t.Helper()
	if r.status != status {
		r.fail("want status %d", status)
	}
	for _, message := range messages {
		if !strings.Contains(r.stderr, message) {
			r.fail("want %q on stderr", message)
		}
	}
	return r
}

// prints requires texts on standard output, where any run of blanks counts as one
// and wrapped comments are whole.
func (r outcome) prints(texts ...string) outcome {
	r.t.Helper()
	squeezed := strings.Join(strings.FieldsFunc(strings.ReplaceAll(r.stdout, "\n# ...", ""), func(c rune) bool { return c == ' ' }), " ")
	for _, text := range texts {
		if !strings.Contains(squeezed, text) {
			r.fail("want %q on stdout", text)
		}
	}
	return r
}

// A line is one object of --format json.
type line struct {
	Type, Run, Name, Step, Status string
	Client                        *int
	Labels                        map[string]string
	StartMicros                   int64 `json:"start_us"`
	Secs, TPS                     float64
	OK, Failed, Skipped           int64
	Retries                       *int64
	Latency                       map[string]float64 `json:"latency_ms"`
	Lag                           map[string]float64 `json:"lag_ms"`
}

// lines returns the objects of a type, or all if that is empty.
func (r outcome) lines(kind string) []line {
	r.t.Helper()
	var all []line
	for text := range strings.Lines(r.stdout) {
		var l line
		if err := json.Unmarshal([]byte(text), &l); err != nil {
			r.fail("%v", err)
		}
		if kind == "" || l.Type == kind {
			all = append(all, l)
		}
	}
	return all
}

func (r outcome) total() line {
	r.t.Helper()
	totals := r.lines("total")
	if len(totals) != 1 {
		r.fail("want one total")
	}
	return totals[0]
}

// wantOK requires the number of successes in each object of a type.
func (r outcome) wantOK(kind string, want ...int64) outcome {
	r.t.Helper()
	var got []int64
	for _, l := range r.lines(kind) {
		got = append(got, l.OK)
	}
	if !slices.Equal(got, want) {
		r.fail("the %ss have %v successes, want %v", kind, got, want)
	}
	return r
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A run is a producer's part of a stream. Its times count from its start.
type run struct {
	stream.Run
	micros       int64
	transactions []stream.Transaction
	events       []stream.Event
	outcome      stream.Outcome
}

// steady returns a run in which, at even steps, perSecond transactions of one
// latency end each second. Names a and b take turns, as do three clients.
func steady(id string, seconds, perSecond int64, latency time.Duration) run {
	r := run{Run: stream.Run{ID: id, StartMicros: epoch, Phase: stream.PhaseRun}, micros: seconds * second}
	for i := range seconds * perSecond {
		r.transactions = append(r.transactions, stream.Transaction{
			EndMicros: (2*i + 1) * second / perSecond / 2, Client: int(i % 3), Name: []string{"a", "b"}[i%2], Latency: latency, Ops: 1,
		})
	}
	return r
}

// at moves the run's start to some seconds after the epoch, and gives it labels.
func (r run) at(seconds int64, labels ...string) run {
	r.StartMicros, r.Labels = epoch+seconds*second, map[string]string{}
	for _, label := range labels {
		name, value, _ := strings.Cut(label, "=")
		r.Labels[name] = value
	}
	return r
}

func (r run) String() string {
	text := r.AppendLine(nil)
	events := r.events
	appendEvents := func(beforeMicros int64) {
		for ; len(events) > 0 && events[0].TimeMicros < beforeMicros; events = events[1:] {
			e := events[0]
			e.Run, e.TimeMicros = r.ID, r.StartMicros+e.TimeMicros
			text = e.AppendLine(text)
		}
	}
	for _, t := range r.transactions {
		appendEvents(t.EndMicros)
		t.Run, t.EndMicros = r.ID, r.StartMicros+t.EndMicros
		text = t.AppendLine(text)
	}
	appendEvents(r.micros + 1)
	end := stream.End{Run: r.ID, EndMicros: r.StartMicros + r.micros, Outcome: cmp.Or(r.outcome, stream.Complete), Transactions: int64(len(r.transactions))}
	return string(end.AppendLine(text))
}
