package output

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/analysis"
	"github.com/benchpipe/benchpipe/pkg/result"
)

func minute(micros int64) string { return time.UnixMicro(micros).UTC().Format("2006-01-02T15:04Z") }

func describeHistory(h *result.History) string {
	return fmt.Sprintf("%d runs in %d invocations, from %s to %s", len(h.Runs), len(h.Points), minute(h.Runs[0].StartMicros), minute(h.Newest().Runs[0].StartMicros))
}

// current returns the median of a trend's last level, and its newest value.
func current(t result.Trend) (level, newest float64) {
	return t.Levels[len(t.Levels)-1].Median, t.Values[len(t.Values)-1]
}

func formatValue(figure string, value float64) string {
	if (result.Change{Figure: figure}).IsShare() {
		return fmt.Sprintf("%.3g%%", value)
	}
	return column(figure).format(value)
}

func describeLevels(h *result.History) string {
	var words []string
	for _, t := range h.Trends {
		if level, newest := current(t); level != 0 || newest != 0 {
			words = append(words, fmt.Sprintf("%s %s (newest %s)", column(t.Figure).title(), formatValue(t.Figure, level), formatValue(t.Figure, newest)))
		}
	}
	return "current level: " + strings.Join(words, ", ")
}

func levelTitles() []string { return []string{"from", "figure", "before", "after", "change", "run"} }

func levelCells(c result.LevelChange) []string {
	return []string{minute(c.First.StartMicros), column(c.Figure).title(), formatValue(c.Figure, c.Old), formatValue(c.Figure, c.New), c.Format(c.Percent), c.First.ID}
}

func describeDifferences(differences []result.Difference) string {
	var all []string
	for _, d := range differences {
		all = append(all, describeDifference(d))
	}
	return strings.Join(all, "; ")
}

func (t *table) Trends(histories []*result.History, report *analysis.Report) {
	line := func(lead string, cells []string) {
		_, _ = fmt.Fprintf(t.out, "%s %-17s %-12s %12s %12s %9s  %s\n", lead, cells[0], cells[1], cells[2], cells[3], cells[4], result.Quote(cells[5]))
	}
	for _, h := range histories {
		t.prose("trend %s", h)
		t.comment("%s", describeHistory(h))
		changes := h.Changes()
		if len(changes) == 0 {
			t.comment("no change of level")
		} else {
			line("#", levelTitles())
		}
		for i, change := range changes {
			line(" ", levelCells(change))
			if last := i == len(changes)-1 || !slices.Equal(changes[i+1].Differences, change.Differences); last && len(change.Differences) > 0 {
				t.prose("differs: %s", describeDifferences(change.Differences))
			}
		}
		t.prose("%s", describeLevels(h))
	}
	t.end(report)
}

func (w *jsonWriter) Trends(histories []*result.History, report *analysis.Report) {
	for _, h := range histories {
		var levels, newest object
		for _, t := range h.Trends {
			level, value := current(t)
			levels, newest = append(levels, member{column(t.Figure).title(), numberOrNull(level, true)}), append(newest, member{column(t.Figure).title(), numberOrNull(value, true)})
		}
		_ = w.write(slices.Concat(object{{"type", "trend"}, {"phase", h.Phase}, {"labels", h.Labels}}, keyMembers(h.Part), object{
			{"settings", h.Settings}, {"runs", len(h.Runs)}, {"invocations", len(h.Points)}, {"level", levels}, {"newest", newest},
		}, cautions(report)))
		for _, c := range h.Changes() {
			_ = w.write(slices.Concat(object{{"type", "change"}, {"run", c.First.ID}, {"phase", h.Phase}, {"labels", c.First.Labels}}, keyMembers(h.Part), object{
				{"settings", h.Settings}, {"start_us", c.First.StartMicros}, {"figure", column(c.Figure).title()},
				{"before", numberOrNull(c.Old, true)}, {"after", numberOrNull(c.New, true)}, {"change_percent", numberOrNull(c.Percent, true)},
				{"differences", list(c.Differences)},
			}))
		}
	}
}

func (s *sheet) Trends(histories []*result.History, _ *analysis.Report) {
	s.write(slices.Concat([]string{"type", "run"}, s.identityTitles(), []string{"start_us", "figure", "before", "after", "change_percent", "differences"}))
	for _, h := range histories {
		for _, c := range h.Changes() {
			s.write(slices.Concat([]string{"change", inert(c.First.ID)}, s.identity(string(h.Phase), labelsAndSettings(h.Configuration), h.Part), []string{
				strconv.FormatInt(c.First.StartMicros, 10), column(c.Figure).title(), number(c.Old), number(c.New), number(c.Percent), inert(describeDifferences(c.Differences)),
			}))
		}
	}
}
