package mix

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// The kinds of flaws that a captured mix can have.
const (
	flawFailingScript = "captured_script_failed"
	flawIdleUpdates   = "captured_updates_unmatched"
)

// checkCaptured returns an error if a captured mix did not do what the logged
// transactions did, and notes the flaws in the run. Transactions that are drawn at
// random can miss the state that they depend on, and are then quick for no good reason.
func (l *scriptLoad) checkCaptured(run *load.Run, result *load.Result) error {
	chosen := l.work.options.Suite
	if chosen == nil || !chosen.Run.Captured {
		return nil
	}
	var reasons []string
	for _, flaw := range append(l.failingScripts(result), l.idleUpdates()...) {
		reasons = append(reasons, flaw.Reason)
		flaw.Reason += " (use --replay)"
		result.Details.Flaws = append(result.Details.Flaws, flaw)
	}
	advice := "Replay the log in its own order with --replay " + filepath.Clean(chosen.Path(""))
	if reasons == nil {
		l.warnOfFailures(run, result, advice)
		return nil
	}
	return errors.New("the mix does not do what the log's transactions did, so its figures mean little: " + strings.Join(reasons, "; ") + ". " + advice)
}

// fewestErrors is how many errors it takes to judge by their share.
const fewestErrors = 10

// warnOfFailures warns if more transactions ended in an error than a replay may have.
// Conflicts and timeouts do not count, since the load alone can cause them.
func (l *scriptLoad) warnOfFailures(run *load.Run, measured *load.Result, advice string) {
	var failed int64
	worst := 0
	for i := range measured.Names {
		failed += measured.PlainErrors(i)
		if measured.PlainErrors(i) > measured.PlainErrors(worst) {
			worst = i
		}
	}
	share := float64(failed) / float64(measured.Total.Total())
	if failed < fewestErrors || share <= result.ToleratedInReplay {
		return
	}
	name := l.setup.Workload.Names()[worst]
	run.Warn(warning.New(warning.MixFails, name, "%.1f%% of the mix's transactions ended in an error, most often in %s, "+
		"so its work is not the log's; drawn at random, they may lack the rows that they depend on. %s", 100*share, name, advice))
}

// failingScripts returns a flaw for each script that always failed, or nearly always.
func (l *scriptLoad) failingScripts(result *load.Result) []stream.Flaw {
	const (
		fewestFailures       = 3 // Fewer can be the bad luck of a rare script.
		mostErrorsPerSuccess = 3
	)
	var flaws []stream.Flaw
	for i, name := range l.setup.Workload.Names() {
		summary := &result.Names[i]
		// Beside a success, only plain errors count, since overload can cause the other failures.
		plainErrors := result.PlainErrors(i)
		var reason string
		switch {
		case summary.OK() == 0 && result.FailuresOtherThanTimeouts(i) >= fewestFailures:
			reason = fmt.Sprintf("script %s failed all %d times", name, summary.Failed())
		case plainErrors >= fewestErrors && plainErrors > mostErrorsPerSuccess*summary.OK():
			reason = fmt.Sprintf("script %s failed %d of %d times", name, summary.Failed(), summary.OK()+summary.Failed())
		default:
			continue
		}
		flaws = append(flaws, stream.Flaw{Kind: flawFailingScript, Subject: name, Reason: reason})
	}
	return flaws
}

// idleUpdates returns a flaw if most updates came from commands that hardly ever matched a row.
func (l *scriptLoad) idleUpdates() []stream.Flaw {
	const (
		fewestUpdates = 5
		hardlyEver    = 0.1
	)
	var all, idle int64
	var names []string
	for _, s := range l.setup.Workload.Scripts {
		idleBefore := idle
		for i := range s.Commands {
			if verb, _ := sqlscan.CutToken(s.Commands[i].Text); s.Commands[i].Kind != script.SQL || !sqlscan.Is(verb, "update") {
				continue
			}
			work := l.measurement.State.Work(s, i)
			all += work.Calls
			if matched := work.Calls - work.Empty; float64(matched) < hardlyEver*float64(work.Calls) {
				idle += work.Calls
			}
		}
		if idle > idleBefore {
			names = append(names, s.Label)
		}
	}
	if idle < fewestUpdates || 2*idle <= all {
		return nil
	}
	reason := fmt.Sprintf("%d of the %d updates came from commands that hardly ever matched a row, in %s", idle, all, strings.Join(names, ", "))
	return []stream.Flaw{{Kind: flawIdleUpdates, Reason: reason}}
}
