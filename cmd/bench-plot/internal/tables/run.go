package tables

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Errors says why the transactions of configurations failed, in all their runs.
// The names tell several configurations apart.
func Errors(names []string, configurations ...*study.Configuration) answer.Table {
	type reason struct {
		stream.Errors
		code          string
		configuration string
	}
	var reasons []reason
	for i, c := range configurations {
		var all stream.Details
		for _, run := range c.Runs {
			all.Add(&run.Details)
		}
		for _, code := range slices.Sorted(maps.Keys(all.Errors)) {
			reasons = append(reasons, reason{all.Errors[code], code, names[i]})
		}
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.Count, a.Count) })
	t := tabulate("Why transactions failed", reasons[:min(len(reasons), mostRows)],
		answer.TextColumn("SQLSTATE", func(r reason) string { return r.code }),
		answer.TextColumn("configuration", func(r reason) string { return r.configuration }),
		numberColumn("failed", figure.Count, func(r reason) float64 { return float64(r.Count) }),
		answer.TextColumn("example", func(r reason) string { return r.Example }))
	if len(reasons) > mostRows {
		t.Note = fmt.Sprintf("The %d most frequent of %d.", mostRows, len(reasons))
	}
	return t
}

// Statements gives what the server counted in a run.
func Statements(m *plotted.Measurement) answer.Table {
	type statement = stream.Statement
	perCall := func(title string, unit figure.Unit, total func(statement) float64) answer.Column[statement] {
		return numberColumn(title+" a call", unit, func(s statement) float64 { return total(s) / float64(s.Calls) })
	}
	return tabulate("Statements, as the server timed them", m.Details.Statements,
		answer.TextColumn("statement", func(s statement) string { return s.Query }),
		numberColumn("calls", figure.Count, func(s statement) float64 { return float64(s.Calls) }),
		numberColumn("time", figure.Milliseconds, func(s statement) float64 { return s.Millis }),
		perCall("time", figure.Milliseconds, func(s statement) float64 { return s.Millis }),
		perCall("rows", figure.Number, func(s statement) float64 { return float64(s.Rows) }),
		perCall("blocks", figure.Number, func(s statement) float64 { return float64(s.BlocksHit + s.BlocksRead) }),
		perCall("WAL", figure.Bytes, func(s statement) float64 { return float64(s.WALBytes) }))
}

// Events lists the incidents of a run and its warm-up.
func Events(m *plotted.Measurement) answer.Table {
	type incident = plotted.Incident
	all := m.Incidents()
	clock := answer.TextColumn("clock", func(i incident) string { return chart.Clock.Format(m.Epoch() + i.From) })
	clock.Fields[0].Title += " (UTC)"
	t := tabulate("Events", all[:min(len(all), mostRows)],
		answer.TextColumn("event", incident.String),
		numberColumn("at", figure.Seconds, func(i incident) float64 { return math.Round(i.From*100) / 100 }),
		occasionalColumn("lasted", figure.Milliseconds, func(i incident) float64 { return (i.To - i.From) * 1e3 }),
		clock)
	if len(all) > mostRows {
		t.Note = fmt.Sprintf("The first %d of %d.", mostRows, len(all))
	}
	return t
}

// A replica is the lag metrics of one standby or logical subscriber.
type replica []*digest.Metric

// lag returns the highest and the last reading of one of the metrics, or NaN.
func (r replica) lag(metricName string) (peak, last float64) {
	i := slices.IndexFunc(r, func(metric *digest.Metric) bool { return metric.Name == metricName })
	if i < 0 {
		return math.NaN(), math.NaN()
	}
	for _, reading := range r[i].Readings {
		peak = max(peak, reading.Value)
		last = reading.Value
	}
	return peak, last
}

// ReplicationLag says how far each standby and logical subscriber fell behind.
func ReplicationLag(m *plotted.Measurement) answer.Table {
	type lag struct {
		name                     string
		peakBytes, lastBytes     float64
		peakSeconds, lastSeconds float64
	}
	metrics := lists.Filter(m.Metrics, func(metric *digest.Metric) bool {
		return metric.Name == plotted.LagBytesMetric || metric.Name == plotted.LagSecondsMetric
	})
	var lags []lag
	for _, own := range result.Partition(metrics, func(metric *digest.Metric) string { return metric.Instance }) {
		l := lag{name: own[0].Instance}
		l.peakBytes, l.lastBytes = replica(own).lag(plotted.LagBytesMetric)
		l.peakSeconds, l.lastSeconds = replica(own).lag(plotted.LagSecondsMetric)
		lags = append(lags, l)
	}
	return tabulate("Replication lag", lags,
		answer.TextColumn("standby or slot", func(l lag) string { return l.name }),
		numberColumn("peak", figure.Bytes, func(l lag) float64 { return l.peakBytes }),
		numberColumn("last", figure.Bytes, func(l lag) float64 { return l.lastBytes }),
		numberColumn("peak delay", figure.Milliseconds, func(l lag) float64 { return l.peakSeconds * 1e3 }),
		numberColumn("last delay", figure.Milliseconds, func(l lag) float64 { return l.lastSeconds * 1e3 }))
}

// Trials lists those of a group's capacity searches, in the order that they were made.
func Trials(g plotted.Group) answer.Table {
	type trial struct {
		*result.Run
		search string
	}
	var trials []trial
	for i, name := range g.SearchNames() {
		for _, run := range g.Searches[i].Trials {
			if run.Trial() != nil {
				trials = append(trials, trial{run, name})
			}
		}
	}
	judged := g.JudgedLatency()
	return tabulate("Trials", trials,
		answer.TextColumn("trial", func(t trial) string { return study.Join(", ", t.search, "trial "+t.Labels[study.TrialLabel]) }),
		numberColumn("offered", figure.PerSecond, func(t trial) float64 { return study.Labels(t.Labels).Number(study.RateLabel) }),
		numberColumn("achieved", figure.PerSecond, func(t trial) float64 { return t.Total().Value(figure.TPS) }),
		numberColumn(judged.Title, judged.Unit, func(t trial) float64 { return t.Total().Value(judged.Name) }),
		answer.TextColumn("verdict", func(t trial) string { return plotted.TrialVerdict(t.Run) }),
		answer.TextColumn("findings", func(t trial) string { return t.Trial().Findings }))
}
