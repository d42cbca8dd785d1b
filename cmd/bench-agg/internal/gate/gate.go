// Package gate judges totals and windows by the user's conditions.
package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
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
	missing  []string // for each of onWindows, the first obstacle
}

type group struct {
	subject *collect.Subject
	key     input.Key
}

// recent holds a group's last window. A sliver is judged together with its
// neighbour: alone its figures would be chance, and left out it could hide the
// one transaction that hung until the end.
type recent struct {
	row     collect.Row
	waiting bool   // it is a sliver that has no neighbour yet
	failing []bool // for each of onWindows
}

// New returns a Gate with conditions on each total and on each window.
func New(onTotals, onWindows []stats.Condition) *Gate {
	return &Gate{
		onTotals: onTotals, onWindows: onWindows, recent: map[group]*recent{},
		failures: make([][]string, len(onWindows)), failed: make([]int, len(onWindows)), missing: make([]string, len(onWindows)),
	}
}

// Window judges a window, and returns the failures that are news: the first few
// of a condition, and each later one that follows a window that passed.
func (g *Gate) Window(window *collect.Window) (news []string) {
	if len(g.onWindows) == 0 || !window.Subject.Counted {
		return nil
	}
	for _, row := range window.Rows {
		id := group{row.Subject, row.Key}
		last := g.recent[id]
		first := last == nil
		if first {
			last = &recent{row: row, failing: make([]bool, len(g.onWindows))}
			last.row.Summary = new(stats.Summary)
			g.recent[id] = last
			g.order = append(g.order, id)
		}
		if first || !window.Sliver && !last.waiting {
			last.row.Summary.Reset()
			last.row.StartMicros = row.StartMicros
			last.row.Duration = 0
		}
		last.row.Summary.Merge(row.Summary)
		last.row.Duration += window.Active
		last.waiting = first && window.Sliver
		if !last.waiting {
			news = append(news, g.judgeWindow(last)...)
		}
	}
	return news
}

func (g *Gate) judgeWindow(last *recent) (news []string) {
	g.judged++
	row := last.row
	row.Measure()
	for i, condition := range g.onWindows {
		if lacks(row, condition) {
			g.missing[i] = cmp.Or(g.missing[i], fmt.Sprintf("--assert-window %s cannot be judged for %s: its captured output has no %s for windows of this length",
				condition, row, condition.Figure()))
		} else if finding, holds := check(condition, row); !holds {
			g.failed[i]++
			failure := fmt.Sprintf("--assert-window %s failed for %s in the window at %g s: %s",
				condition, row, float64(row.StartMicros-row.Subject.StartMicros)/1e6, finding)
			if g.failed[i] <= listedWindows {
				g.failures[i] = append(g.failures[i], failure)
			}
			if g.failed[i] <= listedWindows || !last.failing[i] {
				news = append(news, failure)
			}
			last.failing[i] = true
		} else {
			last.failing[i] = false
		}
	}
	return news
}

// lacks reports whether a condition is on a figure that captured output does not
// have. A latency is another matter where nothing succeeded: that fails.
func lacks(row collect.Row, condition stats.Condition) bool {
	if row.Figures.Has(condition.Figure()) || row.Subject.Records(stream.FieldHistogram) {
		return false
	}
	return row.Figures[figure.OK] > 0 || figure.Of(condition.Figure()).Unit != figure.Milliseconds
}

func check(condition stats.Condition, row collect.Row) (finding string, holds bool) {
	if !row.Subject.Records(figure.Of(condition.Figure()).Field) {
		return "the log does not record " + condition.Figure(), false
	}
	if byServer := row.Subject.ServerTimeouts; row.Summary != nil && condition.CountsTimeouts(row.Summary, byServer) {
		holds, finding = condition.CheckWithTimeouts(row.Summary, row.Duration, byServer)
		return finding, holds
	}
	holds, finding = row.Figures.Check(condition)
	return finding, holds
}

// Rule returns a ruling on each condition, and warnings about those that hold
// by too few samples.
func (g *Gate) Rule(report *collect.Report) (rulings []result.Ruling, warnings []warning.Warning) {
	for _, condition := range g.onTotals {
		r := result.Ruling{Gate: fmt.Sprint("--assert ", condition)}
		if len(report.Totals) == 0 {
			r.Failures = append(r.Failures, r.Gate+" failed: there is no run to judge")
		}
		for _, total := range report.Totals {
			for _, row := range total.Rows {
				if lacks(row, condition) {
					r.Obstacles = append(r.Obstacles, fmt.Sprintf("%s cannot be judged for %s: its captured output has no %s", r.Gate, row, condition.Figure()))
					continue
				}
				finding, holds := check(condition, row)
				if holds && row.Figures.Count() == 0 {
					finding = "there are no transactions to judge"
					holds = false
				}
				if !holds {
					r.Failures = append(r.Failures, fmt.Sprintf("%s failed for %s: %s", r.Gate, row, finding))
				} else if row.Figures.Thin(condition.Figure()) {
					warnings = append(warnings, warning.New(warning.ThinPercentile, r.Gate,
						"%s holds for %s, but on too few samples: %.0f", r.Gate, row, row.Figures[figure.Samples]))
				}
			}
		}
		rulings = append(rulings, r)
	}
	return append(rulings, g.ruleOnWindows(report)...), warnings
}

func (g *Gate) ruleOnWindows(report *collect.Report) (rulings []result.Ruling) {
	for _, id := range g.order {
		if last := g.recent[id]; last.waiting {
			g.judgeWindow(last)
		}
	}
	var common, obstacles []string
	if len(report.Totals) == 0 {
		common = append(common, "--assert-window failed: there is no run to judge")
	}
	for _, total := range report.Totals {
		switch {
		case !total.Subject.Records(stream.FieldHistogram) && g.recent[group{subject: total.Subject}] == nil:
			obstacles = append(obstacles, fmt.Sprintf("--assert-window cannot be judged for run %s: its captured output has no progress lines", total.Subject.ID))
		case total.Late > 0:
			common = append(common, fmt.Sprintf("--assert-window failed for run %s: its windows lack transactions that came too late", total.Subject.ID))
		case !slices.ContainsFunc(total.Rows, func(row collect.Row) bool { return row.Figures.Count() > 0 }):
			common = append(common, fmt.Sprintf("--assert-window failed for run %s: there are no transactions to judge", total.Subject.ID))
		}
	}
	for i, condition := range g.onWindows {
		r := result.Ruling{Gate: fmt.Sprint("--assert-window ", condition), Failures: g.failures[i]}
		if g.failed[i] > listedWindows {
			r.Failures = append(r.Failures, fmt.Sprintf("%s failed in %d of %d windows in all", r.Gate, g.failed[i], g.judged))
		}
		r.Failures = append(r.Failures, common...)
		r.Obstacles = slices.Clone(obstacles)
		if g.missing[i] != "" {
			r.Obstacles = append(r.Obstacles, g.missing[i])
		}
		rulings = append(rulings, r)
	}
	return rulings
}
