package answer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Comparison is one of package result, with the names of its sides.
type Comparison struct {
	*result.Comparison
	BaseName  string
	OtherName string
}

// verdictFindings has a finding for each comparison. Several are summed up first.
func (b *builder) verdictFindings() []Finding {
	var findings []Finding
	for _, c := range b.Comparisons {
		findings = append(findings, c.finding(b.Study.Varying))
	}
	if len(findings) < 2 {
		return findings
	}
	return slices.Insert(firstFew(findings, mostFindings, "comparison"), 0, overview(b.Comparisons))
}

func (c *Comparison) finding(varying []string) Finding {
	tones := map[result.Verdict]Tone{result.Better: Good, result.Worse: Bad, result.Invalid: Bad}
	finding := Finding{
		Kind:    KindVerdict,
		Subject: study.Join(", ", c.OtherName+" against "+c.BaseName, study.Labels(c.New.Labels).Only(varying...).String(), result.Describe(nil, c.Part)),
		Text:    c.Answer(),
		Detail:  study.Join(" ", c.queriesSentence(), c.workSentence(), c.speedSentence(), c.errorSentence(), c.mediansSentence()),
		Tone:    tones[c.Verdict],
		Tables:  append(c.Explanation(), Filled(c.changesTable(), c.differencesTable())...),
	}
	if c.Queries != nil {
		finding.Tables = slices.Concat([]Table{c.QueriesTable()}, finding.Tables)
	}
	if finding.Detail != "" {
		finding.Text += "." // Sentences follow it.
	}
	return finding
}

// mediansSentence explains why the verdict's change is not the one that a reader
// works out from the medians beside it. It is empty if the two are about equal.
func (c *Comparison) mediansSentence() string {
	const noticeable = 1 // percent, or points
	change := c.Change(c.DecidedBy)
	if c.Verdict == result.Invalid || c.Method != result.Paired || !change.Measured || math.Abs(change.Percent-change.BetweenMedians()) < noticeable {
		return ""
	}
	unit := figure.Of(change.Figure).ComparedUnit()
	return fmt.Sprintf("The change is the mean of the %d rounds' own changes, which cancels drift. The medians, %s and %s, differ by %s.",
		c.NewRuns, unit.Format(change.Old), unit.Format(change.New), change.Format(change.BetweenMedians()))
}

// DescribeMethod says how the changes were told from noise.
func (c *Comparison) DescribeMethod() string {
	if c.IsOfQuerySet() && c.Method != result.Paired {
		return fmt.Sprintf("medians of %d baseline and %d new runs, assuming at least %d%% noise in each query", c.OldRuns, c.NewRuns, result.AssumedQueryNoise)
	}
	switch c.Method {
	case result.Bootstrap:
		return fmt.Sprintf("one run on each side, assuming %d%% noise between runs, or more if a block bootstrap over windows shows it", result.AssumedNoise)
	case result.Assumed:
		return fmt.Sprintf("medians of %d baseline and %d new runs, assuming %d%% noise between runs, or more if they show it", c.OldRuns, c.NewRuns, result.AssumedNoise)
	case result.Paired:
		test := "a paired t test"
		if c.Sequential {
			test = "a sequential t test, which allows for the stopping"
		}
		return fmt.Sprintf("medians of %d rounds, and the mean of their changes: %s", c.NewRuns, test)
	default:
		return fmt.Sprintf("medians of %d baseline and %d new runs: a Mann-Whitney U test, allowing for correlation", c.OldRuns, c.NewRuns)
	}
}

// Shown returns the changes, without the shares that are 0 on both sides.
// For a query set, QueriesTable takes the place of its transactions' figures.
func (c *Comparison) Shown() []result.Change {
	return slices.DeleteFunc(c.Findings(), func(change result.Change) bool {
		if source := figure.Of(change.Figure).Source; c.Queries != nil && (source == figure.Transactions || source == figure.Queries) {
			return true
		}
		return change.IsShare() && change.Old == 0 && change.New == 0 && change.Percent == 0 && !change.Significant
	})
}

// LeftOut returns the runs of both sides that do not count.
func (c *Comparison) LeftOut() []*result.Run { return slices.Concat(c.Old.LeftOut(), c.New.LeftOut()) }

// Remarks returns what is to be said below the comparison's figures.
func (c *Comparison) Remarks() []string {
	var remarks []string
	for _, change := range c.Shown() {
		note := "note: " + change.Undecidable
		if change.Measured && change.Undecidable != "" && !slices.Contains(remarks, note) {
			remarks = append(remarks, note)
		}
	}
	if len(c.Thin) > 0 {
		remarks = append(remarks, "note: too few samples for "+strings.Join(c.Thin, ", "))
	}
	for _, run := range c.LeftOut() {
		remarks = append(remarks, DescribeLeftOut(run))
	}
	for _, difference := range c.Differences {
		remarks = append(remarks, "differs: "+DescribeDifferences(difference))
	}
	return remarks
}

// DescribeLeftOut says that a run does not count, and why.
func DescribeLeftOut(run *result.Run) string {
	return fmt.Sprintf("left out: run %s, which is %s", result.Quote(run.ID), run.Outcome)
}

// DescribeDifferences gives the exact old and new value of each fact.
func DescribeDifferences(differences ...result.Difference) string {
	var all []string
	for _, d := range differences {
		what := d.Category + " " + result.Quote(d.Name)
		if d.Category == d.Name {
			what = d.Name
		}
		all = append(all, fmt.Sprintf("%s was %s, is %s", what, result.Quote(d.Old), result.Quote(d.New)))
	}
	return strings.Join(all, "; ")
}
