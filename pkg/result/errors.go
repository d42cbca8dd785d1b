package result

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An ErrorChange is what became of the failures with one SQLSTATE. They are
// counted over all the runs of a side, in percent of its transactions.
type ErrorChange struct {
	Code    string  `json:"sqlstate"`
	Old     float64 `json:"old_percent"`
	New     float64 `json:"new_percent"`
	Example string  `json:"example"`
}

// Errors returns the failures of runs by SQLSTATE, and the number of all their
// transactions.
func Errors(runs []*Run) (byCode map[string]stream.Errors, transactions float64) {
	var all stream.Details
	for _, run := range runs {
		all.Add(&stream.Details{Errors: run.Details.Errors})
		transactions += run.Total().Count()
	}
	return all.Errors, transactions
}

// Errors returns the failures of both sides, with the greatest change first.
// Only whole transactions have them.
func (c *Comparison) Errors() []ErrorChange {
	if !c.IsWhole() {
		return nil
	}
	olds, oldTransactions := Errors(c.Old.Counted())
	news, newTransactions := Errors(c.New.Counted())
	var changes []ErrorChange
	add := func(code string) {
		changes = append(changes, ErrorChange{
			Code:    code,
			Old:     100 * float64(olds[code].Count) / max(oldTransactions, 1),
			New:     100 * float64(news[code].Count) / max(newTransactions, 1),
			Example: cmp.Or(news[code].Example, olds[code].Example),
		})
	}
	for code := range news {
		add(code)
	}
	for code := range olds {
		if _, inBoth := news[code]; !inBoth {
			add(code)
		}
	}
	slices.SortFunc(changes, func(a, b ErrorChange) int {
		return cmp.Or(cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)), cmp.Compare(a.Code, b.Code))
	})
	return changes
}
