package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// probes gathers the samples of one run into metrics.
type probes struct {
	keep        func(source, name string) bool // nil keeps nothing
	metrics     map[metricKey]*Metric          // nil for one that is not kept
	serverTimes []float64                      // of the server probe's samples
	producers   int
}

type metricKey struct{ source, fullName string }

// add takes a sample, and its time in the run.
func (p *probes) add(sample *stream.Sample, at float64) {
	if p.keep == nil {
		return
	}
	if sample.Source == stream.SourceServer && len(sample.Metrics) > 0 {
		p.serverTimes = append(p.serverTimes, at)
	}
	for fullName, value := range sample.Metrics {
		key := metricKey{source: sample.Source, fullName: fullName}
		metric, isKnown := p.metrics[key]
		if !isKnown {
			if name, instance, _ := strings.Cut(fullName, ":"); p.keep(sample.Source, name) {
				metric = &Metric{Source: sample.Source, Name: name, Instance: instance}
			}
			p.metrics[key] = metric
		}
		if metric != nil {
			metric.Readings = append(metric.Readings, Reading{Time: at, Value: value})
		}
	}
}

// finish returns the metrics in order. It leaves out those that several shards
// each take of their own machine, since a sample does not say whose it is.
func (p *probes) finish() (metrics []*Metric, anyLeftOut bool) {
	for _, metric := range p.metrics {
		if metric == nil {
			continue
		}
		if p.producers > 1 && (metric.Source == stream.SourceHost || metric.Source == stream.SourceGenerator) {
			anyLeftOut = true
			continue
		}
		if metric.IsPart() {
			metric.fillWithZeros(p.serverTimes)
		}
		slices.SortStableFunc(metric.Readings, func(x, y Reading) int { return cmp.Compare(x.Time, y.Time) })
		metrics = append(metrics, metric)
	}
	slices.SortFunc(metrics, func(x, y *Metric) int {
		return cmp.Or(cmp.Compare(x.Source, y.Source), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Instance, y.Instance))
	})
	return metrics, anyLeftOut
}

func shardMetricsWarning(run string) warning.Warning {
	return warning.Warning{
		Kind:    warning.NotInInput,
		Subject: "shard metrics",
		Text:    "the host and generator metrics of its shards are left out; plot one shard's log to see them",
		Run:     run,
	}
}
