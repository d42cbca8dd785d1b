package suite

import (
	"regexp"
	"slices"

	"github.com/benchpipe/benchpipe/internal/expr"
)

var callsNow = regexp.MustCompile(`(?i)\bnow\s*\(`)

// ClockColumns returns the columns whose values come from the time of the load.
// Two loads with one seed differ in those.
func (r *Rows) ClockColumns() []string {
	fromClock := map[string]bool{timeName: true}
	var columns []string
	next := 0 // of r.Columns
	for _, f := range r.fields {
		readsClock := func(slot expr.Slot) bool { return fromClock[r.symbols.Name(slot)] }
		fromClock[f.name] = slices.ContainsFunc(f.value.Reads(), readsClock) || callsNow.MatchString(f.source)
		if !f.column {
			continue
		}
		if fromClock[f.name] {
			columns = append(columns, r.Columns[next])
		}
		next++
	}
	return columns
}
