package experiment

import (
	"io"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// printFailures tells why transactions failed. The server's messages may quote
// production values, so a summary that goes into a file gets none of them.
func (e *Experiment) printFailures(failures report.Failures) {
	switch console := e.producer.Console(); {
	case !e.persona.ListsFailures || console == io.Discard:
	case e.producer.Streaming() || cli.IsTerminal(console):
		e.producer.Print(failures.Messages())
	default:
		e.producer.Print(failures.Examples())
		e.env.Printf("%s", failures.Messages())
	}
}

// printTable prints a table of runs, and why their transactions failed.
func (e *Experiment) printTable(table *report.Table) {
	e.producer.Print(table.Within(cli.TerminalWidth(e.producer.Console())))
	e.printFailures(table.Failures())
}
