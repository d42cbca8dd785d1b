package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// leastFidelity is the percentage below which a replay's figures are not those of the log's work.
const leastFidelity = 95

// Finish adds to the run how closely it kept to the log, and writes its report.
func (p *player) Finish(_ context.Context, run *load.Run, result *load.Result) experiment.Findings {
	result.Backlog = p.tally.backlog
	findings := experiment.Findings{Failures: p.recordFailures(result)}
	p.recordFigures(result)
	p.warn(run, result)
	if p.options.Load.Objective != nil {
		p.judgeTrial(run, result)
	}
	findings.Report = p.report(result)
	if p.err != nil {
		run.Event(stream.EventClientAborted, redact.Text(p.err), 0)
		findings.Err = cli.Errorf(cli.ExitIncomplete, "the replay was aborted, and its results are incomplete: %w", p.err)
	}
	if result.Outcome == stream.Complete && p.tally.fidelity() < leastFidelity && !p.search.anyFaithful {
		reason := fmt.Sprintf("only %s of the transactions ended as they did in the log; %s",
			formatFidelity(p.tally.fidelity()), likelyCause(result.Details.Errors, p.tally.lackingError))
		result.Details.Flaws = append(result.Details.Flaws, stream.Flaw{Kind: stream.FlawFidelity, Reason: reason})
		run.Event(stream.EventCheckFailed, reason, 0)
		findings.FailedAssertion = errors.New(reason)
	}
	return findings
}

// formatFidelity rounds down, so that neither 95% nor 100% is claimed unless it is reached.
func formatFidelity(percent float64) string { return fmt.Sprintf("%.1f%%", math.Floor(10*percent)/10) }

// recordFailures adds to a run why its transactions failed, and returns the
// same with the messages that the stream must not have.
func (p *player) recordFailures(result *load.Result) report.Failures {
	recorded := p.tally.failures.ByReason()
	result.Details.Errors = recorded
	result.ServerTimeouts = p.tally.failures.ServerTimeouts()
	failures := report.Failures{}
	secrets := []string{p.database.ForClients.Password}
	for reason, message := range p.tally.failures.Messages() {
		failures[reason] = report.Failure{Count: recorded[reason].Count, Example: recorded[reason].Example, Message: redact.Presentable(message, secrets)}
	}
	return failures
}

func (p *player) recordFigures(result *load.Result) {
	t := &p.tally
	unmatched, _ := t.unmatchedWrites()
	figures := map[string]float64{
		figure.LeftOutPercent:   p.header.LeftOutPercent(),
		figure.UnmatchedWrites:  float64(unmatched),
		figure.OrderWaitSeconds: t.orderWait.Round(time.Microsecond).Seconds(),
		figure.OrderReleases:    float64(t.releases),
	}
	if t.transactions > 0 {
		figures[figure.FidelityPercent] = t.fidelity()
	}
	result.Details.Replay = figures
	result.Details.Tables = p.tables
	for _, work := range t.work {
		result.Details.Work = append(result.Details.Work, *work)
	}
	slices.SortFunc(result.Details.Work, func(a, b stream.Work) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Command, b.Command))
	})
}

// warn adds the reasons to distrust the run's figures.
func (p *player) warn(run *load.Run, result *load.Result) {
	if leftOut := p.header.LeftOutStatements(); leftOut > 0 {
		run.Warn(warning.New(warning.NotInTrace, "", "the replay lacks %d of the log's %d statements (%.3g%%); capture.txt lists them",
			leftOut, leftOut+p.header.Statements, p.header.LeftOutPercent()))
	}
	if p.header.WholeSeconds && p.isPaced() {
		run.Warn(warning.New(warning.WholeSeconds, "", "the log's times are whole seconds, so each second's statements are spaced evenly; "+
			"bursts and pauses are not the application's, and latency may be higher or lower than with those; put %%m in log_line_prefix"))
	}
	if result.Saturated = p.isSaturated(result.Elapsed); result.Saturated {
		run.Warn(warning.New(warning.Saturated, "",
			"the load generator was saturated, so the figures show its limit and not only the server's; run it on a host of its own"))
	}
	if p.tally.lockedOut > 0 {
		run.Warn(warning.New(warning.LockedOut, "", "%d statements were cancelled, because they waited longer than --grace for locks "+
			"that the replay could not release; a session outside the replay may hold them", p.tally.lockedOut))
	}
	for _, count := range p.tally.mostUnmatched() {
		if count.isIdle() {
			run.Warn(warning.New(warning.IdleWrite, count.String(), "%s matched no row in %d of %d calls; "+
				"unless that was so in the log too, the figures are better than real writes would give, and %s", count, count.unmatched, count.calls, wrongMoment))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.tally.overridden)) {
		run.Warn(warning.New(warning.SettingOverridden, name, "the log sets %s; the replay undid that, so that the varied values hold", name))
	}
	if result.FellBehind() && p.options.Load.Objective == nil {
		run.Warn(warning.New(warning.MissedRate, "", "the replay fell behind speed %s: %d transactions had not started when it should have ended, "+
			"and the lag reached %s; latency includes that wait", p.database.Speed, result.Backlog, formatDuration(result.Total.Lag.Max())))
	}
}

// isSaturated reports whether the sessions had to wait for the generator, to
// take their answers or to read the trace.
func (p *player) isSaturated(elapsed time.Duration) bool {
	const shortestRun = 500 * time.Millisecond
	return elapsed >= shortestRun && (p.idle <= elapsed/20 || p.feeder.starved >= elapsed/10)
}

const wrongMoment = "the likely cause is a copy from the wrong moment"

// likelyCause says why a replay ended otherwise than its log, by the commonest reason.
func likelyCause(failures map[string]stream.Errors, lackingError int64) string {
	commonest := ""
	for _, reason := range slices.Sorted(maps.Keys(failures)) {
		if failures[reason].Count > failures[commonest].Count {
			commonest = reason
		}
	}
	if lackingError > failures[commonest].Count {
		return fmt.Sprintf("%d succeeded that had failed, so %s, or with other constraints", lackingError, wrongMoment)
	}
	return fmt.Sprintf("%d failed with %s, so %s", failures[commonest].Count, failures[commonest].Example, causeOf(commonest))
}

// causeOf returns what an SQLSTATE, or the status of a failure without one, suggests.
func causeOf(reason string) string {
	switch {
	case reason == pgerrcode.UniqueViolation:
		return wrongMoment + ": it already has rows that the log inserts. Take the copy before the log begins"
	case reason == pgerrcode.ForeignKeyViolation:
		return wrongMoment + ", whose rows or sequences are not those at the log's start. Keys that the server draws at random fail in the same way"
	case reason == pgerrcode.InsufficientPrivilege:
		return "the likely cause is a user who lacks the application's privileges"
	case reason == pgerrcode.ReadOnlySQLTransaction:
		return "the likely cause is a write in a trace or a database that is read-only"
	case pgerrcode.IsSyntaxErrororAccessRuleViolation(reason), reason == pgerrcode.InvalidSchemaName:
		return "the likely cause is another schema, search_path or server version than the log's, or a copy from the wrong moment"
	case reason == pgerrcode.InvalidSQLStatementName, reason == pgerrcode.InvalidCursorName:
		return "the likely cause is a log that began after its sessions had prepared their statements, or a pooler in transaction mode"
	case isMatterOfTiming(reason), reason == stream.Timeout.String():
		return "the likely cause is a server that is too slow for this speed or time limit"
	case reason == stream.Connection.String():
		return "the likely cause is a server or a network that ended the sessions"
	default:
		return wrongMoment
	}
}
