package answer

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

const differentWorkOption = "--different-work"

// workSentence says what a difference in work means for the verdict, if there is one.
func (c *Comparison) workSentence() string {
	switch {
	case len(c.Work) == 0:
		return ""
	case c.OnlyWorkDiffers():
		return "The speeds are of different work. If that is meant, give " + differentWorkOption + "."
	case c.Verdict == result.Invalid:
		return ""
	}
	text := "The work differs: " + c.DescribeWork(c.Work[0])
	if more := len(c.Work) - 1; more > 0 {
		text += ", and " + study.Plural(more, "more difference")
	}
	return text + "."
}

// workTable lists what the sides did not have or do alike.
func (c *Comparison) workTable() Table {
	const mostListed = 10
	type difference = result.WorkDifference
	side := func(title string, of func(difference) float64) Column[difference] {
		column := NumberColumn(title, figure.Number, of)
		column.Cell = func(d difference) string { return d.Format(of(d)) }
		return column
	}
	measure := "though not so as to void the verdict"
	switch {
	case c.WorkMayDiffer:
		measure = "as is meant"
	case c.OnlyWorkDiffers():
		measure = "which " + differentWorkOption + " would allow"
	case c.Verdict == result.Invalid:
		measure = "beyond the noise"
	}
	if len(c.Work) > mostListed {
		measure += fmt.Sprintf(" (the first %d of %d)", mostListed, len(c.Work))
	}
	return Tabulate("Work that differs", c.Work[:min(len(c.Work), mostListed)],
		TextColumn("name", func(d difference) string { return table.Shorten(d.Subject(), longestName) }),
		side("old", func(d difference) float64 { return d.Old }),
		side("new", func(d difference) float64 { return d.New }),
	).withMeasure(measure).withNote("Work that differs, " + measure + ".")
}

// invalidTrendFindings name the histories whose newest runs did not do the work
// of those before them, whatever their levels show.
func (b *builder) invalidTrendFindings() []Finding {
	var histories []*result.History
	for _, t := range b.Trends {
		histories = append(histories, t.History)
	}
	current := result.Current(histories)
	var findings []Finding
	for _, t := range b.Trends {
		if !slices.Contains(current, t.History) {
			continue
		}
		if c := t.NewestAgainstValid(b.options.Criteria); c != nil {
			text := fmt.Sprintf("The newest result, against run %s, is invalid: %s.", result.Quote(c.Old.Runs[0].ID), c.Reason)
			findings = append(findings, Finding{Kind: KindTrend, Subject: t.Name, Text: text, Tone: Bad})
		}
	}
	return findings
}

// ruleOnNewestWork fails a trend's gate if the newest runs did not do the work of
// those before them. An empty table would otherwise pass as a gain.
func (b *builder) ruleOnNewestWork(ruling *result.Ruling, h *result.History) {
	if c := h.NewestAgainstValid(b.options.Criteria); c != nil {
		message := fmt.Sprintf("%s failed for %s in run %s, against run %s: %s",
			gateOption, h, result.Quote(c.New.Runs[0].ID), result.Quote(c.Old.Runs[0].ID), c.Answer())
		if c.OnlyWorkDiffers() {
			message += howToAccept(c.New.Runs[0])
		}
		ruling.Failures = append(ruling.Failures, message)
	}
}
