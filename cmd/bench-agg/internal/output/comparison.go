package output

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// changeValues returns a change's numbers, in the order of changeTitles.
func changeValues(c result.Change) (values []float64, known []bool) {
	sides, decided := c.Measured || c.FromZero, c.Undecidable == ""
	return []float64{c.Old, c.New, c.Percent, c.Low, c.High, c.P},
		[]bool{sides, sides, c.Measured, decided, decided, decided}
}

func changeTitles() []string {
	return []string{"old", "new", "change_percent", "low_percent", "high_percent", "p"}
}

func describeMethod(c *result.Comparison) string {
	switch c.Method {
	case result.Bootstrap:
		return "one run on each side: a block bootstrap over windows, which covers only the noise within a run"
	case result.Paired:
		return fmt.Sprintf("medians of %d rounds, and the mean of their changes: a paired t test", c.NewRuns)
	}
	return fmt.Sprintf("medians of %d baseline and %d new runs: a Mann-Whitney U test", c.OldRuns, c.NewRuns)
}

// shown leaves out the shares that are 0 on both sides.
func shown(c *result.Comparison) []result.Change {
	return slices.DeleteFunc(slices.Clone(c.Changes), func(change result.Change) bool {
		return change.IsShare() && change.Old == 0 && change.New == 0 && change.Percent == 0 && !change.Significant
	})
}

// remarks returns what is to be said below a comparison's figures.
func remarks(c *result.Comparison) (all []string) {
	for _, change := range shown(c) {
		if note := "note: " + change.Undecidable; change.Measured && change.Undecidable != "" && !slices.Contains(all, note) {
			all = append(all, note)
		}
	}
	if len(c.Thin) > 0 {
		all = append(all, "note: too few samples for "+strings.Join(c.Thin, ", "))
	}
	for _, run := range slices.Concat(c.Old.LeftOut(), c.New.LeftOut()) {
		all = append(all, describeLeftOut(run))
	}
	for _, d := range c.Differences {
		all = append(all, "differs: "+describeDifference(d))
	}
	return all
}

func describeLeftOut(run *result.Run) string {
	return fmt.Sprintf("left out: run %s, which is %s", result.Quote(run.ID), run.Outcome)
}

func describeDifference(d result.Difference) string {
	what := d.Category + " " + result.Quote(d.Name)
	if d.Category == d.Name {
		what = d.Name
	}
	return fmt.Sprintf("%s was %s, is %s", what, result.Quote(d.Old), result.Quote(d.New))
}

func causeTitles() []string {
	return []string{"added_ms", "blocks/call", "wal_bytes/call", "kind", "name"}
}

func causeCells(cause result.Cause) []string {
	movement := func(before, after *float64) string {
		text := func(value *float64) string {
			if value == nil {
				return "-"
			}
			return strconv.FormatFloat(math.Round(*value*10)/10, 'f', -1, 64)
		}
		if before == nil && after == nil {
			return "-"
		}
		return text(before) + " to " + text(after)
	}
	return []string{fmt.Sprintf("%+.*f", decimals(math.Abs(cause.Added)), cause.Added), movement(cause.Old.Blocks, cause.New.Blocks),
		movement(cause.Old.WALBytes, cause.New.WALBytes), cause.Kind, cause.Name}
}

const intervalLegend = "low to high is the 95% confidence interval of the change; ~ cannot be told from noise"

func (t *table) Comparison(compared *result.Comparisons, report *analysis.Report) {
	const layout = "%s %-17s %12s %12s %9s %9s %9s %6s\n"
	for _, c := range compared.List {
		t.prose("compare %s", c)
		t.prose("%s", describeMethod(c))
		_, _ = fmt.Fprintf(t.out, layout, "#", "figure", "old", "new", "change", "low", "high", "p")
		for _, change := range shown(c) {
			cells := changeCells(change)
			_, _ = fmt.Fprintf(t.out, layout, " ", column(change.Figure).title(), cells[0], cells[1], cells[2], cells[3], cells[4], cells[5])
		}
		for _, remark := range remarks(c) {
			t.prose("%s", remark)
		}
		t.prose("verdict %s", c.Answer())
		t.causes(c)
	}
	t.comment("%s", intervalLegend)
	t.end(report)
}

