package experiment

import (
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// addToSavedSummary repeats a warning in a summary that goes into a file or a
// pipe, whose reader does not see standard error. It does so once for each target.
func (r *Run) addToSavedSummary(w warning.Warning) {
	e := r.experiment
	target := r.target()
	if !e.persona.ListsFailures || e.producer.Streaming() || cli.IsTerminal(e.producer.Console()) {
		return
	}
	if target.savedWarnings == nil {
		target.savedWarnings = warning.NewPrinter(func(text string) { e.producer.Print("warning: " + target.prefix() + text + "\n") })
	}
	target.savedWarnings.Warn(w)
}
