package client

import (
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
)

// Linked is what the scripts of a workload have in common.
type Linked struct {
	SessionInit *script.Script // may be nil
	Datasets    []*script.Dataset

	rowCount   expr.Slot
	countsRows bool // some script mentions that
}

// Link completes a workload, given the symbols that all its scripts were parsed with.
func (w *Workload) Link(symbols *expr.Symbols, sessionInit *script.Script) (err error) {
	w.Symbols, w.SessionInit = *symbols, sessionInit
	if !symbols.PgbenchOnly {
		w.rowCount, w.countsRows = symbols.Find(script.RowCount)
	}
	w.Datasets, err = script.LinkDatasets(w.AllScripts())
	return err
}

// AllScripts returns the scripts, with SessionInit.
func (w *Workload) AllScripts() (all []*script.Script) {
	for _, s := range w.Scripts {
		all = append(all, s.Script)
	}
	if w.SessionInit != nil {
		all = append(all, w.SessionInit)
	}
	return all
}
