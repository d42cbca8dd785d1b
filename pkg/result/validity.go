package result

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Invalid is the verdict on sides whose speeds say nothing, because they did not
// do the same work or not the work that was asked for. It overrules all others.
const Invalid Verdict = "invalid"

// The kinds of flaws that a comparison finds, besides those that runs declare.
const (
	FlawAlwaysFailed = "always_failed"  // the subject, a script, never succeeded
	FlawWork         = "different_work" // the subject is that of a WorkDifference
	// FlawReported is what bench-agg's table says of a comparison. The table lacks
	// the work, so its reader cannot find the flaw again.
	FlawReported = "reported"
)

// A flawFinder returns the flaws of one kind that a comparison has.
type flawFinder func(*Comparison) []stream.Flaw

// flawFinders returns all of them, with the most telling first. A flaw that one
// run shows by itself needs none: its producer lists it in the run's Details.
func flawFinders() []flawFinder {
	return []flawFinder{
		(*Comparison).declaredFlaws,
		(*Comparison).differentAnswers,
		(*Comparison).failingScripts,
		(*Comparison).failingQueries,
		(*Comparison).unequalWork,
	}
}

// checkValidity overrules the verdict if the comparison has a flaw, or could not see all the work.
func (c *Comparison) checkValidity(criteria Criteria) {
	c.withholdForPutOffWork()
	c.WorkMayDiffer = criteria.DifferentWork || c.variesVariable()
	c.Work = c.workDifferences()
	for _, find := range flawFinders() {
		c.Flaws = append(c.Flaws, find(c)...)
	}
	if len(c.Flaws) == 0 {
		return
	}
	c.Verdict = Invalid
	c.RoundsNeeded = 0
	c.RoundsIfReal = 0
	c.Resolves = 0

	const mostInReason = 3
	var reasons []string
	for _, flaw := range c.Flaws[:min(len(c.Flaws), mostInReason)] {
		reasons = append(reasons, flaw.Reason)
	}
	if more := len(c.Flaws) - mostInReason; more > 0 {
		reasons = append(reasons, fmt.Sprintf("and %d more", more))
	}
	c.Reason = strings.Join(reasons, "; ")
}

// variesVariable reports whether the user gave the sides' scripts different values.
// A suite takes values from how its database was loaded, which may be the very
// mistake, so there only those of --vary count, which are labels too.
func (c *Comparison) variesVariable() bool {
	run := c.New.Runs[0]
	return slices.ContainsFunc(c.Differences, func(d Difference) bool {
		name, isVariable := strings.CutPrefix(d.Name, "define.")
		_, isLabel := run.Labels[name]
		return isVariable && d.Old != "" && d.New != "" && (isLabel || run.Settings["suite"] == "")
	})
}

// OnlyWorkDiffers reports whether the verdict is Invalid, and would not be under
// Criteria.DifferentWork.
func (c *Comparison) OnlyWorkDiffers() bool {
	return c.Verdict == Invalid && !slices.ContainsFunc(c.Flaws, func(flaw stream.Flaw) bool { return flaw.Kind != FlawWork })
}

// SideName names Old or New within a sentence.
func (c *Comparison) SideName(side *Configuration) string {
	switch {
	case c.Label != "":
		return Quote(c.Label) + "=" + Quote(side.Runs[0].Labels[c.Label])
	case side == c.Old:
		return "the baseline"
	}
	return "the new side"
}

// workOf adds up what runs say of their work.
func workOf(runs []*Run) stream.Details {
	var all stream.Details
	for _, run := range runs {
		all.Add(new(run.Details.OfWork()))
	}
	return all
}

// concerns reports whether a script is within the part that is compared.
func (c *Comparison) concerns(script string) bool { return c.Part.Name == "" || c.Part.Name == script }

// declaredFlaws returns those that the producers found, once for each side and subject.
func (c *Comparison) declaredFlaws() []stream.Flaw {
	var flaws []stream.Flaw
	for _, side := range []*Configuration{c.Old, c.New} {
		seen := map[[2]string]bool{}
		for _, flaw := range workOf(side.Counted()).Flaws {
			if key := [2]string{flaw.Kind, flaw.Subject}; !seen[key] && c.matters(flaw) {
				seen[key] = true
				namesSide := flaw.Kind == FlawReported || flaw.Kind == stream.FlawSetting && strings.EqualFold(c.Label, flaw.Subject)
				if !namesSide {
					flaw.Reason = "with " + c.SideName(side) + ", " + flaw.Reason
				}
				flaws = append(flaws, flaw)
			}
		}
	}
	return flaws
}

