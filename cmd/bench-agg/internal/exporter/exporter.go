// Package exporter serves what has been read so far to Prometheus.
//
// The reader and the scrapers share one lock, which a scrape holds only to copy
// the numbers. Encoding and sending them, however slowly, holds up nothing.
package exporter

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/readings"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// maxNames bounds the scripts of a configuration that get series of their own,
	// since a replay can have thousands. Further ones count under otherNames.
	maxNames   = 200
	otherNames = "(other)"
)

// An Exporter is fed the input's entries. It is a [prometheus.Collector].
type Exporter struct {
	producers readings.Producers

	lock           sync.Mutex
	byRun          map[*input.Run]*configuration
	configurations map[string]*configuration // by phase and labels
}

// A configuration holds the series that share a phase and labels. Its repeats
// continue them.
type configuration struct {
	labels  prometheus.Labels
	scripts map[string]*tally
	// samples has the latest metrics of each probe, while a run is open.
	samples map[string]map[string]float64
}

// New returns an Exporter that has read nothing.
func New() *Exporter {
	return &Exporter{
		producers:      readings.Producers{},
		byRun:          map[*input.Run]*configuration{},
		configurations: map[string]*configuration{},
	}
}

// Add counts an entry of a selected run.
func (e *Exporter) Add(entry *input.Entry) {
	e.lock.Lock()
	defer e.lock.Unlock()
	c := e.configurationOf(entry.Run)
	scale := entry.Run.Scale()
	for i := range entry.Transactions {
		c.script(entry.Transactions[i].Name).addTransaction(&entry.Transactions[i], scale)
	}
	if window, isWindow := entry.Record.(*stream.Window); isWindow && window.Step == "" {
		c.script(window.Name).addSummary(entry.Summary, scale)
	}
	if sample := e.producers.SampleOf(entry); sample != nil && len(sample.Metrics) > 0 {
		c.samples[sample.Source] = sample.Metrics
	}
	switch entry.Record.(type) {
	case *stream.Run, *stream.End:
		clear(c.samples) // A reading must not outlast its run.
	}
}

func (e *Exporter) configurationOf(run *input.Run) *configuration {
	if c := e.byRun[run]; c != nil {
		return c
	}
	subject := new(collect.Subject)
	subject.Phase = run.Phase
	subject.Labels = maps.Clone(run.Labels)
	delete(subject.Labels, result.RepeatLabel)
	delete(subject.Labels, result.TrialLabel)
	labels := output.SeriesLabels(subject)
	key := result.Describe(labels, input.Key{})
	if e.configurations[key] == nil {
		e.configurations[key] = &configuration{labels: labels, scripts: map[string]*tally{}, samples: map[string]map[string]float64{}}
	}
	e.byRun[run] = e.configurations[key]
	return e.byRun[run]
}

func (c *configuration) script(name string) *tally {
	if known := c.scripts[name]; known != nil {
		return known
	}
	name = strings.ToValidUTF8(name, "\ufffd")
	if len(c.scripts) >= maxNames {
		name = otherNames
	}
	if c.scripts[name] == nil {
		c.scripts[strings.Clone(name)] = new(tally)
	}
	return c.scripts[name]
}

// Describe describes nothing, since the input decides which metrics there are.
func (*Exporter) Describe(chan<- *prometheus.Desc) {}

// Collect sends the metrics as they stand.
func (e *Exporter) Collect(metrics chan<- prometheus.Metric) {
	for _, c := range e.snapshot() {
		for name, script := range c.scripts {
			c.sendScript(metrics, name, script)
		}
		for source, sample := range c.samples {
			c.sendSample(metrics, source, sample)
		}
	}
}

func (e *Exporter) snapshot() []configuration {
	e.lock.Lock()
	defer e.lock.Unlock()
	var copies []configuration
	for _, c := range e.configurations {
		scripts := make(map[string]*tally, len(c.scripts))
		for name, script := range c.scripts {
			scripts[name] = new(*script)
		}
		copies = append(copies, configuration{labels: c.labels, scripts: scripts, samples: maps.Clone(c.samples)})
	}
	return copies
}

func (c *configuration) describe(name, help string, ownLabels ...string) *prometheus.Desc {
	return prometheus.NewDesc("benchpipe_"+name, help, ownLabels, c.labels)
}

// send passes on a counter or a gauge, unless the library refuses its name.
func send(metrics chan<- prometheus.Metric, desc *prometheus.Desc, kind prometheus.ValueType, value float64, labelValues ...string) {
	if metric, err := prometheus.NewConstMetric(desc, kind, value, labelValues...); err == nil {
		metrics <- metric
	}
}

func (c *configuration) sendScript(metrics chan<- prometheus.Metric, name string, script *tally) {
	transactions := c.describe("transactions_total", "Transactions that have ended.", "name", "status")
	for status, count := range script.counts {
		send(metrics, transactions, prometheus.CounterValue, count, name, stream.Status(status).String())
	}
	counter := func(metric, help string, value float64) {
		send(metrics, c.describe(metric, help, "name"), prometheus.CounterValue, value, name)
	}
	counter("operations_total", "Statements or key operations of successful transactions.", script.operations)
	counter("retries_total", "Tries after the first.", script.retries)
	counter("lag_seconds_total", "Time that successful transactions waited to start.", script.lagSeconds)

	var count float64
	buckets := make(map[float64]uint64, len(bounds))
	for i, inBucket := range script.buckets {
		count += inBucket
		if i < len(bounds) {
			buckets[float64(bounds[i])/float64(time.Second)] = uint64(math.Round(count))
		}
	}
	latency := c.describe("transaction_latency_seconds", "Latency of successful transactions.", "name")
	if metric, err := prometheus.NewConstHistogram(latency, uint64(math.Round(count)), script.latencySeconds, buckets, name); err == nil {
		metrics <- metric
	}
}

var notInMetricName = regexp.MustCompile(`\W`)

func (c *configuration) sendSample(metrics chan<- prometheus.Metric, source string, sample map[string]float64) {
	for _, fullName := range slices.Sorted(maps.Keys(sample)) {
		name, instance, hasInstance := strings.Cut(fullName, ":")
		kind := prometheus.GaugeValue
		if readings.IsCounter(name) {
			kind = prometheus.CounterValue
		}
		name = notInMetricName.ReplaceAllString(source+"_"+name, "_")
		const help = "The latest reading of a probe."
		if hasInstance {
			send(metrics, c.describe(name, help, "name"), kind, sample[fullName], instance)
		} else {
			send(metrics, c.describe(name, help), kind, sample[fullName])
		}
	}
}
