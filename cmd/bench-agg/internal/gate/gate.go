// Package gate judges totals and windows by the user's conditions.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// listedWindows is how many failing windows are named for each condition.
const listedWindows = 5

// A Gate is shown every window, and then gives its verdict on the report.
type Gate struct {
	onTotals, onWindows []stats.Condition

	recent   map[group]*recent
	order    []group
	judged   int
	failures [][]string // for each of onWindows, the first few
	failed   []int
}

type group struct {
	subject *analysis.Subject
	key     input.Key
}

// recent holds a group's last window. A sliver is judged together with its
// neighbour: alone its figures would be chance, and left out it could hide the
// one transaction that hung until the end.
type recent struct {
	row     analysis.Row
	waiting bool // it is a sliver that has no neighbour yet
}

// New returns a Gate with conditions on each total and on each window.
func New(onTotals, onWindows []stats.Condition) *Gate {
	return &Gate{
		onTotals: onTotals, onWindows: onWindows, recent: map[group]*recent{},
		failures: make([][]string, len(onWindows)), failed: make([]int, len(onWindows)),
	}
}

// Window judges a window.
func (g *Gate) Window(window *analysis.Window) {
	if len(g.onWindows) == 0 || !window.Subject.Counted {
		return
	}
	for _, row := range window.Rows {
		id := group{row.Subject, row.Key}
		last := g.recent[id]
		first := last == nil
		if first {
			last = &recent{row: row}
			last.row.Summary = new(stats.Summary)
			g.recent[id], g.order = last, append(g.order, id)
		}
		if first || !window.Sliver && !last.waiting {
			last.row.Summary.Reset()
			last.row.StartMicros, last.row.Duration = row.StartMicros, 0
		}
		last.row.Summary.Merge(row.Summary)
		last.row.Duration += window.Active
		if last.waiting = first && window.Sliver; !last.waiting {
			g.judgeWindow(last.row)
		}
	}
}

func (g *Gate) judgeWindow(row analysis.Row) {
	g.judged++
	row.Measure()
	for i, condition := range g.onWindows {
		if finding, holds := check(condition, row); !holds {
			if g.failed[i]++; g.failed[i] <= listedWindows {
				g.failures[i] = append(g.failures[i], fmt.Sprintf("--assert-window %s failed for %s in the window at %g s: %s",
					condition, row, float64(row.StartMicros-row.Subject.StartMicros)/1e6, finding))
			}
		}
	}
}

func check(condition stats.Condition, row analysis.Row) (finding string, holds bool) {
	if field, _, _ := strings.Cut(condition.Figure(), "_"); slices.Contains(row.Subject.Unrecorded, field) {
		return "the log does not record " + condition.Figure(), false
	}
	holds, finding = row.Figures.Check(condition)
	return finding, holds
}

// Verdict returns a message for each failure, and warnings about conditions that
// hold by too few samples.
func (g *Gate) Verdict(report *analysis.Report) (failures, warnings []string) {
	for _, condition := range g.onTotals {
		if len(report.Totals) == 0 {
			failures = append(failures, fmt.Sprintf("--assert %s failed: there is no run to judge", condition))
		}
		for _, total := range report.Totals {
			for _, row := range total.Rows {
				finding, holds := check(condition, row)
				if holds && row.Summary.Total() == 0 {
					finding, holds = "there are no transactions to judge", false
				}
				if !holds {
					failures = append(failures, fmt.Sprintf("--assert %s failed for %s: %s", condition, row, finding))
				} else if row.Figures.Thin(condition.Figure()) {
					warnings = append(warnings, fmt.Sprintf("--assert %s holds for %s, but on too few samples: %d", condition, row, row.Summary.Latency.Count()))
				}
			}
		}
	}
	return append(failures, g.windowVerdict(report)...), warnings
}

func (g *Gate) windowVerdict(report *analysis.Report) []string {
	if len(g.onWindows) == 0 {
		return nil
	}
	for _, id := range g.order {
		if last := g.recent[id]; last.waiting {
			g.judgeWindow(last.row)
		}
	}
	var failures []string
	for i, condition := range g.onWindows {
		failures = append(failures, g.failures[i]...)
		if g.failed[i] > listedWindows {
			failures = append(failures, fmt.Sprintf("--assert-window %s failed in %d of %d windows in all", condition, g.failed[i], g.judged))
		}
	}
	if len(report.Totals) == 0 {
		failures = append(failures, "--assert-window failed: there is no run to judge")
	}
	for _, total := range report.Totals {
		switch {
		case total.Late > 0:
			failures = append(failures, fmt.Sprintf("--assert-window failed for run %s: its windows lack transactions that came too late", total.Subject.ID))
		case !slices.ContainsFunc(total.Rows, func(row analysis.Row) bool { return row.Summary.Total() > 0 }):
			failures = append(failures, fmt.Sprintf("--assert-window failed for run %s: there are no transactions to judge", total.Subject.ID))
		}
	}
	return failures
}
