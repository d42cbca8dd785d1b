package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The kinds of findings that come from bench-run --verify.
const (
	KindAnswers Kind = "answers"
	KindPlans   Kind = "plans"
	KindIndexes Kind = "indexes"
)

// mostNamed is how many statements or indexes one sentence names.
const mostNamed = 3

// A PlanPair is a changed plan, before and after.
type PlanPair struct {
	result.PlanChange
	Title      string // names the statement
	BeforeName string // of the side, with the plan's blocks
	AfterName  string
}

// verifiedFindings has the answers and the plans of each pair of sides that is compared.
func (b *builder) verifiedFindings() []Finding {
	var findings []Finding
	seen := map[string]bool{}
	for _, c := range b.Comparisons {
		verified := c.Verified()
		if verified == nil {
			continue
		}
		// Comparisons of single scripts, or at several loads, share one pair of sides.
		verified.Name = ""
		pair := fmt.Sprint(verified.Old.ID, verified.Old.Side, verified.New.ID, verified.New.Side)
		if seen[pair] {
			continue
		}
		seen[pair] = true
		var subject string
		if len(b.Comparisons) > 1 {
			subject = study.Join(", ", c.OtherName+" against "+c.BaseName, b.sideName(c.New.Labels, c.Label))
		}
		findings = append(findings, c.answersFinding(subject, verified), c.plansFinding(subject, verified))
	}
	return firstFew(findings, mostFindings, "finding")
}

// sideName names a side of a verification by its labels, but for those to leave out.
func (b *builder) sideName(labels map[string]string, leftOut ...string) string {
	return study.Labels(labels).Only(b.Study.Varying...).Without(study.ClientsLabel, study.RateLabel).Without(leftOut...).String()
}

// VerifiedTables returns the comparison's answers, plans and indexes, if it has any.
func (c *Comparison) VerifiedTables() []Table {
	verified := c.Verified()
	if verified == nil {
		return nil
	}
	tables := slices.Concat(c.answersFinding("", verified).Tables, c.plansFinding("", verified).Tables)
	if c.IsWhole() {
		tables = append(tables, Filled(c.indexesTable(verified))...)
	}
	return tables
}

// DescribeAnswers says in a sentence whether two sides answered alike.
func DescribeAnswers(answers *result.Answers) string {
	if answers == nil {
		return "Answers were not compared, since the sides come from different runs of bench-run."
	}
	partlyEqual := answers.PartlyEqual()
	compared := answers.Equal + len(partlyEqual) + len(answers.Different)
	var text string
	switch {
	case len(answers.Different) > 0:
		names := nameFirst(answers.Different, "; ", func(e result.AnswerEntry) string { return result.DescribeStatement(e.StatementID) })
		text = fmt.Sprintf("Different answers to %d of %s: %s.", len(answers.Different), study.Plural(compared, "statement"), names)
	case compared == 0:
		text = "No answer could be compared."
	case compared == 1:
		text = "The same answer to the 1 statement that was compared."
	default:
		text = fmt.Sprintf("The same answers to all %s that were compared.", study.Plural(compared, "statement"))
	}
	if count := len(answers.FailedAlike); count > 0 {
		text += fmt.Sprintf(" The equal ones include %d that always failed on both sides.", count)
	}
	var rest []string
	if len(partlyEqual) > 0 {
		var columns []string
		for _, entry := range partlyEqual {
			columns = append(columns, entry.UnstableColumns...)
		}
		names := study.Distinct(columns, result.Quote)
		rest = append(rest, fmt.Sprintf("the unstable columns of %s (%s)",
			study.Plural(len(partlyEqual), "statement"), nameFirst(names, ", ", func(name string) string { return name })))
	}
	if count := len(answers.Unstable) - len(partlyEqual); count > 0 {
		rest = append(rest, study.Plural(count, "unstable statement")+", whose results change from run to run")
	}
	if count := len(answers.NotCounted); count > 0 {
		rest = append(rest, study.Plural(count, "statement")+" not counted")
	}
	if len(rest) > 0 {
		text += " Values left unchecked: " + strings.Join(rest, "; ") + "."
	}
	return text
}

// nameFirst names the first few of some things, and counts the rest.
func nameFirst[T any](things []T, separator string, name func(T) string) string {
	var names []string
	for _, thing := range things[:min(len(things), mostNamed)] {
		names = append(names, name(thing))
	}
	if more := len(things) - mostNamed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, separator)
}

