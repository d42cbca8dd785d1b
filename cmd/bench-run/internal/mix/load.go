package mix

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/internal/scripthash"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A scriptLoad is the [experiment.Load] of a mix.
type scriptLoad struct {
	*clients
	demand      experiment.Demand
	measurement *report.Measurement // lacks its Result until Finish
}

// Spec describes the run.
func (l *scriptLoad) Spec() load.Spec {
	m := l.measurement
	spec := load.Spec{
		Names:     l.setup.Workload.Names(),
		Steps:     l.setup.TimedSteps(),
		PerMinute: l.work.perMinute(),
		QuerySet:  l.work.querySet(),
		Workers:   m.Threads,
		Rate:      l.demand.Rate * float64(m.Clients) / float64(l.demand.Clients),
		Settings:  l.settings(),
	}
	spec.Transactions = m.State.Transactions * int64(m.Clients)
	spec.NeverRests = !l.setup.Workload.Thinks()
	if o := l.work.options; o.Progress > 0 {
		progress := &report.Progress{
			Env:     l.work.env,
			Options: o,
			Extras:  l.work.persona.Extras,
			State:   m.State,
			Paced:   l.demand.Rate > 0,
			Heading: "progress",
		}
		if l.demand.Phase == stream.PhaseWarmup {
			progress.Heading = "warm-up"
		}
		if l.demand.Title != "" {
			progress.Heading += " (" + l.demand.Title + ")"
		}
		spec.OnSecond = progress.OnSecond
	}
	return spec
}

// Drive runs the clients of one thread.
func (l *scriptLoad) Drive(worker *load.Worker) error {
	m := l.measurement
	group := l.pool.group(m.Clients, m.Threads, worker.Index)
	return l.pool.threads[worker.Index].Run(m.State, worker, l.setup.Driver, group)
}

// Finish adds to the run what may be wrong with it, and writes its report.
func (l *scriptLoad) Finish(ctx context.Context, run *load.Run, result *load.Result) experiment.Findings {
	o := l.work.options
	m := l.measurement
	m.Result = result
	l.recordWork(result)
	for i, metric := range m.State.Metrics() {
		result.Details.AddMetric(l.setup.Workload.MetricNames[i], metric)
	}
	findings := experiment.Findings{Failures: l.recordFailures(run)}
	if assertions, anyFailed := findings.Failures[client.AssertReason]; anyFailed {
		findings.FailedAssertion = errors.New(assertions.Message)
	}
	if l.demand.Phase != stream.PhaseRun {
		findings.Report = report.Incidents(m)
		return findings
	}

	l.diagnose(run)
	if o.InPasses {
		l.warnOfFailingQueries(run)
	}
	l.recordOverrides(ctx, run, result)
	if err := l.checkCaptured(run, result); err != nil && findings.FailedAssertion == nil {
		findings.FailedAssertion = err
	}
	abortedThread := m.State.Totals().AbortedThread
	exitsOnAbort := o.ExitOnAbort && abortedThread >= 0
	if exitsOnAbort {
		findings.Err = cli.Errorf(cli.ExitIncomplete, "Run was aborted due to an error in thread %d", abortedThread)
	}
	if l.check != nil && result.Outcome != stream.Interrupted {
		if verdict, err := l.check(ctx); err != nil {
			findings.Err = &cli.Error{Status: cli.ExitIncomplete, Err: err}
		} else {
			findings.Check = &verdict
			if len(verdict.Violations) > 0 {
				run.Event(stream.EventCheckFailed, verdict.Recordable(), 0)
			}
		}
	}

	switch {
	case o.Sweeping():
		findings.Report = l.perMinuteLine() + report.Incidents(m)
	case o.InPasses:
		findings.Report = report.Queries(m) + report.Metrics(m)
	case !exitsOnAbort: // pgbench then prints no summary.
		findings.Report = report.Summary(o, l.work.persona.Extras, l.setup.Workload, l.tables, m) + l.perMinuteLine() + report.Metrics(m)
	}
	return findings
}

// settings returns what shapes a run of scripts, for its #run line. An option
// that is off is left out.
func (l *scriptLoad) settings() map[string]string {
	o := l.work.options
	workload := l.setup.Workload
	settings := map[string]string{
		"scale":     fmt.Sprint(l.tables.Scale),
		"protocol":  l.setup.Mode.String(),
		"threads":   fmt.Sprint(l.measurement.Threads),
		"max_tries": fmt.Sprint(o.MaxTries),
		"io":        l.setup.Driver.Name(),
	}
	switches := map[string]bool{
		"connect_each_time": o.ConnectEachTime,
		"each":              o.InPasses,
		"reconnect":         o.Reconnect,
		"continue_on_error": o.ContinueOnError,
		"no_vacuum":         o.NoVacuum,
	}
	for name, on := range switches {
		if on {
			settings[name] = "true"
		}
	}
	if o.LatencyLimit > 0 {
		settings["latency_limit"] = o.LatencyLimit.String()
	}
	if o.Timeout > 0 {
		settings["timeout"] = o.Timeout.String()
	}
	if l.tables.PartitionMethod != "" {
		settings["partition_method"] = l.tables.PartitionMethod
	}
	if l.tables.Partitions > 0 {
		settings["partitions"] = fmt.Sprint(l.tables.Partitions)
	}
	if o.Suite != nil {
		settings["suite"] = o.Suite.Name
		settings["suite_mix"] = o.Suite.Mix.Name
		settings["suite_hash"] = o.Suite.Hash
	}

	var weighted []string
	for _, script := range workload.Scripts {
		weighted = append(weighted, fmt.Sprint(script.Label, "@", script.Weight))
		scripthash.Record(settings, script.Label, script.Source)
	}
	settings["scripts"] = strings.Join(weighted, " ")
	if script := workload.SessionInit; script != nil {
		settings["session_init"] = script.Name
		scripthash.Record(settings, script.Name, script.Source)
	}
	for name, hash := range l.work.fileHashes {
		settings["data_hash."+name] = hash
	}
	for _, variable := range l.database.Variables {
		settings["define."+variable.Name] = cli.HideSecret(variable.Name, variable.Value)
	}
	return settings
}
