package client

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
)

// Link completes a workload, given the symbols that all its scripts were parsed
// with. sessionInit may be nil.
func (w *Workload) Link(symbols *expr.Symbols, sessionInit *script.Script) (err error) {
	w.Symbols = *symbols
	w.SessionInit = sessionInit
	if !symbols.PgbenchOnly {
		w.rowCount, w.countsRows = symbols.Find(script.RowCount)
	}
	if w.MetricNames, err = script.LinkMetrics(w.AllScripts()); err != nil {
		return err
	}
	w.Datasets, err = script.LinkDatasets(w.AllScripts())
	return err
}

// AllScripts returns the scripts, with SessionInit.
func (w *Workload) AllScripts() []*script.Script {
	var all []*script.Script
	for _, s := range w.Scripts {
		all = append(all, s.Script)
	}
	if w.SessionInit != nil {
		all = append(all, w.SessionInit)
	}
	return all
}

// TakeReadOnlySetting reports whether a suite's session.sql, which may be nil,
// marks the suite as read-only, as bench-capture did before suites had a key for
// that. It removes the mark, a setting that would stay on a pooler's connections.
func TakeReadOnlySetting(sessionInit *script.Script) bool {
	const mark = "SET default_transaction_read_only = on;"
	if sessionInit == nil {
		return false
	}
	at := slices.IndexFunc(sessionInit.Commands, func(command script.Command) bool { return command.Text == mark })
	if at < 0 {
		return false
	}
	// An empty query keeps the commands' numbers, which conditionals jump to.
	sessionInit.Commands[at].Text = ";"
	return true
}
