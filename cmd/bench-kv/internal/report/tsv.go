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

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A layout says which of the optional columns the tables have. They follow
// keybench's, which so keep their places.
type layout struct{ rate, varied, storage bool }

func layoutOf(c *config.Config) layout {
	return layout{
		rate: c.Rates != nil || c.Load.Objective != nil, storage: c.Persistent(),
		varied: slices.ContainsFunc(c.Backends, func(b config.Backend) bool { return b.Labels != nil }),
	}
}

// A table is a TSV report. Each row has its point, its first cells, what the
// layout adds to the point, and its last cells.
type table struct {
	text bytes.Buffer
	layout
}

var escaper = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`, `\`, `\\`)

func (t *table) header(first string, last ...string) {
	t.line("workload\tengine\tthreads\tsweep_param\tsweep_value\t"+first, "rate", "options", last)
}

func (t *table) row(p grid.Point, first string, last ...string) {
	value := p.Value
	if p.Param == "" {
		value = "1"
	}
	point := fmt.Sprintf("%s\t%s\t%d\t%s\t%s\t", escaper.Replace(p.Workload), p.Engine, p.Threads, escaper.Replace(p.Param), escaper.Replace(value))
	t.line(point+first, p.RateText(), escaper.Replace(p.Varied), last)
}

func (t *table) line(start, rate, varied string, last []string) {
	cells := []string{start}
	if t.rate {
		cells = append(cells, rate)
	}
	if t.varied {
		cells = append(cells, varied)
	}
	t.text.WriteString(strings.Join(append(cells, last...), "\t") + "\n")
}

// pointsTable has a row for each verb of each point that was completed.
func pointsTable(summaries []*summary, layout layout) []byte {
	t := table{layout: layout}
	var figures []string
	if layout.storage {
		figures = append(stats.StorageFigures(), grid.DiskBytes)
	}
	t.header("op\tcount\tp50_ns\tp99_ns\tp999_ns\tmax_ns\thit_rate\twu_per_s\tops_per_s", figures...)
	for _, s := range summaries {
		if s.outcome() != stream.Complete {
			continue
		}
		if t.verbRows(s.Point, s, figures); s.background != nil {
			point := s.Point
			point.Workload += ":background" // so that no reader takes these rows for the point's own
			t.verbRows(point, s.background, figures)
		}
	}
	return t.text.Bytes()
}

func (t *table) verbRows(point grid.Point, s *summary, figures []string) {
	cell := func(name string) string {
		value, known := s.Median[name]
		decimals := 2
		if strings.HasSuffix(name, "_bytes") {
			decimals = 0
		}
		return when(known, strconv.FormatFloat(value, 'f', decimals, 64))
	}
	last := make([]string, len(figures))
	for i, name := range figures {
		last[i] = cell(name)
	}
	for _, verb := range s.verbs() {
		t.row(point, fmt.Sprintf("%s\t%.0f\t%d\t%d\t%d\t%d\t%s\t%s\t%s", verb.name, math.Round(verb.Figures["ok"]),
			verb.duration("p50"), verb.duration("p99"), verb.duration("p99.9"), verb.duration("max"), cell(grid.HitRate), cell("tps"), cell("ops_per_sec")), last...)
	}
}

// A timeline has a row for each metric of each sample.
type timeline struct {
	lock sync.Mutex
	table
}

func newTimeline(layout layout) *timeline {
	t := &timeline{table: table{layout: layout}}
	t.header("phase\telapsed_s\tmetric\tvalue", "repeat")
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
		value := strconv.FormatFloat(sample.Metrics[name], 'f', -1, 64)
		t.row(sample.Point, fmt.Sprintf("%s\t%.3f\t%s\t%s", phase, sample.Elapsed.Seconds(), prefix+name, value), strconv.Itoa(sample.Repeat))
	}
}
