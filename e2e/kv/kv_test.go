// Package kv tests bench-kv as its users run it.
package kv

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// persistentEngines returns those of the build under test.
func persistentEngines() []string { return append([]string{"pebble", "badger"}, harness.Engines()...) }

// benchKV prepares a command whose options have no spaces in them.
func benchKV(t *testing.T, options string, more ...string) *harness.Cmd {
	t.Helper()
	return harness.Command(t, "bench-kv", append(strings.Fields(options), more...)...)
}

// unit writes a workload whose run function has its body on line 2.
func unit(t *testing.T, body string) string {
	t.Helper()
	return harness.WriteFile(t, "unit.lua", "return {run = function(ctx)\n"+body+"\nend}\n")
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// columns returns, for each row of a TSV report, the named cells joined by spaces.
func columns(table string, names ...string) (rows []string) {
	lines := strings.Split(strings.TrimSuffix(table, "\n"), "\n")
	position := map[string]int{}
	for i, name := range strings.Split(lines[0], "\t") {
		position[name] = i
	}
	for _, line := range lines[1:] {
		var picked []string
		for _, name := range names {
			picked = append(picked, strings.Split(line, "\t")[position[name]])
		}
		rows = append(rows, strings.Join(picked, " "))
	}
	return rows
}

// A run is all that a stream says of one.
type run struct {
	*stream.Run
	lines   []stream.Transaction
	folded  int64              // transactions in windows
	calls   map[string]int64   // by verb
	engine  map[string]float64 // the last reading of each metric
	storage map[string]float64
	outcome stream.Outcome
}

// parse returns a stream's runs as they end, and requires that each adds up to its #end.
func parse(t *testing.T, text string) (runs []*run) {
	t.Helper()
	reader := stream.NewReader(strings.NewReader(text))
	open := map[string]*run{}
	for reader.Scan() {
		switch record := reader.Record().(type) {
		case *stream.Run:
			open[record.ID] = &run{Run: record, calls: map[string]int64{}, engine: map[string]float64{}}
		case *stream.Transaction:
			open[record.Run].lines = append(open[record.Run].lines, *record)
		case *stream.Window:
			if record.Step == "" {
				open[record.Run].folded += record.Total()
			} else {
				open[record.Run].calls[record.Step] += record.Total()
			}
		case *stream.Sample:
			if record.Source == stream.SourceEngine {
				maps.Copy(open[record.Run].engine, record.Metrics)
			}
		case *stream.End:
			r := open[record.Run]
			if r.units() != record.Transactions {
				t.Errorf("run %s has %d transactions, but its end says %d", r.ID, r.units(), record.Transactions)
			}
			if r.outcome, runs = record.Outcome, append(runs, r); record.Details != nil {
				r.storage = record.Storage
			}
			delete(open, r.ID)
		}
	}
	if reader.Err() != nil || len(open) > 0 {
		t.Fatalf("the stream is cut off or malformed: %v", reader.Err())
	}
	return runs
}

func (r *run) units() int64 { return r.folded + int64(len(r.lines)) }

// describe returns each run's phase and the values of some labels.
func describe(runs []*run, labels ...string) string {
	var words []string
	for _, r := range runs {
		word := string(r.Phase)
		for _, label := range labels {
			word += "/" + r.Labels[label]
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}
