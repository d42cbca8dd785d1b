package output

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

func minute(micros int64) string { return time.UnixMicro(micros).UTC().Format("2006-01-02T15:04Z") }

func describeExtent(t *answer.Trend) string {
	return fmt.Sprintf("%d runs in %d invocations, from %s to %s",
		len(t.Runs), len(t.Points), minute(t.Runs[0].StartMicros), minute(t.Newest().Runs[0].StartMicros))
}

func describeLevels(t *answer.Trend) string {
	var words []string
	for _, course := range t.Trends {
		if level, newest := answer.Current(course); level != 0 || newest != 0 {
			name := course.Figure
			words = append(words, fmt.Sprintf("%s %s (newest %s)", figure.Of(name).Column(), comparedCell(name, level), comparedCell(name, newest)))
		}
	}
	return "current level: " + strings.Join(words, ", ")
}

func levelColumns() []table.Column {
	return slices.Concat(table.Texts("from", "figure"), table.Numbers("before", "after", "change"), table.Texts("run"))
}

func levelCells(c result.LevelChange) []string {
	var percent string
	if !c.FromZero {
		percent = c.Format(c.Percent)
	}
	return []string{
		minute(c.First.StartMicros), figure.Of(c.Figure).Column(),
		comparedCell(c.Figure, c.Old), comparedCell(c.Figure, c.New), percent, result.Quote(c.First.ID),
	}
}

func (t *textWriter) Trends(results *Results) error {
	for _, trend := range results.Answer.Trends {
		t.prose("trend %s", trend)
		t.comment("%s", describeExtent(trend))
		switch {
		case len(trend.Steps) > 0:
			t.levelChanges(slices.Concat(trend.Steps...))
		case len(trend.Departures) > 0:
			t.comment("no new level yet, but the newest result has left the old one")
		default:
			t.comment("no change of level")
		}
		t.prose("%s", describeLevels(trend))
	}
	t.end(results, results.Answer.Warnings)
	return nil
}

// levelChanges says what differs once, below the changes that share it.
func (t *textWriter) levelChanges(changes []result.LevelChange) {
	rows := table.New(levelColumns())
	for _, change := range changes {
		rows.Add(levelCells(change)...)
	}
	lines := rows.Lines(0)
	t.line(commentMark, lines[0])
	for i, change := range changes {
		t.line(rowMark, lines[1+i])
		isLastToShare := i == len(changes)-1 || !slices.Equal(changes[i+1].Differences, change.Differences)
		if isLastToShare && len(change.Differences) > 0 {
			t.prose("differs: %s", answer.DescribeDifferences(change.Differences...))
		}
	}
}

func (m *markdownWriter) Trends(results *Results) error {
	m.findings(results.Answer)
	for _, trend := range results.Answer.Trends {
		rows := table.New(levelColumns(), []table.Column{{Title: "differs", Kind: table.Text, Optional: true}})
		for _, change := range slices.Concat(trend.Steps...) {
			rows.Add(append(levelCells(change), answer.DescribeDifferences(change.Differences...))...)
		}
		m.paragraph("### Trend %s", trend.String())
		m.paragraph("**Changes of level: %s**, over %s", strconv.Itoa(len(rows.Rows)), describeExtent(trend))
		m.table(rows)
		m.paragraph("%s", describeLevels(trend))
	}
	m.end(results)
	return nil
}

func (w *jsonWriter) Trends(results *Results) error {
	for _, t := range results.Answer.Trends {
		var levels, newest object
		for _, course := range t.Trends {
			level, value := answer.Current(course)
			key := figure.Of(course.Figure).Column()
			levels = append(levels, member{key, number(level)})
			newest = append(newest, member{key, number(value)})
		}
		departed := []string{}
		for _, departure := range t.Departures {
			departed = append(departed, figure.Of(departure.Figure).Column())
		}
		w.write(slices.Concat(
			object{{"type", "trend"}, {"phase", t.Phase}, {"labels", t.Labels}},
			keyMembers(t.Part),
			object{
				{"settings", t.Settings}, {"runs", len(t.Runs)}, {"invocations", len(t.Points)},
				{"level", levels}, {"newest", newest}, {"off_level", departed},
			},
			w.cautions(results, results.Answer.Warnings, nil)))
		for _, c := range slices.Concat(t.Steps...) {
			w.write(slices.Concat(
				object{{"type", "change"}, {"run", c.First.ID}, {"phase", t.Phase}, {"labels", c.First.Labels}},
				keyMembers(t.Part),
				object{
					{"settings", t.Settings}, {"start_us", c.First.StartMicros}, {"figure", figure.Of(c.Figure).Column()},
					{"before", number(c.Old)}, {"after", number(c.New)}, {"change_percent", numberOrNull(c.Percent, !c.FromZero)},
					{"differences", list(c.Differences)},
				}))
		}
	}
	return w.err
}

func (s *sheetWriter) Trends(results *Results) error {
	sheet := s.open(slices.Concat(table.Texts("type", "run"), s.identityColumns(), table.Numbers("start_us"), table.Texts("figure"),
		table.Numbers("before", "after", "change_percent"), table.Texts("differences")))
	for _, t := range results.Answer.Trends {
		identity := s.identity(string(t.Phase), labelsAndSettings(t.Configuration), t.Part)
		for _, c := range slices.Concat(t.Steps...) {
			sheet.Add(slices.Concat([]string{"change", c.First.ID}, identity, []string{
				strconv.FormatInt(c.First.StartMicros, 10), figure.Of(c.Figure).Column(),
				figure.Plain(c.Old), figure.Plain(c.New), numberOrEmpty(c.Percent, !c.FromZero), answer.DescribeDifferences(c.Differences...),
			})...)
		}
	}
	return sheet.Err()
}
