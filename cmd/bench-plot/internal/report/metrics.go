package report

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The engine metrics whose last reading describes a whole run.
const (
	diskMetric          = "disk_bytes"
	amplificationMetric = "write_amplification"
)

// mostInstances bounds the series of one metric to the colours of the palette.
const mostInstances = 10

// A familiar metric is shown by default. Those with one title share a panel.
type familiar struct{ source, name, title, series string }

// familiarMetrics returns the few that most often explain a spike, of the
// hundred that an engine may offer. The server probe needs no such choice.
func familiarMetrics() []familiar {
	const engine, host, generator = stream.SourceEngine, stream.SourceHost, stream.SourceGenerator
	return []familiar{
		{engine, "wal_written_bytes_total", "writes", "write-ahead log"},
		{engine, "flush_written_bytes_total", "writes", "flushes"},
		{engine, "compaction_written_bytes_total", "writes", "compactions"},
		{engine, "value_log_written_bytes_total", "writes", "value log"},
		{engine, "compaction_debt_bytes", "compaction debt", ""},
		{engine, "block_cache_hits_total", "block cache lookups per second", "hits"},
		{engine, "block_cache_misses_total", "block cache lookups per second", "misses"},
		{engine, diskMetric, "size on disk", ""},
		{engine, amplificationMetric, "write amplification", ""},
		{host, "cpu_percent", "CPU, share of all cores", "busy"},
		{host, "iowait_percent", "CPU, share of all cores", "waiting for I/O"},
		{host, "steal_percent", "CPU, share of all cores", "stolen"},
		{host, "disk_written_bytes_total", "disk traffic", "written"},
		{host, "disk_read_bytes_total", "disk traffic", "read"},
		{generator, "cpu_percent", "CPU, share of one core", ""},
		{generator, "rss_bytes", "resident memory", ""},
	}
}

func familiarIndex(source, name string) int {
	return slices.IndexFunc(familiarMetrics(), func(f familiar) bool { return f.source == source && f.name == name })
}

// A MetricChoice is a list of shell patterns for a metric's name, or for
// SOURCE.NAME. An empty one chooses the default metrics.
type MetricChoice []string

func (c MetricChoice) shows(source, name string) bool {
	if len(c) == 0 {
		return source == stream.SourceServer || familiarIndex(source, name) >= 0
	}
	return slices.ContainsFunc(c, func(pattern string) bool {
		plain, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		qualified, _ := path.Match(pattern, source+"."+name)
		return plain || qualified
	})
}

// Needs reports whether a report has any use for a metric.
func (c MetricChoice) Needs(source, name string) bool {
	return c.shows(source, name) || source == stream.SourceEngine && (name == diskMetric || name == amplificationMetric)
}

// Finds reports whether any of the runs has a chosen metric.
func (c MetricChoice) Finds(runs []*result.Run) bool {
	return slices.ContainsFunc(runs, func(run *result.Run) bool {
		return slices.ContainsFunc(run.Metrics, func(m *result.Metric) bool { return c.shows(m.Source, m.Name) })
	})
}

func lastReading(name string) func(*measurement) float64 {
	return func(m *measurement) float64 {
		for _, metric := range m.Metrics {
			if metric.Source == stream.SourceEngine && metric.Name == name {
				return metric.Readings[len(metric.Readings)-1].Value
			}
		}
		return math.NaN()
	}
}

// A trace is one metric's curve, with the panel that it belongs in.
type trace struct {
	axis   chart.Axis
	order  int
	series chart.Series
}

