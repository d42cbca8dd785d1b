package answer

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	gateOption   = "--max-regression"
	putOffAdvice = "the runs wrote in short turns, which can hide a slowdown, so run without --interleave"
	// timeoutsRanked explains why a percentile is not the one in the table.
	timeoutsRanked = "counting timeouts as the slowest, "
)

// rulings words what each limit makes of the trends or else of the comparisons.
func (b *builder) rulings() []result.Ruling {
	var rulings []result.Ruling
	for _, limit := range b.options.Limits {
		ruling := result.Ruling{Gate: gateOption + " " + limit.String()}
		if b.options.Trend == TrendAlways {
			b.ruleOnTrends(&ruling, limit)
		} else {
			b.ruleOnComparisons(&ruling, limit)
		}
		rulings = append(rulings, ruling)
	}
	return rulings
}

// record adds a message to the list for a judgement, unless that is a pass.
func record(ruling *result.Ruling, judgement result.Judgement, subject fmt.Stringer, finding string) {
	message := func(outcome string) string {
		return fmt.Sprintf("%s %s for %s: %s", ruling.Gate, outcome, subject, finding)
	}
	switch judgement {
	case result.Failed:
		ruling.Failures = append(ruling.Failures, message("failed"))
	case result.Uncertain:
		ruling.Inconclusive = append(ruling.Inconclusive, message("is inconclusive"))
	case result.Unjudged:
		ruling.Obstacles = append(ruling.Obstacles, message("cannot be judged"))
	case result.Passed:
	}
}

// obstruct adds an obstacle that every limit shares, and so names none.
func obstruct(ruling *result.Ruling, reason string) {
	ruling.Obstacles = append(ruling.Obstacles, gateOption+" cannot be judged: "+reason)
}

func (b *builder) ruleOnComparisons(ruling *result.Ruling, limit result.Limit) {
	if len(b.Comparisons)+len(b.Unmatched) == 0 {
		obstruct(ruling, "there is no run to compare")
	}
	for _, message := range b.Unmatched {
		obstruct(ruling, message+"; --ignore-label and --where change what is matched")
	}
	for _, c := range b.Comparisons {
		if c.Verdict == result.Invalid {
			// Every limit shares this failure, so it names none.
			ruling.Failures = append(ruling.Failures, fmt.Sprintf("%s failed for %s: %s", gateOption, c, c.Answer()))
			continue
		}
		change, isRanked := c.GatedChange(limit.Figure)
		finding := c.describeChange(change)
		if isRanked {
			finding = timeoutsRanked + finding
		}
		switch judgement := c.Judge(limit, b.options.Limits); judgement {
		case result.Unjudged:
			record(ruling, judgement, c, change.Undecidable)
		case result.Uncertain:
			advice := "make more repeats"
			if c.PutOffWork {
				advice = putOffAdvice
			} else if change.AtLeast || c.TimeoutsHide(limit.Figure) {
				advice = "allow a longer timeout"
			}
			record(ruling, judgement, c, finding+"; "+advice)
		default:
			record(ruling, judgement, c, finding)
		}
	}
}

// describeChange gives a change with its interval. That of paired rounds does not
// lead from one median to the other, and so is not worded as if it did.
func (c *Comparison) describeChange(change result.Change) string {
	interval := fmt.Sprintf("(%s to %s)", change.Format(change.Low), change.Format(change.High))
	if change.NoiseAssumed {
		interval += fmt.Sprintf(", assuming %d%% noise between runs", change.NoisePercent())
	}
	if change.AtLeast {
		interval = "or more, since a query timed out"
	} else if c.TimeoutsHide(change.Figure) {
		interval = "or more, since transactions timed out"
	}
	if c.Method != result.Paired {
		return describeMovement(change) + " " + interval
	}
	unit := figure.Of(change.Figure).ComparedUnit()
	return fmt.Sprintf("%s changed by %s %s, as the mean of %d rounds' own changes; the medians are %s and %s",
		change.Figure, change.Format(change.Percent), interval, c.NewRuns, unit.Limit(change.Old), unit.Limit(change.New))
}

