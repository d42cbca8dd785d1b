package pgbenchlog

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/input/internal/textfile"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A layout is what the first lines of a log say about it.
type layout struct {
	aggregated   bool
	columns      int
	firstRow     int           // the index of the first line that fits
	sheet        *sheet        // nil unless it was saved from a spreadsheet
	startMicros  int64         // the time of the earliest record
	activeMicros int64         // when the earliest transaction was due
	interval     time.Duration // of an aggregated log; 0 if it has a single line
}

// layoutOf returns the layout of a file that has been recognised as a log.
func layoutOf(file *textfile.File) layout {
	defer file.Rest()
	found, _ := findLayout(file.Head(1))
	if found.aggregated {
		// Only the next line shows the interval, and a pipe may not have it yet.
		found, _ = findLayout(file.Head(found.firstRow + 2))
	}
	return found
}

// findLayout goes by the first line that fits, so that a damaged line before it
// is reported as such.
func findLayout(head [][]byte) (layout, bool) {
	for i := range head {
		found, fits := layoutOfRows(head[i:])
		if !fits {
			continue
		}
		found.firstRow = i
		if headed, hasHeader := findSheetLayout(head[:i+1]); hasHeader && !found.aggregated {
			found.sheet = headed.sheet
		}
		return found, true
	}
	return findSheetLayout(head)
}

// layoutOfRows reports false unless the first row is one of either kind of log.
func layoutOfRows(rows [][]byte) (layout, bool) {
	columns := len(splitColumns(rows[0], new(columnBuffer)))
	if found, fits := transactionLayout(rows, columns); fits {
		return found, true
	}
	return aggregatedLayout(rows, columns)
}

func transactionLayout(rows [][]byte, columns int) (layout, bool) {
	if columns < 6 || columns > 8 {
		return layout{}, false
	}
	parser := transactionParser{columns: columns}
	var first, t stream.Transaction
	// An aggregated log has a time where this one has the client.
	if _, err := parser.Parse(rows[0], &first); err != nil || first.Client >= format.MinEpoch {
		return layout{}, false
	}
	found := layout{columns: columns, startMicros: first.EndMicros, activeMicros: first.EndMicros}
	for _, row := range rows {
		if _, err := parser.Parse(row, &t); err == nil && t.EndMicros >= first.EndMicros-format.DisorderMicros {
			found.startMicros = min(found.startMicros, t.EndMicros)
			found.activeMicros = min(found.activeMicros, t.EndMicros-t.Latency.Microseconds())
		}
	}
	return found, true
}

func aggregatedLayout(rows [][]byte, columns int) (layout, bool) {
	if !slices.Contains([]int{6, 10, 11, 15, 16}, columns) {
		return layout{}, false
	}
	parser := aggregatedParser{columns: columns}
	startOf := func(row []byte) (micros int64, fits bool) {
		record, _ := parser.Parse(row, nil)
		if window, isWindow := record.(*stream.Window); isWindow {
			return window.StartMicros, true
		}
		return 0, false
	}
	start, fits := startOf(rows[0])
	if !fits {
		return layout{}, false
	}
	found := layout{aggregated: true, columns: columns, startMicros: start, activeMicros: start}
	for _, row := range rows[1:] {
		if later, fits := startOf(row); fits && later > start && later-start < format.MaxRunMicros {
			gap := time.Duration(later-start) * time.Microsecond
			found.interval = min(cmp.Or(found.interval, gap), gap)
		}
	}
	return found, true
}