func (t *table) causes(c *result.Comparison) {
	heading, causes := c.Explanation()
	if len(causes) == 0 {
		return
	}
	t.comment("%s, by the time added to a transaction:", heading)
	line := func(cells []string) {
		lead := fmt.Sprintf("%9s %13s %14s  %-9s ", cells[0], cells[1], cells[2], cells[3])
		// Statements often differ only after their first words, so a long one goes on below.
		name, room := shorten(cells[4], 3*lineWidth), max(lineWidth-len("# "+lead), 30)
		if space := strings.LastIndexByte(name[:min(room+1, len(name))], ' '); len(name) > room && space > 0 {
			t.comment("%s%s", lead, name[:space])
			t.prose("...%s", name[space:])
		} else {
			t.comment("%s%s", lead, shorten(name, room))
		}
	}
	line(causeTitles())
	for _, cause := range causes {
		line(causeCells(cause))
	}
}

func changeCells(change result.Change) [6]string {
	cells := [6]string{"-", "-", "-", "-", "-", "-"}
	if change.Measured || change.FromZero {
		cells[0], cells[1] = formatValue(change.Figure, change.Old), formatValue(change.Figure, change.New)
	}
	if change.Measured {
		cells[2] = "~"
	}
	if change.Significant {
		cells[2] = change.Format(change.Percent)
	}
	if change.Undecidable == "" {
		cells[3], cells[4], cells[5] = change.Format(change.Low), change.Format(change.High), fmt.Sprintf("%.3f", change.P)
	}
	return cells
}

// withValue adds the label that is compared, with the new side's value.
func withValue(c *result.Comparison, labels map[string]string) map[string]string {
	if labels = maps.Clone(labels); c.Label != "" {
		_, labels[c.Label] = c.Values()
	}
	return labels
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
		base, _ := c.Values()
		slower, faster := c.Causes()
		_ = w.write(slices.Concat(object{{"type", "comparison"}, {"phase", c.New.Phase}, {"labels", withValue(c, c.New.Labels)}}, keyMembers(c.Part), object{
			{"method", c.Method}, {"confidence", result.Confidence}, {"old_runs", c.OldRuns}, {"new_runs", c.NewRuns},
			{"figures", changes}, {"too_few_samples", list(c.Thin)}, {"differences", list(c.Differences)},
			{"settings", c.New.Settings}, {"left_out", ids(slices.Concat(c.Old.LeftOut(), c.New.LeftOut()))},
			{"compare", nullable(c.Label, c.Label != "")}, {"base", nullable(base, c.Label != "")},
			{"verdict", c.Verdict}, {"reason", c.Reason}, {"rounds_needed", nullable(c.RoundsNeeded, c.RoundsNeeded > 0)},
			{"rounds_if_real", nullable(c.RoundsIfReal, c.RoundsIfReal > 0)}, {"slower", list(slower)}, {"faster", list(faster)},
		}, cautions(report)))
	}
}

func (s *sheet) Comparison(compared *result.Comparisons, _ *analysis.Report) {
	s.write(slices.Concat(s.identityTitles(), []string{"method", "old_runs", "new_runs", "figure"}, changeTitles(), []string{"significant", "undecidable", "base", "verdict", "rounds_needed", "rounds_if_real"}))
	for _, c := range compared.List {
		base, _ := c.Values()
		for _, change := range c.Changes {
			cells := append(s.identity(string(c.New.Phase), withValue(c, labelsAndSettings(c.New)), c.Part),
				string(c.Method), strconv.Itoa(c.OldRuns), strconv.Itoa(c.NewRuns), column(change.Figure).title())
			values, known := changeValues(change)
			for i, value := range values {
				cells = append(cells, numberOrEmpty(value, known[i]))
			}
			s.write(append(cells, strconv.FormatBool(change.Significant), change.Undecidable,
				inert(base), string(c.Verdict), numberOrEmpty(float64(c.RoundsNeeded), c.RoundsNeeded > 0), numberOrEmpty(float64(c.RoundsIfReal), c.RoundsIfReal > 0)))
		}
	}
}
