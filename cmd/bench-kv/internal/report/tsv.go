package report

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A layout says which of the optional columns the tables have. They follow
// keybench's, which so keep their places.
type layout struct{ rate, varied, storage bool }

func layoutOf(c *config.Config) layout {
	return layout{
		rate:    c.Rates != nil || c.Load.Objective != nil,
		varied:  slices.ContainsFunc(c.Backends, func(b config.Backend) bool { return b.Labels != nil }),
		storage: c.Persistent(),
	}
}

// A tsvReport has, in each row, its configuration, keybench's other cells, what
// the layout adds to the configuration, and our own cells.
type tsvReport struct {
	text  bytes.Buffer
	sheet *table.Sheet
	layout
}

func newTSVReport(layout layout, keybench, own []table.Column) *tsvReport {
	columns := slices.Concat(
		table.Texts("workload", "engine"),
		table.Numbers("threads"),
		table.Texts("sweep_param", "sweep_value"),
		keybench,
	)
	if layout.rate {
		columns = append(columns, table.Numbers("rate")...)
	}
	if layout.varied {
		columns = append(columns, table.Texts("options")...)
	}
	r := &tsvReport{layout: layout}
	r.sheet = table.NewTSV(&r.text, append(columns, own...))
	return r
}

func (r *tsvReport) add(c grid.Configuration, keybench, own []string) {
	value := c.Value
	if c.Param == "" {
		value = "1" // keybench writes this for a workload without a sweep.
	}
	cells := append([]string{c.Workload, c.Engine, strconv.Itoa(c.Threads), c.Param, value}, keybench...)
	if r.rate {
		cells = append(cells, c.RateText())
	}
	if r.varied {
		cells = append(cells, c.Varied)
	}
	r.sheet.Add(append(cells, own...)...)
}

// pointsTable has a row for each verb of each configuration that was completed.
func pointsTable(summaries []*summary, layout layout) []byte {
	var storage []string
	if layout.storage {
		storage = figure.Names(figure.From(figure.Storage))
		// Figures that were added later follow it, so that no column moves.
		storage = slices.Insert(storage, slices.Index(storage, figure.SustainedTPS), figure.DiskBytes)
	}
	keybench := slices.Concat(
		table.Texts("op"),
		table.Numbers("count", "p50_ns", "p99_ns", "p999_ns", "max_ns", "hit_rate", "wu_per_s", "ops_per_s"),
	)
	r := newTSVReport(layout, keybench, table.Numbers(storage...))
	for _, s := range summaries {
		if s.outcome() != stream.Complete {
			continue
		}
		r.addVerbs(s.Configuration, s, storage)
		if s.background != nil {
			beside := s.Configuration
			beside.Workload += ":background" // No reader may take these rows for the workload's own.
			r.addVerbs(beside, s.background, storage)
		}
	}
	return r.text.Bytes()
}

func (r *tsvReport) addVerbs(c grid.Configuration, s *summary, storage []string) {
	// keybench's tables have two decimals.
	median := func(name string) string {
		value, known := s.Median[name]
		decimals := 2
		if figure.Of(name).Unit == figure.Bytes {
			decimals = 0
		}
		return when(known, strconv.FormatFloat(value, 'f', decimals, 64))
	}
	var own []string
	for _, name := range storage {
		own = append(own, median(name))
	}
	for _, verb := range s.verbs() {
		cells := []string{verb.name, figure.Plain(math.Round(verb.Figures[figure.OK]))}
		for _, name := range latencies {
			cells = append(cells, figure.Plain(math.Round(verb.Figures[name]*1e6)))
		}
		cells = append(cells, median(figure.HitRate), median(figure.TPS), median(figure.OpsPerSec))
		r.add(c, cells, own)
	}
}

// A timeline has a row for each metric of each sample.
type timeline struct {
	lock sync.Mutex
	*tsvReport
}

func newTimeline(layout layout) *timeline {
	keybench := slices.Concat(table.Texts("phase"), table.Numbers("elapsed_s"), table.Texts("metric"), table.Numbers("value"))
	return &timeline{tsvReport: newTSVReport(layout, keybench, table.Numbers("repeat"))}
}

func (t *timeline) add(sample grid.Sample) {
	phase := string(sample.Phase)
	if sample.Phase == stream.PhaseLoad {
		phase = "seed" // This is keybench's word for it.
	}
	prefix := ""
	if sample.Source == stream.SourceHost { // It has metrics of the same names as the process.
		prefix = "host_"
	}
	elapsed := strconv.FormatFloat(sample.Elapsed.Seconds(), 'f', 3, 64)
	t.lock.Lock()
	defer t.lock.Unlock()
	for _, name := range slices.Sorted(maps.Keys(sample.Metrics)) {
		value := strconv.FormatFloat(sample.Metrics[name], 'f', -1, 64)
		t.tsvReport.add(sample.Configuration, []string{phase, elapsed, prefix + name, value}, []string{strconv.Itoa(sample.Repeat)})
	}
}
