package answer

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// winner returns the name of the better side, or "" if neither is. Nothing wins
// by, or against, runs that are all incomplete, or that may have hidden work.
func (c *Comparison) winner() string {
	if c.PutOffWork || !c.Old.Counted()[0].Complete() || !c.New.Counted()[0].Complete() {
		return ""
	}
	return map[result.Verdict]string{result.Better: c.OtherName, result.Worse: c.BaseName}[c.Verdict]
}

// soleWinner returns the side that wins some of the comparisons while no other
// wins any, or "". Nothing wins while a comparison is invalid.
func soleWinner(comparisons []*Comparison) string {
	if countVerdicts(comparisons)[result.Invalid] > 0 {
		return ""
	}
	if winners := study.Distinct(comparisons, (*Comparison).winner); len(winners) == 1 {
		return winners[0]
	}
	return ""
}

// describeWins says how many of the comparisons a side wins.
func describeWins(winner string, comparisons []*Comparison) string {
	wins := 0
	for _, c := range comparisons {
		if c.winner() == winner {
			wins++
		}
	}
	return winner + " wins " + describeShare(wins, len(comparisons))
}

// describeShare words some of a number of comparisons.
func describeShare(some, all int) string {
	switch {
	case some < all:
		return fmt.Sprintf("%d of %d comparisons", some, all)
	case all == 1:
		return "the comparison"
	case all == 2:
		return "both comparisons"
	}
	return fmt.Sprintf("all %d comparisons", all)
}

// overview sums up several verdicts. It names a side that alone wins any, and
// otherwise says how each side did against the base.
func overview(comparisons []*Comparison) Finding {
	const mostSides = 6
	finding := Finding{Kind: KindVerdict}
	counts := countVerdicts(comparisons)
	sides := result.Partition(comparisons, func(c *Comparison) string { return c.OtherName })
	switch winner := soleWinner(comparisons); {
	case winner != "" && len(sides) == 1:
		finding.Text = describeWins(winner, comparisons) + "."
		if len(counts) > 1 {
			finding.Detail = "The verdicts: " + describeCounts(counts) + "."
		}
	case len(sides) == 1 || len(sides) > mostSides:
		finding.Text = fmt.Sprintf("%d comparisons: %s.", len(comparisons), describeCounts(counts))
	default:
		var outcomes []string
		for _, side := range sides {
			outcomes = append(outcomes, describeSide(side))
		}
		finding.Text = "Against " + comparisons[0].BaseName + ", " + strings.Join(outcomes, "; ") + "."
	}
	finding.Text = withResidence(finding.Text, sidesOf(comparisons))
	finding.Text = study.Join(" ", finding.Text, slowdownsClause(comparisons))
	switch {
	case counts[result.Invalid] > 0:
		finding.Tone = Bad
	case counts[result.Worse] > 0 && counts[result.Better] > 0 && len(sides) > 1: // That is a ranking.
	case counts[result.Worse] > 0:
		finding.Tone = Bad
	case counts[result.Better] > 0:
		finding.Tone = Good
	}
	return finding
}

// describeSide says how one side did in its comparisons with the base.
func describeSide(comparisons []*Comparison) string {
	first := comparisons[0]
	counts := countVerdicts(comparisons)
	verdict := string(first.Verdict)
	if first.Verdict == result.Same {
		verdict = "the same"
	}
	switch {
	case len(comparisons) == 1:
		return first.OtherName + " is " + verdict
	case len(counts) == 1:
		return first.OtherName + " is " + verdict + " in " + describeShare(len(comparisons), len(comparisons))
	}
	return first.OtherName + " has " + describeCounts(counts)
}

func countVerdicts(comparisons []*Comparison) map[result.Verdict]int {
	counts := map[result.Verdict]int{}
	for _, c := range comparisons {
		counts[c.Verdict]++
	}
	return counts
}

// describeCounts gives the bad news first, as in "1 worse, 2 better".
func describeCounts(counts map[result.Verdict]int) string {
	var words []string
	for _, verdict := range []result.Verdict{result.Invalid, result.Worse, result.Better, result.Same, result.Inconclusive} {
		if counts[verdict] > 0 {
			words = append(words, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return strings.Join(words, ", ")
}
