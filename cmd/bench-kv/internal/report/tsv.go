package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A table is a TSV report. Each row starts with its point and, if the grid has
// rates, ends with the rate, which leaves the other columns in their places.
type table struct {
	text     bytes.Buffer
	withRate bool
}

var escaper = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`, `\`, `\\`)

func (t *table) header(columns ...string) {
	t.line("workload\tengine\tthreads\tsweep_param\tsweep_value", strings.Join(columns, "\t"), "rate")
}

func (t *table) row(p grid.Point, format string, values ...any) {
	value := p.Value
	if p.Param == "" {
		value = "1"
	}
	point := fmt.Sprintf("%s\t%s\t%d\t%s\t%s", escaper.Replace(p.Workload), p.Engine, p.Threads, escaper.Replace(p.Param), escaper.Replace(value))
	t.line(point, fmt.Sprintf(format, values...), p.RateText())
}

func (t *table) line(point, fields, rate string) {
	if t.text.WriteString(point + "\t" + fields); t.withRate {
		t.text.WriteString("\t" + rate)
	}
	t.text.WriteByte('\n')
}

// pointsTable has a row for each verb of each point that was completed.
func pointsTable(summaries []*summary, withRate bool) []byte {
	t := table{withRate: withRate}
	t.header("op", "count", "p50_ns", "p99_ns", "p999_ns", "max_ns", "hit_rate", "wu_per_s", "ops_per_s")
	for _, s := range summaries {
		if s.outcome() != stream.Complete {
			continue
		}
		hitRate := ""
		if percent, known := s.Median[grid.HitRate]; known {
			hitRate = strconv.FormatFloat(percent, 'f', 2, 64)
		}
		for _, verb := range s.verbs() {
			t.row(s.Point, "%s\t%.0f\t%d\t%d\t%d\t%d\t%s\t%.2f\t%.2f", verb.name, math.Round(verb.Figures["ok"]),
				verb.duration("p50"), verb.duration("p99"), verb.duration("p99.9"), verb.duration("max"), hitRate, s.Median["tps"], s.Median["ops_per_sec"])
		}
	}
	return t.text.Bytes()
}

// A timeline has a row for each metric of each sample.
type timeline struct {
	lock sync.Mutex
	table
}

func newTimeline(withRate bool) *timeline {
	t := &timeline{table: table{withRate: withRate}}
	t.header("phase", "elapsed_s", "metric", "value")
	return t
}

func (t *timeline) add(sample grid.Sample) {
	phase := cmp.Or(map[stream.Phase]stream.Phase{stream.PhaseLoad: "seed"}[sample.Phase], sample.Phase)
	prefix := ""
	if sample.Source == stream.SourceHost { // it has metrics of the same names as the process
		prefix = "host_"
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	for _, name := range slices.Sorted(maps.Keys(sample.Metrics)) {
		t.row(sample.Point, "%s\t%.3f\t%s\t%s", phase, sample.Elapsed.Seconds(), prefix+name, strconv.FormatFloat(sample.Metrics[name], 'f', -1, 64))
	}
}
