// Package report writes what bench-run tells people: pgbench's summary and
// progress lines, with any extras, and the table of a sweep.
package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Measurement is one run and how it was set up.
type Measurement struct {
	*load.Result
	State      *client.RunState
	Clients    int // of this process
	Threads    int
	Connecting time.Duration // before the start
}

// Extras are what is added to pgbench's summary and progress lines.
type Extras struct {
	percentiles bool
	incidents   bool
	// masking hides the passwords in commands, which pgbench shows.
	masking bool
}

// AllExtras returns every one.
func AllExtras() Extras { return Extras{percentiles: true, incidents: true, masking: true} }

// Summary returns the report of a single run.
func Summary(o *options.Options, extras Extras, workload *client.Workload, dataset server.Dataset, m *Measurement) string {
	s := &summary{Measurement: m, options: o, extras: extras, workload: workload}
	s.writeSettings(dataset)
	if m.Total.Total() > 0 {
		s.writeTotals()
		s.writeScripts()
	}
	if extras.incidents {
		s.WriteString(Incidents(m))
	}
	return s.String()
}

type summary struct {
	strings.Builder
	*Measurement
	options  *options.Options
	extras   Extras
	workload *client.Workload
}

func (s *summary) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func milliseconds[T time.Duration | float64](nanoseconds T) float64 {
	return float64(nanoseconds) / 1e6
}

func percent(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

func (s *summary) writeSettings(dataset server.Dataset) {
	o := s.options
	if scripts := s.workload.Scripts; len(scripts) == 1 {
		s.line("transaction type: %s", scripts[0].Name)
	} else {
		s.line("transaction type: multiple scripts")
	}
	s.line("scaling factor: %d", dataset.Scale)
	if dataset.PartitionMethod != "" {
		s.line("partition method: %s\npartitions: %d", dataset.PartitionMethod, dataset.Partitions)
	}
	s.line("query mode: %s\nnumber of clients: %d\nnumber of threads: %d", o.Mode, s.Clients, s.Threads)
	if o.MaxTries != 0 {
		s.line("maximum number of tries: %d", o.MaxTries)
	}
	if o.Duration > 0 {
		s.line("duration: %.10g s", o.Duration.Seconds())
		s.line("number of transactions actually processed: %d", s.Total.OK())
	} else {
		s.line("number of transactions per client: %d", o.Transactions)
		s.line("number of transactions actually processed: %d/%d", s.Total.OK(), o.Transactions*s.Clients)
	}
}

func (s *summary) writeTotals() {
	o, total, totals := s.options, &s.Total, s.State.Totals()
	s.writeCounts("", total, s.State.TotalRetried())
	if o.LatencyLimit > 0 {
		s.line("number of transactions above the %.1f ms latency limit: %d/%d (%.3f%%)",
			milliseconds(o.LatencyLimit), totals.Late, total.OK(), percent(totals.Late, total.OK()))
	}
	if s.Rate > 0 || o.Progress > 0 || o.LatencyLimit > 0 || s.workload.Thinks() {
		s.writeLatency("", &total.Latency)
	} else {
		// Without those options pgbench times no transaction, and derives this.
		note := ""
		if total.Failed() > 0 {
			note = " (including failures)"
		}
		s.line("latency average = %.3f ms%s", milliseconds(s.Elapsed)*float64(s.Clients)/float64(total.Total()), note)
	}
	if s.Rate > 0 {
		s.line("rate limit schedule lag: avg %.3f (max %.3f) ms", milliseconds(total.Lag.Mean()), milliseconds(total.Lag.Max()))
	}
	if o.ConnectEachTime {
		s.line("average connection time = %.3f ms", milliseconds(totals.Connecting)/float64(max(total.OK()+total.Failed(), 1)))
		s.line("tps = %f (including reconnection times)", s.TPS())
	} else {
		s.line("initial connection time = %.3f ms", milliseconds(s.Connecting))
		s.line("tps = %f (without initial connection time)", s.TPS())
	}
	s.writePercentiles("", total)
	s.writeConnecting()
}

// writeCounts writes the lines on failures, retries and skips.
func (s *summary) writeCounts(prefix string, of *stats.Summary, retried int64) {
	o := s.options
	share := func(what string, count int64) {
		s.line("%snumber of %s: %d (%.3f%%)", prefix, what, count, percent(count, of.Total()))
	}
	share("failed transactions", of.Failed())
	if o.FailuresDetailed {
		share("serialization failures", of.Counts[stream.Serialization])
		share("deadlock failures", of.Counts[stream.Deadlock])
		if o.ContinueOnError {
			share("other failures", of.Counts[stream.Error])
		}
	}
	for _, status := range []stream.Status{stream.Connection, stream.Timeout} {
		if of.Counts[status] > 0 {
			share(status.String()+" failures", of.Counts[status])
		}
	}
	if o.MaxTries != 1 {
		share("transactions retried", retried)
		s.line("%stotal number of retries: %d", prefix, of.Retries)
	}
	if s.Rate > 0 && o.LatencyLimit > 0 {
		share("transactions skipped", of.Skipped())
	}
}

func (s *summary) writeLatency(prefix string, latency *stats.Histogram) {
	if latency.Count() > 0 {
		s.line("%slatency average = %.3f ms", prefix, milliseconds(latency.Mean()))
		s.line("%slatency stddev = %.3f ms", prefix, milliseconds(latency.Stddev()))
	}
}

func (s *summary) writeScripts() {
	if s.options.Suite != nil && len(s.workload.Scripts) > 1 {
		s.writeScriptRows()
		return
	}
	several, prefix := len(s.workload.Scripts) > 1, ""
	for i, script := range s.workload.Scripts {
		if several {
			prefix = " - "
			of := &s.Names[i]
			s.line("SQL script %d: %s", i+1, script.Name)
			s.line(" - weight: %d (targets %.1f%% of total)", script.Weight, percent(script.Weight, s.workload.TotalWeight()))
			s.line(" - %d transactions (%.1f%% of total)", of.Total(), percent(of.Total(), s.Total.Total()))
			if of.Total() > 0 {
				s.line(" - number of transactions actually processed: %d (tps = %f)", of.OK(), float64(of.OK())/s.Elapsed.Seconds())
				s.writeCounts(prefix, of, s.State.Retried[i].Load())
				s.writeLatency(prefix, &of.Latency)
				s.writePercentiles(prefix, of)
			}
		}
		if s.options.TimeCommands {
			s.writeCommands(prefix, script)
			s.writeCommandPercentiles(prefix, script)
		}
	}
}

func (s *summary) writeCommands(prefix string, script *client.Script) {
	retrying := s.options.MaxTries != 1
	if retrying {
		s.line("%sstatement latencies in milliseconds, failures and retries:", prefix)
	} else {
		s.line("%sstatement latencies in milliseconds and failures:", prefix)
	}
	for i := range script.Commands {
		step := &s.Steps[script.FirstStep+i]
		// A step counts every failed try; pgbench's column leaves out those that were retried.
		fmt.Fprintf(s, "   %11.3f  %10d ", milliseconds(step.Latency.Mean()), step.Failed()-step.Retries)
		if retrying {
			fmt.Fprintf(s, "%10d ", step.Retries)
		}
		s.line("%s", s.commandLabel(script, i))
	}
}

func (s *summary) commandLabel(script *client.Script, i int) string {
	if s.extras.masking {
		return redact.Label(&script.Commands[i])
	}
	return script.Commands[i].Label
}