func (c *Comparison) answersFinding(subject string, verified *result.Verified) Finding {
	answers := verified.Answers()
	finding := Finding{Kind: KindAnswers, Subject: subject, Text: DescribeAnswers(answers)}
	if answers == nil {
		return finding
	}
	switch {
	case len(answers.Different) > 0 && c.WorkMayDiffer:
		finding.Detail = "The work is meant to differ, so the verdict stands."
	case len(answers.Different) > 0:
		finding.Tone = Bad
		finding.Detail = "bench-run has shown the differing rows on standard error."
		if first := answers.Different[0]; first.Text != "" {
			finding.Detail = "The first is " + table.Shorten(first.Text, longestName/2) + ". " + finding.Detail
		}
	case answers.Equal+len(answers.PartlyEqual()) > len(answers.FailedAlike):
		finding.Tone = Good
	}
	if unlisted := verified.New.Unlisted; unlisted > 0 {
		finding.Detail = study.Join(" ", finding.Detail, "The stream had no room for "+study.Plural(unlisted, "more statement")+".")
	}

	type row struct {
		result.AnswerEntry
		answer string
	}
	var rows []row
	add := func(answer string, entries []result.AnswerEntry) {
		for _, entry := range entries {
			rows = append(rows, row{entry, answer})
		}
	}
	add("different", answers.Different)
	add("unstable", answers.Unstable)
	add("not counted", answers.NotCounted)
	add("equal", answers.FailedAlike)
	finding.Tables = Filled(Tabulate("Answers", rows,
		TextColumn("statement", func(r row) string { return c.statementInTable(r.StatementID, r.Text) }),
		TextColumn("answer", func(r row) string { return r.answer }),
		TextColumn("why", func(r row) string { return r.Reason }),
	).withMeasure("other than the plainly equal"))
	return finding
}

// statementName names a statement as a step is named, as in "payment: 12: UPDATE ...".
func statementName(id stream.StatementID, text string) string {
	return study.Join(": ", id.Name, fmt.Sprint(id.Command), table.Shorten(text, longestName))
}

// DescribePlans says in a sentence which plans changed.
func DescribePlans(verified *result.Verified) string {
	changes := verified.Plans()
	explained := verified.Explained()
	switch {
	case explained == 0:
		return "No plan could be compared."
	case len(changes) == 0:
		return fmt.Sprintf("No plan changed, of %d.", explained)
	}
	summaries := study.Distinct(changes, func(change result.PlanChange) string { return change.Summary })
	return fmt.Sprintf("%d of %s changed. %s.", len(changes), study.Plural(explained, "plan"), nameFirst(summaries, ". ", func(s string) string { return s }))
}

func (c *Comparison) plansFinding(subject string, verified *result.Verified) Finding {
	changes := verified.Plans()
	finding := Finding{Kind: KindPlans, Subject: subject, Text: DescribePlans(verified)}
	if len(changes) == 0 && verified.Explained() > 0 {
		finding.Tone = Good
	}
	if len(changes) > 0 && verified.Old.ID != verified.New.ID {
		finding.Detail = "The sides come from different runs of bench-run, so their blocks may be for different values."
	}
	for _, change := range changes {
		finding.Plans = append(finding.Plans, PlanPair{
			PlanChange: change,
			Title:      statementName(change.StatementID, change.Text),
			BeforeName: study.Join(", ", c.BaseName, describeBlocks(change.BlocksBefore)),
			AfterName:  study.Join(", ", c.OtherName, describeBlocks(change.BlocksAfter)),
		})
	}
	blocks := Column[result.PlanChange]{
		Title: "blocks",
		Cell: func(change result.PlanChange) string {
			if change.BlocksBefore == nil || change.BlocksAfter == nil {
				return ""
			}
			return figure.Count.Format(float64(*change.BlocksBefore)) + " → " + figure.Count.Format(float64(*change.BlocksAfter))
		},
		Fields: []Field[result.PlanChange]{
			{"blocks, old", func(change result.PlanChange) string { return plainBlocks(change.BlocksBefore) }},
			{"blocks, new", func(change result.PlanChange) string { return plainBlocks(change.BlocksAfter) }},
		},
	}
	finding.Tables = Filled(Tabulate("Changed plans", changes,
		TextColumn("statement", func(change result.PlanChange) string { return c.statementInTable(change.StatementID, change.Text) }),
		blocks,
		TextColumn("change", func(change result.PlanChange) string { return change.Summary }),
	).withMeasure("by the blocks added to a call").withNote("By the blocks that one call hit or read, with the same values."))
	return finding
}

func describeBlocks(blocks *int64) string {
	if blocks == nil {
		return ""
	}
	return study.Plural(*blocks, "block")
}

func plainBlocks(blocks *int64) string {
	if blocks == nil {
		return ""
	}
	return fmt.Sprint(*blocks)
}

// PlanBeside returns a function that gives the changed plans of what a cause names, as one line.
func (c *Comparison) PlanBeside() func(result.Cause) string {
	var changes []result.PlanChange
	if verified := c.Verified(); verified != nil {
		changes = verified.Plans()
	}
	return func(cause result.Cause) string {
		summaries := study.Distinct(changes, func(change result.PlanChange) string {
			if change.Concerns(cause) {
				return change.Summary
			}
			return ""
		})
		return nameFirst(summaries, "; ", func(s string) string { return s })
	}
}

// speedSentence gives the change in speed that different answers keep out of the verdict.
func (c *Comparison) speedSentence() string {
	isAnswer := func(flaw stream.Flaw) bool { return flaw.Kind == result.FlawAnswer }
	if leading := c.Leading(); leading.Measured && slices.ContainsFunc(c.Flaws, isAnswer) {
		return fmt.Sprintf("Speed, had the answers been the same: %s.", leading)
	}
	return ""
}
