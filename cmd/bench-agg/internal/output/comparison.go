package output

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/compare"
)

// changeValues returns a change's numbers, in the order of changeTitles.
func changeValues(c compare.Change) (values []float64, known []bool) {
	decided := c.Undecidable == ""
	return []float64{c.Old, c.New, 100 * c.Relative(), 100 * c.Low, 100 * c.High, c.P},
		[]bool{c.Measured, c.Measured, c.Measured, decided, decided, decided}
}

func changeTitles() []string {
	return []string{"old", "new", "change_percent", "low_percent", "high_percent", "p"}
}

func (t *table) Comparison(result *compare.Result, report *analysis.Report) {
	const layout = "%s %-12s %12s %12s %8s %8s %8s %6s\n"
	for _, c := range result.Comparisons {
		t.comment("compare %s", c)
		if c.Method == compare.Bootstrap {
			t.comment("one run on each side: a block bootstrap over windows, which covers only the noise within a run")
		} else {
			t.comment("medians of %d baseline and %d new runs: a Mann-Whitney U test", c.OldRuns, c.NewRuns)
		}
		_, _ = fmt.Fprintf(t.out, layout, "#", "figure", "old", "new", "change", "low", "high", "p")
		var doubts []string
		for _, change := range c.Changes {
			cells := changeCells(change)
			_, _ = fmt.Fprintf(t.out, layout, " ", figureColumn(change.Figure).title(), cells[0], cells[1], cells[2], cells[3], cells[4], cells[5])
			if change.Measured && change.Undecidable != "" && !slices.Contains(doubts, change.Undecidable) {
				doubts = append(doubts, change.Undecidable)
			}
		}
		if len(c.Thin) > 0 {
			doubts = append(doubts, "too few samples for "+strings.Join(c.Thin, ", "))
		}
		for _, doubt := range doubts {
			t.comment("note: %s", doubt)
		}
		for _, d := range c.Differences {
			t.comment("differs: %s %s was %s, is %s", d.Category, analysis.Quote(d.Name), analysis.Quote(d.Old), analysis.Quote(d.New))
		}
	}
	t.comment("low to high is the %.0f%% confidence interval of the change; ~ is a change that cannot be told from noise", 100*compare.Confidence)
	t.end(report)
}

func changeCells(change compare.Change) [6]string {
	cells := [6]string{"-", "-", "-", "-", "-", "-"}
	if change.Measured {
		c := figureColumn(change.Figure)
		cells[0], cells[1], cells[2] = c.format(change.Old), c.format(change.New), "~"
	}
	if change.Significant {
		cells[2] = compare.Percent(change.Relative())
	}
	if change.Undecidable == "" {
		cells[3], cells[4], cells[5] = compare.Percent(change.Low), compare.Percent(change.High), fmt.Sprintf("%.3f", change.P)
	}
	return cells
}

func (w *jsonWriter) Comparison(result *compare.Result, report *analysis.Report) {
	for _, c := range result.Comparisons {
		var changes object
		for _, change := range c.Changes {
			var members object
			values, known := changeValues(change)
			for i, title := range changeTitles() {
				members = append(members, member{title, numberOrNull(values[i], known[i])})
			}
			members = append(members, member{"significant", change.Significant}, member{"undecidable", nullable(change.Undecidable, change.Undecidable != "")})
			changes = append(changes, member{figureColumn(change.Figure).title(), members})
		}
		_ = w.write(slices.Concat(object{{"type", "comparison"}, {"phase", c.Phase}, {"labels", c.Labels}}, keyMembers(c.Key), object{
			{"method", c.Method}, {"confidence", compare.Confidence}, {"old_runs", c.OldRuns}, {"new_runs", c.NewRuns},
			{"figures", changes}, {"too_few_samples", list(c.Thin)}, {"differences", list(c.Differences)},
		}, verdict(report)))
	}
}

func (s *sheet) Comparison(result *compare.Result, _ *analysis.Report) {
	s.write(slices.Concat(s.identityTitles(), []string{"method", "old_runs", "new_runs", "figure"}, changeTitles(), []string{"significant", "undecidable"}))
	for _, c := range result.Comparisons {
		for _, change := range c.Changes {
			cells := append(s.identity(string(c.Phase), c.Labels, c.Key),
				string(c.Method), strconv.Itoa(c.OldRuns), strconv.Itoa(c.NewRuns), figureColumn(change.Figure).title())
			values, known := changeValues(change)
			for i, value := range values {
				cells = append(cells, numberOrEmpty(value, known[i]))
			}
			s.write(append(cells, strconv.FormatBool(change.Significant), change.Undecidable))
		}
	}
}
