package output

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

const intervalLegend = "low to high is the 95% confidence interval of the change; ~ cannot be told from noise"

// comparedCell writes a value of a change or a trend, in which failures and skips are shares.
func comparedCell(name string, value float64) string {
	entry := figure.Of(name)
	if entry.Share {
		return fmt.Sprintf("%.3g%%", value)
	}
	return entry.Unit.Cell(value)
}

// changesTable has a row for each figure of a comparison.
func changesTable(c *answer.Comparison) *table.Table {
	rows := table.New(table.Texts("figure"), table.Numbers("old", "new", "change", "low", "high", "p"))
	for _, change := range c.Shown() {
		var before, after, percent, low, high, p string
		if change.Measured || change.FromZero {
			before = comparedCell(change.Figure, change.Old)
			after = comparedCell(change.Figure, change.New)
		}
		if change.Significant {
			percent = change.Format(change.Percent)
		} else if change.Measured {
			percent = "~"
		}
		if change.Undecidable == "" {
			low = change.Format(change.Low)
			high = change.Format(change.High)
			p = fmt.Sprintf("%.3f", change.P)
		}
		rows.Add(figure.Of(change.Figure).Column(), before, after, percent, low, high, p)
	}
	return rows
}

func (t *textWriter) Comparisons(results *Results) error {
	for _, c := range results.Answer.Comparisons {
		t.prose("compare %s", c)
		t.prose("%s", c.DescribeMethod())
		t.rows(c.QueriesTable().Shown)
		t.rows(changesTable(c))
		for _, remark := range c.Remarks() {
			t.prose("%s", remark)
		}
		t.prose("verdict %s", c.Answer())
		for _, evidence := range c.Explanation() {
			t.comment("%s, %s:", strings.ToLower(evidence.Title), evidence.Measure)
			t.commentTable(evidence.Narrow)
		}
		t.verifications(c)
	}
	if len(results.Answer.Comparisons) > 0 {
		t.prose("%s", intervalLegend)
	}
	t.end(results, results.Answer.Warnings)
	return nil
}

// rows writes a table whose rows are no comments, unless it has none.
func (t *textWriter) rows(rows *table.Table) {
	if len(rows.Rows) == 0 {
		return
	}
	lines := rows.Lines(0)
	t.line(commentMark, lines[0])
	for _, text := range lines[1:] {
		t.line(rowMark, text)
	}
}

func (m *markdownWriter) Comparisons(results *Results) error {
	m.findings(results.Answer)
	for _, c := range results.Answer.Comparisons {
		m.paragraph("### Compare %s", c.String())
		m.paragraph("**%s**: %s", string(c.Verdict), c.Grounds())
		m.table(c.QueriesTable().Shown)
		m.table(changesTable(c))
		m.list(append([]string{c.DescribeMethod()}, c.Remarks()...))
		for _, evidence := range c.Explanation() {
			m.evidence(evidence)
		}
		m.verifications(c)
	}
	m.paragraph("%s", intervalLegend)
	m.end(results)
	return nil
}

// A changeField is one number of a change, for programs.
type changeField struct {
	name    string
	value   float64
	isKnown bool
}

func changeFields(c result.Change) []changeField {
	hasSides := c.Measured || c.FromZero
	isDecided := c.Undecidable == ""
	return []changeField{
		{"old", c.Old, hasSides},
		{"new", c.New, hasSides},
		{"change_percent", c.Percent, c.Measured},
		{"low_percent", c.Low, isDecided},
		{"high_percent", c.High, isDecided},
		{"p", c.P, isDecided},
	}
}

// withValue adds the label that is compared, with the new side's value.
func withValue(c *answer.Comparison, labels map[string]string) map[string]string {
	labels = maps.Clone(labels)
	if c.Label != "" {
		_, labels[c.Label] = c.Values()
	}
	return labels
}

