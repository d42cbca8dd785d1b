package client

import (
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// runMetric notes a number, which counts only if this try succeeds.
func (c *Client) runMetric(command *script.Command) error {
	metric, value, err := command.Measure(c.variables)
	if err == nil {
		c.metricsOfTry[metric].Add(value)
	}
	return err
}

// mergeMetrics adds metrics to others with the same numbers.
func mergeMetrics(sums, more []stream.Metric) {
	for i := range more {
		sums[i].Merge(more[i])
	}
}

// addMetrics takes in what a thread has counted.
func (r *RunState) addMetrics(counted []stream.Metric) {
	r.lock.Lock()
	defer r.lock.Unlock()
	mergeMetrics(r.metrics, counted)
}

// Metrics returns those of a run that has ended, in the order of the workload's names.
func (r *RunState) Metrics() []stream.Metric { return r.metrics }
