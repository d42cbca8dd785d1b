// Package pgbenchlog reads the logs that pgbench writes under -l: those with a
// line for each transaction, and those under --aggregate-interval. Either may
// have been saved from a spreadsheet.
//
// Each thread of pgbench writes a file, and the files of one process are one run.
package pgbenchlog

import "github.com/benchpipe/benchpipe/pkg/input/internal/format"

// Format is the format.Format of pgbench's logs.
type Format struct{}

// Recognize is certain only of a file that begins like a log, because the output
// of other programs may hold a line of numbers too.
func (Format) Recognize(head [][]byte, options format.Options) format.Match {
	found, isLog := findLayout(head)
	switch {
	case !isLog:
		return format.None
	case found.sheet == nil && (found.firstRow == 0 || options.SkipBad):
		return format.Certain
	}
	return format.Possible
}

// Open makes a run of the files of each process.
func (Format) Open(request format.Request) (format.Opened, error) {
	var opened format.Opened
	for _, p := range findProcesses(request) {
		sources, err := p.sources(request.FileCount)
		if err != nil {
			return format.Opened{}, err
		}
		opened.Sources = append(opened.Sources, sources...)
		opened.Warnings = append(opened.Warnings, p.warnings()...)
	}
	return opened, nil
}
