package mix

import (
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// diagnose adds to a measurement the reasons to distrust its figures.
func (l *scriptLoad) diagnose(run *load.Run) {
	m := l.measurement
	if cpus := probe.CPUs(); isSaturated(m, min(l.work.options.Threads, l.work.options.Background.MostClients()), cpus) {
		m.Saturated = true
		remedy := "run it on a host of its own, or on several with --shard"
		if m.Threads < m.Clients && float64(m.Threads) < cpus {
			remedy = "raise -j, or " + remedy
		}
		run.Warn(warning.New(warning.Saturated, "",
			"the load generator was saturated, so the figures show its limit and not only the server's; %s", remedy))
	}
	if starved := m.State.Totals().Starved; starved > 0 {
		run.Warn(warning.New(warning.StarvedClients, "",
			"%d of %d clients never got an answer, so the figures are those of the others; "+
				"a pooler may have too few server connections, or a lock may hold them", starved, m.Clients))
	}
	updatesBranches := slices.ContainsFunc(l.setup.Workload.Scripts, func(script *client.Script) bool {
		return options.IsTPCB(script) && script.Weight > 0
	})
	if clients := l.demand.Clients; updatesBranches && clients > l.tables.Scale {
		run.Warn(warning.New(warning.Contention, "pgbench_branches",
			"%d clients outnumber the scale of %d, so they queue for the rows of pgbench_branches and the result measures "+
				"that contention; load a larger scale (bench-init -s %d) or use -N", clients, l.tables.Scale, clients))
	}
	for _, w := range l.warnings {
		run.Warn(w)
	}
	if m.Outcome == stream.Complete && endedInOutage(m.State) {
		m.Outcome = stream.Aborted
		run.Warn(warning.New(warning.ServerDown, "", "the server had not come back when the run ended"))
	}
}

// isSaturated reports whether replies had to wait for the generator: it used
// nearly all the processor time that its threads can, or one of them never ran
// out of work. The time is the whole process's, so the background's threads count too.
func isSaturated(m *report.Measurement, backgroundThreads int, cpus float64) bool {
	const (
		shortestRun = 500 * time.Millisecond
		busyShare   = 0.9
		idleShare   = 0.05
	)
	if m.Elapsed < shortestRun {
		return false
	}
	used := m.CPU.Seconds() / m.Elapsed.Seconds() / min(float64(m.Threads+backgroundThreads), cpus)
	idle := m.State.Totals().LeastIdle.Seconds() / m.Elapsed.Seconds()
	return used >= busyShare || idle <= idleShare
}

// endedInOutage reports whether the server was still refusing connections at the end.
func endedInOutage(state *client.RunState) bool {
	outages := state.Outages.List()
	if len(outages) == 0 {
		return false
	}
	last := outages[len(outages)-1]
	return last.End == 0 && last.Refused
}
