package command

import (
	"slices"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// finish adds to a run, before it is closed, what may be wrong with it.
func (s *session) finish(run *load.Run, result *load.Result, at point, m *report.Measurement) {
	s.explainFailures(run, result, at, m.Round)
	if at.phase != stream.PhaseRun {
		return
	}
	if text := saturation(result, m, probe.CPUs()); text != "" {
		result.Saturated = true
		run.Warn(warning.Warning{Kind: warning.Saturated, Text: text})
	}
	if text := blur(&result.Header, s.meetings != nil); text != "" {
		run.Warn(warning.Warning{Kind: warning.ClockSkew, Text: text})
	}
	if starved := m.Round.Totals().Starved; starved > 0 {
		run.Warn(warning.New(warning.StarvedClients, "", "%d of %d clients never got an answer, so the figures are those of the others; "+
			"a pooler may have too few server connections, or a lock may hold them", starved, m.Clients))
	}
	contended := slices.ContainsFunc(s.setup.Workload.Scripts, func(script *client.Script) bool { return options.IsTPCB(script) && script.Weight > 0 })
	if contended && at.clients > s.dataset.Scale {
		run.Warn(warning.New(warning.Contention, "pgbench_branches", "%d clients outnumber the scale of %d, so they queue for the rows of pgbench_branches and the result measures "+
			"that contention; load a larger scale (bench-init -s %d) or use -N", at.clients, s.dataset.Scale, at.clients))
	}
	for i, text := range s.suite.warnings {
		run.Warn(warning.Warning{Kind: warning.SuiteAdvice, Subject: strconv.Itoa(i + 1), Text: text})
	}
	if s.dataset.Unindexed {
		run.Warn(warning.New(warning.MissingIndex, "pgbench_accounts",
			"pgbench_accounts has no index, so every transaction scans it; if its load was cut short, finish it with bench-init -I p"))
	}
	if outages := m.Round.Outages.List(); len(outages) > 0 && result.Outcome == stream.Complete {
		if last := outages[len(outages)-1]; last.End == 0 && last.Refused {
			result.Outcome = stream.Aborted
			run.Warn(warning.New(warning.ServerDown, "", "the server had not come back when the run ended"))
		}
	}
	if s.options.Check && result.Outcome != stream.Interrupted {
		s.check(run)
	}
}

// saturation returns a warning if replies had to wait for the generator: it
// used nearly all the processor time that its threads can, or one of them
// never ran out of work.
func saturation(result *load.Result, m *report.Measurement, cpus float64) string {
	const shortest, busyShare, idleShare = 500 * time.Millisecond, 0.9, 0.05
	used := result.CPU.Seconds() / result.Elapsed.Seconds() / min(float64(m.Threads), cpus)
	idle := m.Round.Totals().LeastIdle.Seconds() / result.Elapsed.Seconds()
	if result.Elapsed < shortest || used < busyShare && idle > idleShare {
		return ""
	}
	remedy := "run it on a host of its own, or on several with --shard"
	if m.Threads < m.Clients && float64(m.Threads) < cpus {
		remedy = "raise -j, or " + remedy
	}
	return "the load generator was saturated, so the figures show its limit and not only the server's; " + remedy
}

func (s *session) check(run *load.Run) {
	verdict, err := s.runChecks()
	if s.checkErr = err; err != nil {
		s.verdict = nil
		return
	}
	if s.verdict = &verdict; len(verdict.Violations) > 0 {
		run.Event(stream.EventCheckFailed, verdict.String(), 0)
	} else {
		s.passed++
	}
}