// matters reports whether a declared flaw bears on the comparison. A setting that
// was given to both sides alike, and was not varied, says nothing about either.
func (c *Comparison) matters(flaw stream.Flaw) bool {
	if flaw.Kind != stream.FlawSetting {
		return true
	}
	for label := range c.New.Runs[0].Labels {
		if strings.EqualFold(label, flaw.Subject) {
			return true
		}
	}
	return slices.ContainsFunc(c.Differences, func(d Difference) bool { return d.Name == "set."+flaw.Subject })
}

// failingScripts returns a flaw for each script that failed whenever a side tried it.
func (c *Comparison) failingScripts() []stream.Flaw {
	olds := triesOf(c.Old)
	news := triesOf(c.New)
	var flaws []stream.Flaw
	for _, script := range workOf(slices.Concat(c.Old.Counted(), c.New.Counted())).Tries {
		before := olds[script.Name]
		after := news[script.Name]
		var where string
		switch {
		case !c.concerns(script.Name):
			continue
		case alwaysFailed(before, after) && alwaysFailed(after, before):
			if c.isRareInReplay(script) {
				continue
			}
			where = "on both sides"
		case alwaysFailed(before, after):
			where = "with " + c.SideName(c.Old)
			script = before
		case alwaysFailed(after, before):
			where = "with " + c.SideName(c.New)
			script = after
		default:
			continue
		}
		reason := fmt.Sprintf("script %s failed all %d times %s", Quote(script.Name), script.Failed, where)
		flaws = append(flaws, stream.Flaw{Kind: FlawAlwaysFailed, Subject: script.Name, Reason: reason})
	}
	return flaws
}

// ToleratedInReplay is the share of a replay's transactions that may fail without
// spoiling its figures. A real log has some that no copy can repeat, such as a
// monitor's queries.
const ToleratedInReplay = 0.01

// isRareInReplay reports whether a shape has too few of a replay's transactions to
// matter. If it fails on both sides, the replay's fidelity accounts for it.
func (c *Comparison) isRareInReplay(shape stream.Tries) bool {
	var transactions int64
	for _, tries := range workOf(slices.Concat(c.Old.Counted(), c.New.Counted())).Tries {
		transactions += tries.OK + tries.Failed
	}
	return c.IsWhole() && c.New.Runs[0].IsReplay() && float64(shape.Failed) <= ToleratedInReplay*float64(transactions)
}

func triesOf(side *Configuration) map[string]stream.Tries {
	byName := map[string]stream.Tries{}
	for _, tries := range workOf(side.Counted()).Tries {
		byName[tries.Name] = tries
	}
	return byName
}

// alwaysFailed reports whether a side's failures of a script are more than the
// bad luck of a rare script that fails now and then on either side.
func alwaysFailed(side, other stream.Tries) bool {
	const (
		fewestFailures = 3
		mostChance     = 0.005
	)
	switch {
	case side.OK > 0 || side.Failed == 0:
		return false
	case other.OK == 0:
		return side.Failed+other.Failed >= fewestFailures
	case other.Failed == 0 && side.Failed >= fewestFailures:
		return true
	}
	// This is Fisher's exact test: the chance that equal sides give all the
	// successes to the other one.
	otherTries := other.OK + other.Failed
	logChance := logChoose(otherTries, other.OK) - logChoose(otherTries+side.Failed, other.OK)
	return logChance < math.Log(mostChance)
}

// logChoose returns the logarithm of the binomial coefficient.
func logChoose(n, k int64) float64 {
	logFactorial := func(n int64) float64 {
		value, _ := math.Lgamma(float64(n) + 1)
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// unequalWork returns a flaw for each difference in work that is too large.
func (c *Comparison) unequalWork() []stream.Flaw {
	var flaws []stream.Flaw
	for _, difference := range c.Work {
		if difference.Invalidates {
			flaws = append(flaws, stream.Flaw{Kind: FlawWork, Subject: difference.Subject(), Reason: c.DescribeWork(difference)})
		}
	}
	return flaws
}
