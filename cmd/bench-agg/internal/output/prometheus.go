package output

import (
	"bufio"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
)

// prometheus writes totals in the text format of node_exporter's textfile
// collector. A run's id is no label, so that each night continues one series.
type prometheus struct {
	out      *bufio.Writer
	options  Options
	families []*family
}

type family struct {
	name, kind, help string
	samples          []string
}

func (p *prometheus) Window(*analysis.Window) error { return nil }

func (p *prometheus) Report(report *analysis.Report) error {
	complete := 1.0
	if len(report.Incomplete) > 0 {
		complete = 0
	}
	// With the runs' labels, or two jobs' files would hold the same series.
	completeness, listed := p.gauge("benchpipe_complete", "Whether the input was complete."), map[string]bool{}
	for _, total := range report.Totals {
		labels := promLabels(analysis.Row{Subject: total.Subject})
		if series := strings.Join(labels, ","); !listed[series] {
			listed[series] = true
			completeness.add("", labels, complete)
		}
	}
	seen := map[string]int{}
	for _, total := range report.Totals {
		for _, row := range total.Rows {
			labels := promLabels(row)
			series := strings.Join(labels, ",")
			if seen[series]++; seen[series] > 1 { // a series must not occur twice
				labels = append(labels, promLabel("occurrence", strconv.Itoa(seen[series])))
			}
			p.row(row, labels)
		}
	}
	for _, f := range p.families {
		_, _ = fmt.Fprintf(p.out, "# HELP %s %s\n# TYPE %[1]s %[3]s\n%s", f.name, f.help, f.kind, strings.Join(f.samples, ""))
	}
	return nil
}

func (p *prometheus) row(row analysis.Row, labels []string) {
	prefix := "benchpipe_"
	if row.Key.Step != "" {
		prefix = "benchpipe_step_" // apart, so that a sum over transactions leaves them out
	}
	with := func(name, value string) []string { return append(slices.Clone(labels), promLabel(name, value)) }
	for _, c := range p.options.columnsNamed("ok", "failed", "skipped") {
		if count, known := c.of(row.Figures); known {
			p.gauge(prefix+"transactions", "Transactions, by outcome.").add("", with("outcome", string(c)), count)
		}
	}
	p.gauge(prefix+"start_timestamp_seconds", "When the run began.").add("", labels, seconds(row.StartMicros))
	for _, metric := range []struct {
		column     column
		name, help string
	}{
		{"secs", "duration_seconds", "How long the run lasted."},
		{"tps", "transactions_per_second", "Successful transactions per second."},
		{"ops_per_sec", "operations_per_second", "Statements or key operations per second."},
		{"retries", "retries", "Tries after the first."},
		{"hits", "hits", "Lookups that found their key."},
		{"misses", "misses", "Lookups that did not find their key."},
		{"min", "latency_min_seconds", "The lowest latency."},
		{"max", "latency_max_seconds", "The highest latency."},
		{"lag_mean", "lag_mean_seconds", "The mean wait to start."},
		{"lag_max", "lag_max_seconds", "The longest wait to start."},
	} {
		if value, known := inSeconds(metric.column, row); known {
			p.gauge(prefix+metric.name, metric.help).add("", labels, value)
		}
	}
	latency := p.family(prefix+"latency_seconds", "summary", "Latency of successful transactions.")
	for _, figure := range p.options.Percentiles {
		if value, known := inSeconds(column(figure.String()), row); known {
			percentile, _ := figure.Percentile()
			latency.add("", with("quantile", strconv.FormatFloat(percentile/100, 'g', 12, 64)), value)
		}
	}
	ok := row.Figures["ok"]
	if _, known := row.Figures["mean"]; known || ok == 0 {
		latency.add("_sum", labels, row.Summary.Latency.Mean()*ok/1e9)
	}
	latency.add("_count", labels, ok)
}

func inSeconds(c column, row analysis.Row) (float64, bool) {
	value, known := c.of(row.Figures)
	if c.isDuration() {
		value /= 1e3
	}
	return value, known
}

func (p *prometheus) gauge(name, help string) *family { return p.family(name, "gauge", help) }

func (p *prometheus) family(name, kind, help string) *family {
	i := slices.IndexFunc(p.families, func(f *family) bool { return f.name == name })
	if i < 0 {
		i, p.families = len(p.families), append(p.families, &family{name: name, kind: kind, help: help})
	}
	return p.families[i]
}

func (f *family) add(suffix string, labels []string, value float64) {
	series := f.name + suffix
	if len(labels) > 0 {
		series += "{" + strings.Join(labels, ",") + "}"
	}
	f.samples = append(f.samples, series+" "+strconv.FormatFloat(value, 'g', 15, 64)+"\n")
}

var (
	notInLabelName = regexp.MustCompile(`[^a-z0-9_]`)
	promEscaper    = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

func promLabel(name, value string) string {
	return name + `="` + promEscaper.Replace(strings.ToValidUTF8(value, "\ufffd")) + `"`
}

// promLabels returns a row's labels. A name that Prometheus would refuse, or that
// is taken, gets the prefix "label_".
func promLabels(row analysis.Row) []string {
	labels := []string{promLabel("phase", string(row.Subject.Phase))}
	taken := []string{"phase", "outcome", "occurrence", "quantile", "le"}
	for part, value := range row.Key.All() {
		if taken = append(taken, part); value != "" {
			labels = append(labels, promLabel(part, value))
		}
	}
	for _, original := range slices.Sorted(maps.Keys(row.Subject.Labels)) {
		name := notInLabelName.ReplaceAllString(strings.ToLower(original), "_")
		for name == "" || name[0] < 'a' || slices.Contains(taken, name) {
			name = "label_" + name
		}
		taken, labels = append(taken, name), append(labels, promLabel(name, row.Subject.Labels[original]))
	}
	return labels
}
