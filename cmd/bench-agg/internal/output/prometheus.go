package output

import (
	"bufio"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A prometheusWriter writes totals for node_exporter's textfile collector. A
// run's id is no label, so that each night continues one series.
type prometheusWriter struct {
	out      *bufio.Writer
	options  Options
	families []*dto.MetricFamily
}

// A gauge is a figure that has a metric of its own, named by Prometheus's conventions.
type gauge struct{ figure, name, help string }

func gauges() []gauge {
	return []gauge{
		{figure.Secs, "duration_seconds", "How long the run lasted."},
		{figure.TPS, "transactions_per_second", "Successful transactions per second."},
		{figure.OpsPerSec, "operations_per_second", "Statements or key operations per second."},
		{figure.Retries, "retries", "Tries after the first."},
		{figure.Hits, "hits", "Lookups that found their key."},
		{figure.Misses, "misses", "Lookups that did not find their key."},
		{figure.Min, "latency_min_seconds", "The lowest latency."},
		{figure.Max, "latency_max_seconds", "The highest latency."},
		{figure.LagMean, "lag_mean_seconds", "The mean wait to start."},
		{figure.LagMax, "lag_max_seconds", "The longest wait to start."},
	}
}

func (p *prometheusWriter) Window(*collect.Window) error { return nil }

func (p *prometheusWriter) Totals(results *Results) error {
	p.addCompleteness(results.Report)
	occurrences := map[string]int{}
	for _, total := range results.Report.Totals {
		for _, row := range total.Rows {
			labels := seriesLabels(row)
			series := labels.key()
			occurrences[series]++
			if occurrences[series] > 1 { // A series must not occur twice.
				labels = labels.with("occurrence", strconv.Itoa(occurrences[series]))
			}
			p.addRow(row, labels)
		}
	}
	for _, family := range p.families {
		if _, err := expfmt.MetricFamilyToText(p.out, family); err != nil {
			return err
		}
	}
	return nil
}

// addCompleteness has the runs' labels, or two jobs' files would hold the same series.
func (p *prometheusWriter) addCompleteness(report *collect.Report) {
	complete := 1.0
	if len(report.Incomplete) > 0 {
		complete = 0
	}
	listed := map[string]bool{}
	for _, total := range report.Totals {
		labels := seriesLabels(collect.Row{Subject: total.Subject})
		if !listed[labels.key()] {
			listed[labels.key()] = true
			p.addGauge("benchpipe_complete", "Whether the input was complete.", labels, complete)
		}
	}
}

func (p *prometheusWriter) addRow(row collect.Row, labels labelPairs) {
	prefix := "benchpipe_"
	if row.Key.Step != "" {
		prefix = "benchpipe_step_" // Steps stand apart, so that a sum over transactions leaves them out.
	}
	for _, outcome := range []string{figure.OK, figure.Failed, figure.Skipped} {
		if count, known := row.Figures[outcome]; known {
			p.addGauge(prefix+"transactions", "Transactions, by outcome.", labels.with("outcome", outcome), count)
		}
	}
	p.addGauge(prefix+"start_timestamp_seconds", "When the run began.", labels, seconds(row.StartMicros))
	for _, g := range gauges() {
		if value, known := inBaseUnit(row, g.figure); known {
			p.addGauge(prefix+g.name, g.help, labels, value)
		}
	}
	p.add(prefix+"latency_seconds", "Latency of successful transactions.", dto.MetricType_SUMMARY, &dto.Metric{Label: labels, Summary: p.latencySummary(row)})
	for _, entry := range figure.OfWholeRuns() {
		if value, known := inBaseUnit(row, entry.Name); known {
			p.addGauge(prefix+"figure", "Figures of a whole run, by name.", labels.with("figure", entry.Name), value)
		}
	}
	for _, entry := range figure.MetricsIn(row.Figures) {
		p.addGauge(prefix+"metric", "Means of the metrics that the scripts recorded, by name.", labels.with("metric", entry.Title), row.Figures[entry.Name])
	}
}

func (p *prometheusWriter) latencySummary(row collect.Row) *dto.Summary {
	count := row.Figures[figure.OK]
	sum := math.NaN() // Captured output may lack the mean.
	if row.Figures.Has(figure.Mean) || count == 0 {
		sum = rounded(row.Summary.Latency.Mean() * count / 1e9)
	}
	summary := &dto.Summary{SampleCount: new(uint64(count)), SampleSum: &sum}
	for _, percentile := range p.options.Percentiles {
		if value, known := inBaseUnit(row, percentile.Name); known {
			rank, _ := percentile.Percentile()
			summary.Quantile = append(summary.Quantile, &dto.Quantile{Quantile: new(rounded(rank / 100)), Value: &value})
		}
	}
	return summary
}

// inBaseUnit returns a figure, with a duration in seconds.
func inBaseUnit(row collect.Row, name string) (value float64, known bool) {
	value, known = row.Figures[name]
	if figure.Of(name).Unit == figure.Milliseconds {
		value /= 1e3
	}
	return rounded(value), known
}

// rounded drops the last bits, which a division leaves: 99.9/100 is not 0.999.
func rounded(value float64) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	return value
}

func (p *prometheusWriter) addGauge(name, help string, labels labelPairs, value float64) {
	p.add(name, help, dto.MetricType_GAUGE, &dto.Metric{Label: labels, Gauge: &dto.Gauge{Value: &value}})
}

func (p *prometheusWriter) add(name, help string, kind dto.MetricType, metric *dto.Metric) {
	i := slices.IndexFunc(p.families, func(family *dto.MetricFamily) bool { return family.GetName() == name })
	if i < 0 {
		i = len(p.families)
		p.families = append(p.families, &dto.MetricFamily{Name: &name, Help: &help, Type: &kind})
	}
	p.families[i].Metric = append(p.families[i].Metric, metric)
}

// labelPairs are the labels of one series.
type labelPairs []*dto.LabelPair

func (l labelPairs) with(name, value string) labelPairs {
	return append(slices.Clone(l), &dto.LabelPair{Name: &name, Value: new(strings.ToValidUTF8(value, "\ufffd"))})
}

// key is the same for the same series only.
func (l labelPairs) key() string {
	var key strings.Builder
	for _, pair := range l {
		key.WriteString(pair.GetName() + strconv.Quote(pair.GetValue()))
	}
	return key.String()
}

var notInLabelName = regexp.MustCompile(`[^a-z0-9_]`)

// seriesLabels returns a row's labels. A name that Prometheus would refuse, or
// that is taken, gets the prefix "label_".
func seriesLabels(row collect.Row) labelPairs {
	labels := labelPairs{}.with("phase", string(row.Subject.Phase))
	taken := []string{"phase", "outcome", "occurrence", "figure", "quantile", "le"}
	for part, value := range row.Key.All() {
		taken = append(taken, part)
		if value != "" {
			labels = labels.with(part, value)
		}
	}
	for _, original := range slices.Sorted(maps.Keys(row.Subject.Labels)) {
		name := notInLabelName.ReplaceAllString(strings.ToLower(original), "_")
		for name == "" || name[0] < 'a' || slices.Contains(taken, name) {
			name = "label_" + name
		}
		taken = append(taken, name)
		labels = labels.with(name, row.Subject.Labels[original])
	}
	return labels
}

// SeriesLabels returns a subject's phase and labels, under names that Prometheus takes.
func SeriesLabels(subject *collect.Subject) map[string]string {
	labels := map[string]string{}
	for _, pair := range seriesLabels(collect.Row{Subject: subject}) {
		labels[pair.GetName()] = pair.GetValue()
	}
	return labels
}
