package plotted

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// The server metrics that have an instance for each standby and logical slot.
const (
	LagBytesMetric   = "replication_lag_bytes"
	LagSecondsMetric = "replication_lag_seconds"
)

// RowMethod says how one row stands for several repeats.
const RowMethod = "median of the complete repeats, but max is the greatest"

// Figure returns an entry of the catalogue, titled in the run's own words and to
// head an axis.
func (m *Measurement) Figure(name string) figure.Figure {
	f := figure.Of(name)
	switch name {
	case figure.TPS:
		f.Title = m.Words().Rate
		f.Meaning = m.Words().PerSecond()
	case figure.PerMinute:
		f.Title = answer.TitleOf(name, m.Result())
		f.Meaning = study.Capitalize(f.Title)
	}
	return f
}

// Throughput returns the run's successes per second.
func (m *Measurement) Throughput() figure.Figure { return m.Figure(figure.TPS) }

// PercentilesOrMean returns the percentiles that the run has, in rising order, or
// else its mean. A run without any success gets the usual ones, to be shown as missing.
func (m *Measurement) PercentilesOrMean() []figure.Figure {
	switch {
	case len(m.Percentiles) > 0:
		return figure.Named(m.Percentiles...)
	case m.Total()[figure.OK] > 0:
		return figure.Named(figure.Mean)
	default:
		return figure.Named(figure.P50, figure.P99)
	}
}

// Latencies returns PercentilesOrMean and the maximum, which captured output may lack.
func (m *Measurement) Latencies() []figure.Figure {
	if _, hasMax := m.Total()[figure.Max]; !hasMax && m.Total()[figure.OK] > 0 {
		return m.PercentilesOrMean()
	}
	return append(m.PercentilesOrMean(), figure.Of(figure.Max))
}

// TailLatency returns the one figure that stands for latency: p99 if the run has it.
func (m *Measurement) TailLatency() figure.Figure {
	all := m.PercentilesOrMean()
	if p99 := figure.Of(figure.P99); slices.Contains(all, p99) {
		return p99
	}
	return all[len(all)-1]
}

// FurtherFigures returns the catalogue's figures that have no set place in the
// charts and tables, such as a suite's own. Each gets a panel and a column, so
// that a new entry is shown without any code here.
func (m *Measurement) FurtherFigures() []figure.Figure {
	placed := figure.Named(
		figure.OK, figure.Failed, figure.Skipped, figure.Retries, figure.TPS, figure.OpsPerSec,
		figure.Min, figure.Mean, figure.Stddev, figure.Max, figure.LagMean, figure.LagMax,
	)
	placed = slices.Concat(placed, StorageFigures(), figure.From(figure.Run))
	var further []figure.Figure
	for _, f := range figure.All() {
		if !slices.Contains(placed, f) {
			further = append(further, m.Figure(f.Name))
		}
	}
	return append(further, figure.MetricsIn(m.Total())...)
}

// StorageFigures returns those that describe a key-value store.
func StorageFigures() []figure.Figure {
	return append(figure.From(figure.Probe), figure.From(figure.Storage)...)
}

// IsOnDisk reports whether a configuration's engine is known to keep its data on disk.
func IsOnDisk(c *study.Configuration) bool {
	return c.Summary.Median[figure.DiskBytes] > 0 || c.Summary.Median[figure.WriteAmp] > 0
}

// ShareOf returns the figure that the digest adds for failures or for skips:
// their percentage of all transactions.
func ShareOf(count string) figure.Figure {
	names := map[string]string{figure.Failed: digest.FailedShare, figure.Skipped: digest.SkippedShare}
	title := figure.Of(count).Title
	return figure.Figure{Name: names[count], Title: "% " + title, Meaning: study.Capitalize(title), Unit: figure.Percent, Better: figure.Lower}
}

// Value returns a figure, which may be a ShareOf, or NaN if it is not known.
func Value(figures result.Figures, f figure.Figure) float64 {
	if value, known := figures[f.Name]; known {
		return value
	}
	return math.NaN()
}

// A Limit is a condition of a capacity search that bounds a latency from above.
type Limit struct {
	Latency figure.Figure
	Bound   time.Duration
}

// Objective returns the conditions of the group's capacity search, or "".
func (g Group) Objective() string { return g.Model().Settings[collect.ObjectiveSetting] }

// Limits returns those that the objective sets on any of the latencies.
func (g Group) Limits(latencies []figure.Figure) []Limit {
	var limits []Limit
	conditions := strings.ToLower(strings.ReplaceAll(g.Objective(), " ", ""))
	for condition := range strings.SplitSeq(conditions, ",") {
		name, boundText, _ := strings.Cut(condition, "<")
		bound, err := time.ParseDuration(strings.TrimPrefix(boundText, "="))
		if latency, known := figure.Lookup(name); known && err == nil {
			limits = append(limits, Limit{latency, bound})
		}
	}
	return lists.Filter(limits, func(l Limit) bool { return slices.Contains(latencies, l.Latency) })
}

// JudgedLatency returns the latency that a search bounds, or else the tail latency.
func (g Group) JudgedLatency() figure.Figure {
	candidates := append(g.First().PercentilesOrMean(), figure.Named(figure.Mean, figure.Max)...)
	if limits := g.Limits(candidates); limits != nil {
		return limits[0].Latency
	}
	return g.First().TailLatency()
}
