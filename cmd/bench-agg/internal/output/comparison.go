package output

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// changeValues returns a change's numbers, in the order of changeTitles.
func changeValues(c result.Change) (values []float64, known []bool) {
	decided := c.Undecidable == ""
	return []float64{c.Old, c.New, c.Percent(), c.Low, c.High, c.P},
		[]bool{c.Measured, c.Measured, c.Measured, decided, decided, decided}
}

func changeTitles() []string {
	return []string{"old", "new", "change_percent", "low_percent", "high_percent", "p"}
}

func (t *table) Comparison(compared *result.Comparisons, report *analysis.Report) {
	const layout = "%s %-12s %12s %12s %9s %9s %9s %6s\n"
	for _, c := range compared.List {
		t.comment("compare %s", c)
		if c.Method == result.Bootstrap {
			t.comment("one run on each side: a block bootstrap over windows, which covers only the noise within a run")
		} else {
			t.comment("medians of %d baseline and %d new runs: a Mann-Whitney U test", c.OldRuns, c.NewRuns)
		}
		_, _ = fmt.Fprintf(t.out, layout, "#", "figure", "old", "new", "change", "low", "high", "p")
		var notes []string
		for _, change := range c.Changes {
			if change.IsShare() && change.Old == 0 && change.New == 0 && !change.Significant {
				continue
			}
			cells := changeCells(change)
			_, _ = fmt.Fprintf(t.out, layout, " ", column(change.Figure).title(), cells[0], cells[1], cells[2], cells[3], cells[4], cells[5])
			if change.Measured && change.Undecidable != "" && !slices.Contains(notes, change.Undecidable) {
				notes = append(notes, change.Undecidable)
			}
		}
		if len(c.Thin) > 0 {
			notes = append(notes, "too few samples for "+strings.Join(c.Thin, ", "))
		}
		for _, note := range notes {
			t.comment("note: %s", note)
		}
		t.leftOut(c.Old)
		t.leftOut(c.New)
		for _, d := range c.Differences {
			t.comment("differs: %s %s was %s, is %s", d.Category, result.Quote(d.Name), result.Quote(d.Old), result.Quote(d.New))
		}
	}
	t.comment("low to high is the %.0f%% confidence interval of the change; ~ is a change that cannot be told from noise", 100*result.Confidence)
	t.end(report)
}

func changeCells(change result.Change) [6]string {
	cells := [6]string{"-", "-", "-", "-", "-", "-"}
	if change.Measured {
		c := column(change.Figure)
		cells[0], cells[1], cells[2] = c.format(change.Old), c.format(change.New), "~"
	}
	if change.Measured && change.IsShare() {
		cells[0], cells[1] = fmt.Sprintf("%.3g%%", change.Old), fmt.Sprintf("%.3g%%", change.New)
	}
	if change.Significant {
		cells[2] = change.Format(change.Percent())
	}
	if change.Undecidable == "" {
		cells[3], cells[4], cells[5] = change.Format(change.Low), change.Format(change.High), fmt.Sprintf("%.3f", change.P)
	}
	return cells
}

func (w *jsonWriter) Comparison(compared *result.Comparisons, report *analysis.Report) {
	for _, c := range compared.List {
		var changes object
		for _, change := range c.Changes {
			var members object
			values, known := changeValues(change)
			for i, title := range changeTitles() {
				members = append(members, member{title, numberOrNull(values[i], known[i])})
			}
			members = append(members, member{"significant", change.Significant}, member{"undecidable", nullable(change.Undecidable, change.Undecidable != "")})
			changes = append(changes, member{column(change.Figure).title(), members})
		}
		_ = w.write(slices.Concat(object{{"type", "comparison"}, {"phase", c.New.Phase}, {"labels", c.New.Labels}}, keyMembers(c.Part), object{
			{"method", c.Method}, {"confidence", result.Confidence}, {"old_runs", c.OldRuns}, {"new_runs", c.NewRuns},
			{"figures", changes}, {"too_few_samples", list(c.Thin)}, {"differences", list(c.Differences)},
			{"settings", c.New.Settings}, {"left_out", ids(slices.Concat(c.Old.LeftOut(), c.New.LeftOut()))},
		}, verdict(report)))
	}
}

func (s *sheet) Comparison(compared *result.Comparisons, _ *analysis.Report) {
	s.write(slices.Concat(s.identityTitles(), []string{"method", "old_runs", "new_runs", "figure"}, changeTitles(), []string{"significant", "undecidable"}))
	for _, c := range compared.List {
		for _, change := range c.Changes {
			cells := append(s.identity(string(c.New.Phase), labelsAndSettings(c.New), c.Part),
				string(c.Method), strconv.Itoa(c.OldRuns), strconv.Itoa(c.NewRuns), column(change.Figure).title())
			values, known := changeValues(change)
			for i, value := range values {
				cells = append(cells, numberOrEmpty(value, known[i]))
			}
			s.write(append(cells, strconv.FormatBool(change.Significant), change.Undecidable))
		}
	}
}
