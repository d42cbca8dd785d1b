package timechart

import (
	"path"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A defaultMetric is shown without --metric. Those with one title share a panel.
type defaultMetric struct{ source, name, title, series string }

// defaultMetrics returns the few that most often explain a spike, of the
// hundred that an engine may offer. All of the server's are shown, these first.
func defaultMetrics() []defaultMetric {
	const server, engine, host, generator = stream.SourceServer, stream.SourceEngine, stream.SourceHost, stream.SourceGenerator
	return []defaultMetric{
		{server, digest.SessionsMetric, "active sessions, stacked by what they wait for", ""},
		{server, "wal_bytes_total", "WAL written", ""},
		{server, "checkpoint_buffers_total", "buffers written by checkpoints per second", ""},
		{server, plotted.LagBytesMetric, "replication lag in bytes", ""},
		{server, plotted.LagSecondsMetric, "replication lag in time", ""},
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
		{engine, figure.DiskBytes, "size on disk", ""},
		{host, "cpu_percent", "CPU, share of all cores", "busy"},
		{host, "iowait_percent", "CPU, share of all cores", "waiting for I/O"},
		{host, "steal_percent", "CPU, share of all cores", "stolen"},
		{host, "disk_written_bytes_total", "disk traffic", "written"},
		{host, "disk_read_bytes_total", "disk traffic", "read"},
		{generator, "cpu_percent", "CPU, share of one core", ""},
		{generator, "rss_bytes", "resident memory", ""},
	}
}

func defaultIndex(source, name string) int {
	return slices.IndexFunc(defaultMetrics(), func(f defaultMetric) bool { return f.source == source && f.name == name })
}

// A MetricChoice is a list of shell patterns for a metric's name, or for
// SOURCE.NAME. An empty one chooses the default metrics.
type MetricChoice []string

func (c MetricChoice) shows(source, name string) bool {
	if len(c) == 0 {
		// Checkpoints are marked as events.
		return source == stream.SourceServer && name != "checkpoints_total" || defaultIndex(source, name) >= 0
	}
	return slices.ContainsFunc(c, func(pattern string) bool {
		plain, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		qualified, _ := path.Match(pattern, source+"."+name)
		return plain || qualified
	})
}

// Needs reports whether a report has any use for a metric.
func (c MetricChoice) Needs(source, name string) bool {
	f, isFigure := figure.Lookup(name)
	return c.shows(source, name) || source == stream.SourceEngine && isFigure && f.Source == figure.Probe
}

// Finds reports whether any of the runs has a chosen metric.
func (c MetricChoice) Finds(runs []*digest.Digest) bool {
	return slices.ContainsFunc(runs, func(run *digest.Digest) bool {
		return slices.ContainsFunc(run.Metrics, func(m *digest.Metric) bool { return c.shows(m.Source, m.Name) })
	})
}
