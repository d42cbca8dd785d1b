package report

import (
	"math"
	"path"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The engine metrics whose last reading describes a whole run.
const (
	diskMetric          = "disk_bytes"
	amplificationMetric = "write_amplification"
)

// The server metrics that have an instance for each standby and logical slot.
const (
	lagBytesMetric   = "replication_lag_bytes"
	lagSecondsMetric = "replication_lag_seconds"
)

// A familiar metric is shown by default. Those with one title share a panel.
type familiar struct{ source, name, title, series string }

// familiarMetrics returns the few that most often explain a spike, of the
// hundred that an engine may offer. All of the server's are shown, these first.
func familiarMetrics() []familiar {
	const server, engine, host, generator = stream.SourceServer, stream.SourceEngine, stream.SourceHost, stream.SourceGenerator
	return []familiar{
		{server, result.SessionsMetric, "active sessions, stacked by what they wait for", ""},
		{server, "wal_bytes_total", "WAL written", ""},
		{server, "checkpoint_buffers_total", "buffers written by checkpoints per second", ""},
		{server, lagBytesMetric, "replication lag in bytes", ""},
		{server, lagSecondsMetric, "replication lag in time", ""},
		{server, "commits_total", "transactions per second", "commits"},
		{server, "rollbacks_total", "transactions per second", "rollbacks"},
		{server, "buffer_hits_total", "buffer hits per second", ""},
		{server, "buffer_reads_total", "buffer reads per second", ""},
		{engine, "wal_written_bytes_total", "writes", "write-ahead log"},
		{engine, "flush_written_bytes_total", "writes", "flushes"},
		{engine, "compaction_written_bytes_total", "writes", "compactions"},
		{engine, "value_log_written_bytes_total", "writes", "value log"},
		{engine, "compaction_debt_bytes", "compaction debt", ""},
		{engine, "block_cache_hits_total", "block cache lookups per second", "hits"},
		{engine, "block_cache_misses_total", "block cache lookups per second", "misses"},
		{engine, diskMetric, "size on disk", ""},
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
		// Checkpoints are marked as events.
		return source == stream.SourceServer && name != "checkpoints_total" || familiarIndex(source, name) >= 0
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
