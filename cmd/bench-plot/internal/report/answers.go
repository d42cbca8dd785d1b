package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// An Answer is one of the sentences that a report opens with.
type Answer struct {
	Subject, Text string
	Detail        string
	Mood          Mood
	Tables        []Table // the evidence
}

// A Mood says how an answer is to be taken.
type Mood string

// The moods, besides the neutral one.
const (
	Good Mood = "good"
	Bad  Mood = "bad"
)

func (a Answer) String() string { return join(" ", join(": ", a.Subject, a.Text), a.Detail) }

// firstAnswers keeps a list of answers short enough to be read.
func firstAnswers(answers []Answer, most int, noun string) []Answer {
	if len(answers) <= most {
		return answers
	}
	return append(answers[:most:most], Answer{Text: "And " + plural(len(answers)-most, "more "+noun) + "; bench-agg lists them all."})
}

// answers returns what there is to say besides verdicts and trends.
func (s *study) answers(hasVerdicts bool) (answers []Answer) {
	for _, g := range s.groups {
		answers = append(answers, g.capacityAnswers()...)
		if len(g.configurations) == 1 && g.searches == nil {
			answers = append(answers, Answer{Subject: g.name, Text: g.configurations[0].sentence()})
		} else if g.searches == nil && !hasVerdicts {
			answers = append(answers, Answer{Subject: g.name, Text: g.sentence()})
		}
	}
	return append(firstAnswers(answers, mostVerdicts, "result"), s.outageAnswers()...)
}

// sentence sums a configuration up.
func (c *configuration) sentence() string {
	run, row := c.typical.Run, c.summary.Row()
	noun, shown := wordsFor(run).noun, tail(run)
	if row["ok"] == 0 {
		return "No " + noun + " succeeded."
	}
	text := format(row, "tps") + " " + noun + "s a second for " + chart.Elapsed.Format(math.Round(row[result.Seconds]*10)/10)
	if _, known := row[shown]; known {
		text += ", with a " + shown + " latency of " + format(row, shown)
	}
	if c.summary.Runs > 1 {
		text += ", as the median of " + plural(c.summary.Runs, "run")
	}
	return text + "."
}

// sentence gives the range of a group that has no verdict, and names no winner.
func (g *group) sentence() string {
	figure, what := "tps", wordsFor(g.model()).perSecond()
	if g.unitsDiffer() {
		figure, what = "ops_per_sec", opsPerSecond
	}
	byFigure := func(a, b tableRow) int { return cmp.Compare(a.figures[figure], b.figures[figure]) }
	rows := slices.SortedStableFunc(slices.Values(g.rows()), byFigure)
	lowest, highest := rows[0], rows[len(rows)-1]
	return fmt.Sprintf("%s range from %s (%s) to %s (%s).", what, format(lowest.figures, figure), lowest.name, format(highest.figures, figure), highest.name)
}

// noteAnswers give the text of --note.
func (s *study) noteAnswers(of []*measurement) (answers []Answer) {
	for _, same := range partition(of, func(m *measurement) string { return m.Note }) {
		if same[0].Note == "" {
			continue
		}
		answer := Answer{Text: "Note: " + same[0].Note}
		if len(same) < len(s.measurements) {
			names := distinct(same, func(m *measurement) string { return m.of.labels.only(s.varying...).String() })
			answer.Subject = strings.Join(names[:min(len(names), mostListed)], "; ")
		}
		answers = append(answers, answer)
	}
	return firstAnswers(answers, mostVerdicts, "note")
}
