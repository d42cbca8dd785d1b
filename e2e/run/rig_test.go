package run

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// loaded returns a new database with the tables at scale 1.
func loaded(t *testing.T, server *pgtest.Server) *pgtest.DB {
	t.Helper()
	db := server.NewDB(t)
	harness.Command(t, "bench-init", "-q").Env(db.Env()...).MustRun()
	return db
}

func emptyDB(t *testing.T) *pgtest.DB {
	t.Helper()
	return pgtest.Shared(t, pgtest.Latest).NewDB(t)
}

// benchRun prepares bench-run with the words of line as its first arguments.
func benchRun(t *testing.T, db *pgtest.DB, line string, more ...string) *harness.Cmd {
	t.Helper()
	return harness.Command(t, "bench-run", append(strings.Fields(line), more...)...).Env(db.Env()...)
}

// scripted prepares bench-run with a script of its own.
func scripted(t *testing.T, db *pgtest.DB, script, line string, more ...string) *harness.Cmd {
	t.Helper()
	return benchRun(t, db, line, append(more, "-n", "-f", harness.WriteFile(t, "script.sql", script))...)
}

// onBothDrivers runs a test with the setting for each way of scheduling clients.
func onBothDrivers(t *testing.T, test func(t *testing.T, driver string)) {
	t.Parallel()
	for _, name := range []string{"native", "portable"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, "BENCHPIPE_IO="+name)
		})
	}
}

// A recording is one run of a stream.
type recording struct {
	*stream.Run
	end          *stream.End
	transactions []stream.Transaction
	samples      []*stream.Sample
	events       []*stream.Event
}

func recordings(t *testing.T, text string) []*recording {
	t.Helper()
	var runs []*recording
	current := &recording{}
	reader := stream.NewReader(strings.NewReader(text))
	for reader.Scan() {
		switch record := reader.Record().(type) {
		case *stream.Run:
			current = &recording{Run: record}
			runs = append(runs, current)
		case *stream.Transaction:
			current.transactions = append(current.transactions, *record)
		case *stream.Sample:
			current.samples = append(current.samples, record)
		case *stream.Event:
			current.events = append(current.events, record)
		case *stream.End:
			current.end = record
		}
	}
	pgtest.Must(t, reader.Err())
	return runs
}

func onlyRecording(t *testing.T, text string) *recording {
	t.Helper()
	runs := recordings(t, text)
	if len(runs) != 1 || runs[0].end == nil {
		t.Fatalf("want one whole run in the stream, got %d in:\n%.2000s", len(runs), text)
	}
	return runs[0]
}

func (r *recording) count(status stream.Status) int64 {
	var n int64
	for _, transaction := range r.transactions {
		if transaction.Status == status {
			n++
		}
	}
	return n
}

func (r *recording) eventsOf(kind string) []*stream.Event {
	var found []*stream.Event
	for _, event := range r.events {
		if event.Kind == kind {
			found = append(found, event)
		}
	}
	return found
}

func (r *recording) metric(name string) []float64 {
	var values []float64
	for _, sample := range r.samples {
		if value, present := sample.Metrics[name]; present {
			values = append(values, value)
		}
	}
	return values
}

// An aggregate is a line of bench-agg's JSON.
type aggregate struct {
	Type       string
	OK, Failed int64
}

// total returns the one total in bench-agg's JSON, having checked that any
// windows add up to it.
func total(t *testing.T, output string) aggregate {
	t.Helper()
	var totals []aggregate
	var inWindows int64
	for _, row := range harness.JSONLines[aggregate](t, output) {
		if row.Type == "window" {
			inWindows += row.OK
		} else {
			totals = append(totals, row)
		}
	}
	if len(totals) != 1 || inWindows > 0 && inWindows != totals[0].OK {
		t.Fatalf("want one total, equal to its windows:\n%s", output)
	}
	return totals[0]
}

// wantBooksBalance requires so many rows of history, and the four sums to agree.
func wantBooksBalance(t *testing.T, db *pgtest.DB, commits int64) {
	t.Helper()
	if rows := db.Int("select count(*) from pgbench_history"); rows != commits || rows == 0 {
		t.Errorf("%d commits were reported, and the history has %d rows", commits, rows)
	}
	sums := db.Text(`select sum(abalance) from pgbench_accounts union select sum(tbalance) from pgbench_tellers
		union select sum(bbalance) from pgbench_branches union select sum(delta) from pgbench_history`)
	if strings.Contains(sums, "\n") {
		t.Errorf("the sums differ:\n%s", sums)
	}
}
