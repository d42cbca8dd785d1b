// Package readings turns the samples of probes into one value for each window,
// for the columns of --metric.
package readings

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// activeSessions is split by what the sessions wait for. A part that a sample lacks is 0.
const activeSessions = "active_sessions"

// A Metric names what a column shows.
type Metric struct {
	text     string
	source   string // empty for whichever has the name
	name     string
	instance string // empty for all
}

var metricSyntax = regexp.MustCompile(`^(?:(\w+)\.)?(\w+)(?::(.+))?$`)

// ParseMetric reads [SOURCE.]NAME[:INSTANCE].
func ParseMetric(text string) (Metric, error) {
	parts := metricSyntax.FindStringSubmatch(text)
	if parts == nil {
		return Metric{}, errors.New("want the names of probe metrics, such as wal_bytes_total,active_sessions,host.cpu_percent")
	}
	return Metric{text: text, source: parts[1], name: parts[2], instance: parts[3]}, nil
}

// IsCounter reports whether a probe's metric only grows.
func IsCounter(name string) bool { return strings.HasSuffix(name, "_total") }

// Title names the column. That of a counter says that it shows a rate.
func (m Metric) Title() string {
	if !IsCounter(m.name) {
		return m.text
	}
	return strings.Replace(m.text, m.name, strings.TrimSuffix(m.name, "_total")+"_per_sec", 1)
}

// read returns the metric's value in a sample, and false if the sample has none.
func (m Metric) read(sample *stream.Sample) (value float64, found bool) {
	if m.source != "" && m.source != sample.Source {
		return 0, false
	}
	for fullName, reading := range sample.Metrics {
		name, instance, _ := strings.Cut(fullName, ":")
		switch {
		case name != m.name || m.instance != "" && instance != m.instance:
			continue
		case name == activeSessions || IsCounter(name) || !found:
			value += reading
		default: // Such as the lag of the standby that is furthest behind.
			value = max(value, reading)
		}
		found = true
	}
	return value, found || m.name == activeSessions && sample.Source == stream.SourceServer && len(sample.Metrics) > 0
}

// Producers counts the processes that write each run.
type Producers map[*input.Run]int

// SampleOf takes every entry, and returns its sample or nil. It leaves out what
// several shards each read of their own machine, since a sample does not say whose it is.
func (p Producers) SampleOf(entry *input.Entry) *stream.Sample {
	switch record := entry.Record.(type) {
	case *stream.Run:
		p[entry.Run]++
	case *stream.Sample:
		if p[entry.Run] <= 1 || record.Source == stream.SourceServer {
			return record
		}
	}
	return nil
}

// Columns are fed the input's entries, and asked about each window in turn.
type Columns struct {
	metrics   []Metric
	sources   []string // by metric: where it was found
	seen      map[string]bool
	producers Producers
	series    map[*collect.Subject][]series // by metric
}

// NewColumns returns a column for each metric.
func NewColumns(metrics []Metric) *Columns {
	return &Columns{
		metrics:   metrics,
		sources:   make([]string, len(metrics)),
		seen:      map[string]bool{},
		producers: Producers{},
		series:    map[*collect.Subject][]series{},
	}
}

// Titles returns those of the columns.
func (c *Columns) Titles() []string {
	var titles []string
	for _, metric := range c.metrics {
		titles = append(titles, metric.Title())
	}
	return titles
}

// Add takes an entry. It refuses a name that two probes have.
func (c *Columns) Add(subject *collect.Subject, entry *input.Entry) error {
	if subject == nil || len(c.metrics) == 0 {
		return nil
	}
	sample := c.producers.SampleOf(entry)
	if sample == nil {
		return nil
	}
	for fullName := range sample.Metrics {
		name, _, _ := strings.Cut(fullName, ":")
		c.seen[sample.Source+"."+name] = true
	}
	for i, metric := range c.metrics {
		value, found := metric.read(sample)
		if !found {
			continue
		}
		if known := c.sources[i]; known != "" && known != sample.Source {
			return fmt.Errorf("--metric %s is ambiguous: give %s.%[1]s or %[3]s.%[1]s", metric.text, known, sample.Source)
		}
		c.sources[i] = sample.Source
		if c.series[subject] == nil {
			c.series[subject] = make([]series, len(c.metrics))
		}
		c.series[subject][i].add(reading{run: entry.Run, micros: sample.TimeMicros, value: value}, IsCounter(metric.name))
	}
	return nil
}

// Take returns a window's values by their titles, without those that are not
// known. It forgets what came before the window's end.
func (c *Columns) Take(window *collect.Window) map[string]float64 {
	all := c.series[window.Subject]
	values := make(map[string]float64, len(all))
	from := window.Rows[0].StartMicros
	to := from + window.Rows[0].Duration.Microseconds()
	for i := range all {
		if value, isKnown := all[i].take(from, to); isKnown {
			values[c.metrics[i].Title()] = value
		}
	}
	return values
}

// Warnings name the metrics that the input did not have.
func (c *Columns) Warnings() []warning.Warning {
	present := "it has no readings, which --probe takes"
	if len(c.seen) > 0 {
		present = "it has " + strings.Join(slices.Sorted(maps.Keys(c.seen)), ", ")
	}
	var warnings []warning.Warning
	for i, metric := range c.metrics {
		if c.sources[i] == "" {
			warnings = append(warnings, warning.New(warning.OptionIgnored, "--metric "+metric.text, "--metric %s is not in the input; %s", metric.text, present))
		}
	}
	return warnings
}
