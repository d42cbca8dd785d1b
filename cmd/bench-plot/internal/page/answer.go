package page

import (
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/table"
)

const (
	// mostOpen is the number of findings that can each show a table, and still
	// leave room on the first screen.
	mostOpen = 2
	// firstWarnings and firstNotes are how many are shown before the rest, which are folded.
	firstWarnings = 10
	firstNotes    = 3
)

// A finding is one of the answer's, with its tables.
type finding struct {
	answer.Finding
	Open   []htmlTable
	Folded []htmlTable
	// The trees of the first changed plan are shown, and the others folded.
	OpenPlans, FoldedPlans []planPair
}

// findings lays out every kind alike, in the answer's order. The headline and
// the others of its kind show their first table, if they are few.
func (l *layout) findings(all []answer.Finding) []finding {
	leads := func(f answer.Finding) bool { return f.Kind == all[0].Kind && len(f.Tables) > 0 }
	areFew := len(lists.Filter(all, leads)) <= mostOpen && !isVerified(all)
	var laidOut []finding
	for _, f := range all {
		evidence := l.htmlTables(f.Subject, f.Tables)
		open := 0
		if areFew && leads(f) {
			open = 1
			evidence[0].shorten()
		}
		plans := planPairs(f.Plans)
		shown := min(len(plans), 1)
		laidOut = append(laidOut, finding{Finding: f, Open: evidence[:open], Folded: evidence[open:], OpenPlans: plans[:shown], FoldedPlans: plans[shown:]})
	}
	return laidOut
}

// A foldedList shows its first lines, and the rest on a click.
type foldedList struct{ First, Rest []string }

func fold(lines []string, first int) foldedList {
	var list foldedList
	for i, line := range lines {
		if i < first {
			list.First = append(list.First, table.Printable(line))
		} else {
			list.Rest = append(list.Rest, table.Printable(line))
		}
	}
	return list
}