// describeMovement says from what to what a figure went.
func describeMovement(change result.Change) string {
	unit := figure.Of(change.Figure).ComparedUnit()
	text := fmt.Sprintf("%s went from %s to %s", change.Figure, unit.Limit(change.Old), unit.Limit(change.New))
	if change.IsShare() {
		text += " of all transactions"
	}
	if change.FromZero {
		return text
	}
	return text + ", " + change.Format(change.Percent)
}

func (b *builder) ruleOnTrends(ruling *result.Ruling, limit result.Limit) {
	var histories []*result.History
	for _, t := range b.Trends {
		histories = append(histories, t.History)
	}
	if len(histories) == 0 {
		obstruct(ruling, "there is no complete run")
	}
	for _, h := range result.Current(histories) {
		b.ruleOnNewestWork(ruling, h)
		gated, isRanked := h.Gated(limit.Figure)
		departure := gated.Departure(limit.Figure)
		judgement := departure.Judge(limit)
		finding := describeDeparture(departure)
		if judgement == result.Failed {
			finding += howToAccept(departure.First)
		} else if regression := gated.Regression(limit); regression != nil {
			judgement = result.Failed
			finding = fmt.Sprintf("%s, and has not recovered in %d results", describeMovement(regression.Change), regression.Results) + howToAccept(regression.First)
		} else if doubt := doubtAboutNewest(h, limit.Figure); doubt != "" && judgement != result.Unjudged {
			judgement = result.Uncertain
			finding += "; " + doubt
		}
		if isRanked {
			finding = timeoutsRanked + finding
		}
		record(ruling, judgement, h, finding)
	}
}

// doubtAboutNewest says why a history's newest result may be worse in a figure
// than it looks, so that no limit can pass. Otherwise it returns "".
func doubtAboutNewest(h *result.History, name string) string {
	entry := figure.Of(name)
	isTime := name == figure.Geomean || entry.Source == figure.Transactions && entry.Unit == figure.Milliseconds
	for _, run := range h.Newest().Runs {
		timedOut := run.AnyQueryTimedOut()
		if h.Part.Name != "" {
			timedOut = run.Queries[h.Part.Name].TimedOut > 0
		}
		switch {
		case timedOut && isTime:
			return "a query timed out, so the true time is greater"
		case run.TimeoutsHide(h.Part, name):
			return "transactions timed out, so the true time is greater"
		case run.Details.PutOffWork && !entry.Share:
			return putOffAdvice
		}
	}
	return ""
}

func howToAccept(first *result.Run) string {
	return "; if the new level is meant to stay, add --accept " + result.Quote(first.ID)
}

// acceptWarnings name each accepted run that is not there. That is no error,
// since old nights get deleted, and a mistyped one leaves the gate failing.
func (b *builder) acceptWarnings() []warning.Warning {
	var warnings []warning.Warning
	for _, id := range b.options.Criteria.Accepted {
		if !slices.ContainsFunc(b.judged, func(run *result.Run) bool { return run.ID == id && run.Complete() }) {
			warnings = append(warnings, warning.New(warning.OptionIgnored, "--accept "+id, "--accept %s names no complete run of the input", result.Quote(id)))
		}
	}
	return warnings
}

func describeDeparture(d result.Departure) string {
	switch {
	case d.Run == nil:
		return "the newest run has no data for it"
	case !d.Measured:
		return fmt.Sprintf("it takes %d earlier results to know the spread, and there are %d", result.FewestEarlier, d.Earlier)
	}
	return fmt.Sprintf("in run %s %s, where the %d results before allow %s to %s",
		result.Quote(d.Run.ID), describeMovement(d.Change), d.Earlier, d.Format(d.Low), d.Format(d.High))
}