// metricsChart puts the probes' readings under the throughput and the latency,
// so that a spike and its cause stand on one vertical line.
func (m *measurement) metricsChart(subject string) *chart.Chart {
	var panels []chart.Panel
	for _, traces := range partition(m.traces(), func(t trace) string { return t.axis.Label }) {
		panel := chart.Panel{Y: traces[0].axis, Short: true}
		for i, t := range busiest(traces) {
			t.series.Style = chart.Nth(i)
			panel.Series = append(panel.Series, t.series)
		}
		if len(traces) > mostInstances {
			panel.Y.Label += " (the highest " + count(mostInstances) + " of " + count(int64(len(traces))) + ")"
		}
		panels = append(panels, panel)
	}
	if panels == nil {
		return nil
	}
	reference := func(axis chart.Axis, figure func(*result.Figures) float64) chart.Panel {
		return chart.Panel{Y: axis, Short: true, Empty: noSuccess, Series: []chart.Series{{Style: chart.Charcoal.Solid(), Points: m.overTime(figure)}}}
	}
	shown := tail(m.Run)
	return m.timeChart("What the system was doing", subject, "", slices.Insert(panels, 0,
		reference(chart.Axis{Label: wordsFor(m.Run).perSecond()}, (*result.Figures).Throughput),
		reference(shown.axis(), shown.of))...)
}

// traces returns the curves worth a look, each from the warm-up to the end.
func (m *measurement) traces() []trace {
	var pieces []trace
	for _, run := range m.phases() {
		for _, metric := range run.Metrics {
			if !m.metrics.shows(metric.Source, metric.Name) {
				continue
			}
			piece := m.describe(metric)
			for _, reading := range metric.Curve() {
				piece.series.Points = append(piece.series.Points, chart.At(m.offset(run)+reading.Time, reading.Value))
			}
			pieces = append(pieces, piece)
		}
	}
	var traces []trace
	for _, same := range partition(pieces, func(t trace) string { return t.axis.Label + "\n" + t.series.Name }) {
		whole := same[0]
		for _, piece := range same[1:] {
			whole.series.Points = append(whole.series.Points, piece.series.Points...)
		}
		// Zero throughout says nothing, except of a lag or of what was asked for.
		telling := len(m.metrics) > 0 || slices.Contains(strings.Fields(whole.axis.Label), "lag")
		if len(whole.series.Points) > 0 && (telling || len(whole.series.Points) > 1 && anyAboveZero(whole.series.Points)) {
			traces = append(traces, whole)
		}
	}
	slices.SortStableFunc(traces, func(a, b trace) int { return a.order - b.order })
	return traces
}

// describe titles a metric, and reads its unit off the end of its name.
func (m *measurement) describe(metric *result.Metric) trace {
	t := trace{order: familiarIndex(metric.Source, metric.Name), series: chart.Series{Name: metric.Instance}}
	name, counter := strings.CutSuffix(metric.Name, result.CounterSuffix)
	title := name
	switch {
	case strings.HasSuffix(name, "_bytes") && counter:
		title, t.axis.Unit = strings.TrimSuffix(name, "_bytes"), chart.BytesPerSecond
	case strings.HasSuffix(name, "_bytes"):
		title, t.axis.Unit = strings.TrimSuffix(name, "_bytes")+" in bytes", chart.Bytes
	case strings.HasSuffix(name, "_seconds") && counter:
		title, t.axis.Unit = strings.TrimSuffix(name, "_seconds")+" time per second", chart.Duration
	case strings.HasSuffix(name, "_seconds"):
		title, t.axis.Unit = strings.TrimSuffix(name, "_seconds")+" in time", chart.Duration
	case strings.HasSuffix(name, "_percent"):
		title, t.axis.Unit = strings.TrimSuffix(name, "_percent"), chart.Percent
	case counter:
		title += " per second"
	}
	title = strings.TrimSpace(strings.NewReplacer(" wal ", " WAL ", " cpu ", " CPU ").Replace(" " + strings.ReplaceAll(title, "_", " ") + " "))
	if t.order >= 0 {
		known := familiarMetrics()[t.order]
		title, t.series.Name = known.title, join(" ", known.series, metric.Instance)
	}
	source := sentence(metric.Source)
	if metric.Source == stream.SourceGenerator {
		source = cmp.Or(m.Tool, source)
	}
	t.axis.Label = source + ": " + title
	return t
}

// busiest keeps, in their order, the traces that peak highest.
func busiest(traces []trace) []trace {
	return highest(traces, mostInstances, func(t trace) float64 {
		if _, peak := chart.Extremes(t.series.Points); peak >= 0 {
			return t.series.Points[peak].Y
		}
		return 0
	})
}