func (w *jsonWriter) Comparisons(results *Results) error {
	for _, c := range answer.WithQueries(results.Answer.Comparisons) {
		base, _ := c.Values()
		slower, faster := c.Causes()
		w.write(slices.Concat(
			object{{"type", "comparison"}, {"phase", c.New.Phase}, {"labels", withValue(c, c.New.Labels)}},
			keyMembers(c.Part),
			object{
				{"method", c.Method}, {"confidence", c.Confidence()}, {"old_runs", c.OldRuns}, {"new_runs", c.NewRuns},
				{"figures", changeMembers(c.Changes)}, {"too_few_samples", list(c.Thin)}, {"differences", list(c.Differences)},
				{"settings", c.New.Settings}, {"left_out", ids(c.LeftOut())},
				{"compare", nullable(c.Label, c.Label != "")}, {"base", nullable(base, c.Label != "")},
				{"verdict", c.Verdict}, {"reason", c.Reason}, {"flaws", list(c.Flaws)}, {"work_differences", list(c.Work)},
				{"rounds_needed", nullable(c.RoundsNeeded, c.RoundsNeeded > 0)}, {"rounds_if_real", nullable(c.RoundsIfReal, c.RoundsIfReal > 0)},
				{"slower", withPlans(c, slower)}, {"faster", withPlans(c, faster)}, {"errors", list(c.Errors())},
				{"slowdowns", slowdownObjects(c.Slowdowns())}, {"resolves_percent", numberOrNull(c.Resolves, c.Resolves > 0)},
				{"assumed_noise_percent", nullable(c.Leading().NoisePercent(), c.Leading().NoiseAssumed)}, {"sequential", c.Sequential},
			},
			verifiedMembers(c),
			w.cautions(results, results.Answer.Warnings, nil)))
	}
	return w.err
}

func slowdownObjects(slowdowns []result.Slowdown) []object {
	objects := []object{}
	for _, s := range slowdowns {
		members := object{
			{"name", nullable(s.Part.Name, s.Part.Name != "")}, {"step", nullable(s.Part.Step, s.Part.Step != "")},
			{"figure", figure.Of(s.Figure).Column()},
		}
		for _, field := range changeFields(s.Change) {
			members = append(members, member{field.name, numberOrNull(field.value, field.isKnown)})
		}
		objects = append(objects, members)
	}
	return objects
}

func changeMembers(changes []result.Change) object {
	var byFigure object
	for _, change := range changes {
		var members object
		for _, field := range changeFields(change) {
			members = append(members, member{field.name, numberOrNull(field.value, field.isKnown)})
		}
		members = append(members, member{"significant", change.Significant}, member{"undecidable", nullable(change.Undecidable, change.Undecidable != "")})
		if change.AtLeast || change.AtMost {
			members = append(members, member{"old_timed_out", change.AtMost}, member{"new_timed_out", change.AtLeast})
		}
		byFigure = append(byFigure, member{figure.Of(change.Figure).Column(), members})
	}
	return byFigure
}

func (s *sheetWriter) Comparisons(results *Results) error {
	columns := slices.Concat(s.identityColumns(), table.Texts("method"), table.Numbers("old_runs", "new_runs"), table.Texts("figure"))
	for _, field := range changeFields(result.Change{}) {
		columns = append(columns, table.Column{Title: field.name})
	}
	columns = slices.Concat(columns, table.Texts("significant", "undecidable", "base", "verdict"), table.Numbers("rounds_needed", "rounds_if_real"), table.Texts("reason"))
	sheet := s.open(columns)
	for _, c := range answer.WithQueries(results.Answer.Comparisons) {
		base, _ := c.Values()
		for _, change := range c.Changes {
			cells := s.identity(string(c.New.Phase), withValue(c, labelsAndSettings(c.New)), c.Part)
			cells = append(cells, string(c.Method), strconv.Itoa(c.OldRuns), strconv.Itoa(c.NewRuns), figure.Of(change.Figure).Column())
			for _, field := range changeFields(change) {
				cells = append(cells, numberOrEmpty(field.value, field.isKnown))
			}
			cells = append(cells, strconv.FormatBool(change.Significant), change.Undecidable, base, string(c.Verdict),
				numberOrEmpty(float64(c.RoundsNeeded), c.RoundsNeeded > 0), numberOrEmpty(float64(c.RoundsIfReal), c.RoundsIfReal > 0))
			sheet.Add(append(cells, c.Reason)...)
		}
	}
	return sheet.Err()
}
