package mix

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The kinds of flaws that a captured mix can have.
const (
	flawFailingScript = "captured_script_failed"
	flawIdleUpdates   = "captured_updates_unmatched"
)

// checkCaptured returns an error if a captured mix did not do what the logged
// transactions did, and notes the flaws in the run. Transactions that are drawn at
// random can miss the state that they depend on, and are then quick for no good reason.
func (l *scriptLoad) checkCaptured(result *load.Result) error {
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
	if reasons == nil {
		return nil
	}
	return errors.New("the mix does not do what the log's transactions did, so its figures mean little: " + strings.Join(reasons, "; ") +
		". Replay the log in its own order with --replay " + filepath.Clean(chosen.Path("")))
}

// failingScripts returns a flaw for each script that never succeeded.
func (l *scriptLoad) failingScripts(result *load.Result) []stream.Flaw {
	const fewestFailures = 3 // Fewer can be the bad luck of a rare script.
	var flaws []stream.Flaw
	for i, name := range l.setup.Workload.Names() {
		summary := &result.Names[i]
		if failed := summary.Failed() - summary.Counts[stream.Timeout]; summary.OK() == 0 && failed >= fewestFailures {
			flaws = append(flaws, stream.Flaw{Kind: flawFailingScript, Subject: name, Reason: fmt.Sprintf("script %s failed all %d times", name, summary.Failed())})
		}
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
