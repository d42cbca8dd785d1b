package report

import (
	"fmt"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestTableGivesMediansButHidesNoStall(t *testing.T) {
	var table Table
	for i, run := range []struct {
		count   int
		latency time.Duration
		outcome stream.Outcome
	}{{10, 3e6, stream.Complete}, {2, 5e9, stream.Complete}, {12, 2e6, stream.Complete}, {99, 1e6, stream.Interrupted}} {
		r := &load.Result{Outcome: run.outcome, Elapsed: time.Second}
		r.Header.Labels = map[string]string{"clients": "4", "repeat": fmt.Sprint(i + 1)}
		for range run.count {
			r.Total.Add(&stream.Transaction{Latency: run.latency})
		}
		table.Add(r, nil)
	}
	const want = `clients  rate   tps  tps_min  tps_max  runs  ok  failed  skipped  p50_ms  p90_ms  p99_ms  p99.9_ms    max_ms
      4     -  10.0      2.0     12.0     3  10       0        0   3.000   3.000   3.000     3.000  5000.000
      4     -  99.0     99.0     99.0     1  99       0        0   1.000   1.000   1.000     1.000     1.000  (interrupted)
each figure is the median of the complete runs, but max is the greatest
`
	if got := table.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
