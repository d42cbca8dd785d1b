package result

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The chance of a false verdict anywhere in the comparison of a query set is
// alpha. The geometric mean has half of it. The queries share the other half, by
// Bonferroni's rule.
const (
	geomeanAlpha    = alpha / 2
	allQueriesAlpha = alpha - geomeanAlpha
)

// queryNames returns, in order, the queries that any of the runs has.
func queryNames(runs ...*Run) []string {
	names := map[string]bool{}
	for _, run := range runs {
		for name := range run.Queries {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// IsOfQuerySet reports whether it compares a whole query set, or one of its queries.
func (c *Comparison) IsOfQuerySet() bool {
	lacksQueries := func(run *Run) bool { return len(run.Queries) == 0 }
	return c.Part == input.Key{Name: c.Part.Name} && !slices.ContainsFunc(c.olds, lacksQueries) && !slices.ContainsFunc(c.news, lacksQueries)
}

// Confidence returns the level of the interval of the leading change. It is
// higher for a query, whose interval must hold together with all the others'.
func (c *Comparison) Confidence() float64 {
	if c.IsOfQuerySet() && !c.IsWhole() {
		return 1 - c.queryLevel
	}
	return Confidence
}

// A querySide is what one query did in all the runs of a side.
type querySide struct {
	millis   []float64 // of each run; nil if some run has none
	finished int64
	timedOut int64
	failed   int64
}

func newQuerySide(runs []*Run, name string) querySide {
	var side querySide
	for _, run := range runs {
		q := run.Queries[name]
		side.finished += q.Finished
		side.timedOut += q.TimedOut
		side.failed += q.Failed
		if q.IsTimed() {
			side.millis = append(side.millis, q.Millis)
		}
	}
	if len(side.millis) < len(runs) {
		side.millis = nil
	}
	return side
}

func (s querySide) calls() int64         { return s.finished + s.timedOut + s.failed }
func (s querySide) alwaysTimedOut() bool { return s.timedOut > 0 && s.finished == 0 }
func (s querySide) alwaysFailed() bool   { return s.failed > 0 && s.failed == s.calls() }

// querySides returns what a query did on the old side, and on the new.
func (c *Comparison) querySides(name string) (before, after querySide) {
	return newQuerySide(c.olds, name), newQuerySide(c.news, name)
}

// decideQuerySet takes the place of decide where IsOfQuerySet.
func (c *Comparison) decideQuerySet(criteria Criteria) {
	names := queryNames(slices.Concat(c.olds, c.news)...)
	c.queryLevel = allQueriesAlpha / float64(len(names))
	if !c.IsWhole() {
		c.decideQuery(criteria.Limits)
		return
	}
	c.Thin = nil // The percentiles of all queries together decide nothing.
	var rows []*Comparison
	for _, name := range names {
		row := *c
		row.Part = input.Key{Name: name}
		row.Changes = nil
		row.decideQuery(criteria.Limits)
		row.checkValidity(criteria)
		rows = append(rows, &row)
	}
	c.Queries = rows
	c.decideByGeomean(criteria.Limits)
	slices.SortStableFunc(c.Queries, worstFirst)
}

func worstFirst(a, b *Comparison) int {
	rank := func(c *Comparison) int {
		switch {
		case c.Verdict == Invalid:
			return 0
		case c.Verdict == Worse && c.Leading().AtLeast:
			return 1
		case c.Verdict == Worse:
			return 2
		case c.Leading().Undecidable != "":
			return 3
		case c.Verdict == Better:
			return 5
		}
		return 4
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Leading().Percent, a.Leading().Percent))
}

// lead puts a change first, in place of any other of its figure.
func (c *Comparison) lead(change Change) {
	c.Changes = slices.DeleteFunc(c.Changes, func(other Change) bool { return other.Figure == change.Figure })
	c.Changes = slices.Insert(c.Changes, 0, change)
}

// decideQuery gives the verdict on one query.
func (c *Comparison) decideQuery(limits []Limit) {
	before, after := c.querySides(c.Part.Name)
	change := c.testTimes(figure.Mean, before.millis, after.millis, assumedQueryNoise(before, after), c.queryLevel)
	change.AtLeast = after.timedOut > 0
	change.AtMost = before.timedOut > 0
	trouble := c.describeTrouble(before, after)

	verdict := Inconclusive
	switch {
	case !change.Measured, before.alwaysTimedOut() && after.alwaysTimedOut():
		change.withdraw(trouble)
	case after.alwaysTimedOut() && before.timedOut == 0 && c.hasTimeoutOver(c.news, before):
		change.takeAsCertain()
		verdict = Worse
	case before.alwaysTimedOut() && after.timedOut+after.failed == 0 && c.hasTimeoutOver(c.olds, after):
		change.takeAsCertain()
		verdict = Better
	default:
		verdict = c.verdictOn(change, limits)
		if after.failed > before.failed && verdict != Worse {
			verdict = Inconclusive
		}
	}
	c.lead(change)
	c.settle(verdict, change)
	c.Trouble = trouble
	if trouble != "" {
		c.Reason = "it " + trouble
	}
}

// hasTimeoutOver reports whether the runs allowed a query as much time as it took
// on the other side. Runs of different invocations may have had other timeouts.
func (c *Comparison) hasTimeoutOver(runs []*Run, other querySide) bool {
	hasEqualLimits := *c.olds[0].QuerySet == *c.news[0].QuerySet
	return hasEqualLimits || float64(runs[0].QuerySet.TimeoutMicros)/1e3 > slices.Max(other.millis)
}

// takeAsCertain is for a query that always timed out on one side, and never on the other.
func (c *Change) takeAsCertain() {
	c.setInterval(interval{low: c.Percent, high: c.Percent}, alpha)
	c.NoiseAssumed = false
}

// describeTrouble says how often a query timed out, failed or was missing on
// each side. It is empty if it always finished.
func (c *Comparison) describeTrouble(before, after querySide) string {
	describe := func(side querySide) string {
		howOften := func(verb string, count int64) string {
			if count == side.calls() {
				return verb
			}
			return fmt.Sprintf("%s in %d of %d calls", verb, count, side.calls())
		}
		switch {
		case side.failed > 0:
			return howOften("failed", side.failed)
		case side.timedOut > 0:
			return howOften("timed out", side.timedOut)
		case side.calls() == 0:
			return "did not run"
		case side.millis == nil:
			return "did not always run"
		}
		return ""
	}
	old := describe(before)
	current := describe(after)
	switch {
	case old == "" && current == "":
		return ""
	case old == current:
		return old + " on both sides"
	case old == "":
		return current + " with " + c.SideName(c.New)
	case current == "":
		return old + " with " + c.SideName(c.Old)
	}
	return fmt.Sprintf("%s with %s, and %s with %s", current, c.SideName(c.New), old, c.SideName(c.Old))
}

// verdictOn judges a change in time. A side whose time is only a lower bound can
// neither win nor pass for the same.
func (c *Comparison) verdictOn(change Change, limits []Limit) Verdict {
	isWithinTolerance := max(-change.Low, change.High) <= c.Tolerance
	breaksLimit := slices.ContainsFunc(limits, func(limit Limit) bool {
		return limit.Figure == change.Figure && limit.exceededBy(change.Worsening())
	})
	switch {
	case change.Undecidable != "":
	case change.Significant && (!isWithinTolerance || breaksLimit):
		if verdict := change.direction(); verdict == Worse && !change.AtMost || verdict == Better && !change.AtLeast {
			return verdict
		}
	case isWithinTolerance && !change.AtLeast && !change.AtMost:
		return Same
	}
	return Inconclusive
}

// decideByGeomean gives the verdict on the whole set, once its queries have theirs.
func (c *Comparison) decideByGeomean(limits []Limit) {
	change := c.geomeanChange()
	c.lead(change)
	c.settle(c.verdictOn(change, limits), change)
	// A latency leaves out the calls that timed out, and must not pass a gate for that.
	for i := range c.Changes {
		if entry := figure.Of(c.Changes[i].Figure); entry.Source == figure.Transactions && entry.Unit == figure.Milliseconds {
			c.Changes[i].AtLeast = change.AtLeast
		}
	}

	timedOut := c.firstQuery(func(q *Comparison) bool { return q.Verdict == Worse && q.Leading().AtLeast })
	failing := c.firstQuery(func(q *Comparison) bool {
		before, after := c.querySides(q.Part.Name)
		return after.failed > before.failed
	})
	bounded := c.firstQuery(func(q *Comparison) bool { return q.isInGeomean() && (q.Leading().AtLeast || q.Leading().AtMost) })
	but := func(verdict Verdict, q *Comparison) {
		c.Verdict = verdict
		c.Reason = fmt.Sprintf("%s %s, but query %s %s", change.Figure, change.FormatBound(), Quote(q.Part.Name), q.Trouble)
	}
	switch {
	case !change.Measured:
		c.Reason = "no query has a time on both sides"
	case timedOut != nil && !change.AtMost:
		// Nobody knows how long it would have taken, so no gain can make up for it.
		c.Verdict = Worse
		c.Reason = fmt.Sprintf("%s %s, and query %s %s", change.Figure, change.FormatBound(), Quote(timedOut.Part.Name), timedOut.Trouble)
	case c.Verdict == Worse:
	case failing != nil:
		but(Inconclusive, failing)
	case c.Verdict == Better:
	case bounded != nil:
		but(Inconclusive, bounded)
	case c.Verdict == Same:
		c.Reason = fmt.Sprintf("%s is within %g%%", c.Reason, c.Tolerance)
	case c.Method == Bootstrap || c.Method == Assumed:
		c.RoundsNeeded = FewestRuns
	default:
		c.advise(change)
	}
}

func (c *Comparison) firstQuery(matches func(*Comparison) bool) *Comparison {
	if i := slices.IndexFunc(c.Queries, matches); i >= 0 {
		return c.Queries[i]
	}
	return nil
}

// isInGeomean reports whether a query's two times say anything about each other.
func (c *Comparison) isInGeomean() bool { return c.Leading().Undecidable == "" }

// LeftOutOfGeomean returns the names of the queries that have no time in some
// run, or that always timed out on both sides.
func (c *Comparison) LeftOutOfGeomean() []string {
	var names []string
	for _, query := range c.Queries {
		if !query.isInGeomean() {
			names = append(names, query.Part.Name)
		}
	}
	return names
}

// geomeanChange compares the geometric means over the same queries in every run.
func (c *Comparison) geomeanChange() Change {
	var names []string
	var squaredNoise float64
	var atLeast, atMost bool
	for _, query := range c.Queries {
		if query.isInGeomean() {
			names = append(names, query.Part.Name)
			squaredNoise += math.Pow(assumedQueryNoise(c.querySides(query.Part.Name)), 2)
			atLeast = atLeast || query.Leading().AtLeast
			atMost = atMost || query.Leading().AtMost
		}
	}
	if names == nil {
		return newChange(figure.Geomean, nil, nil)
	}
	geomeans := func(runs []*Run) []float64 {
		values := make([]float64, len(runs))
		for i, run := range runs {
			values[i], _ = run.geomeanOf(names)
		}
		return values
	}
	before := geomeans(c.olds)
	after := geomeans(c.news)
	// The queries' own noise averages out, but that of the machine does not.
	noise := math.Hypot(AssumedNoise/100.0, math.Sqrt(squaredNoise)/float64(len(names)))
	test := func(level float64) Change { return c.testTimes(figure.Geomean, before, after, noise, level) }

	change := test(alpha)
	if c.Method == UTest {
		// Four runs a side cannot reach a lower level. The queries, which are then
		// judged by a generous assumed noise, hardly use their share.
		change = c.test(figure.Geomean, c.Part, before, after, leadingAlpha)
	} else if change.Significant && change.P > geomeanAlpha {
		change = test(geomeanAlpha) // The interval must show why there is no verdict.
	}
	change.AtLeast = atLeast
	change.AtMost = atMost
	return change
}

// failingQueries returns a flaw for each query that never succeeded on a side.
// Unlike a script of a mix, a query may have been tried only once. The server's
// own statement_timeout counts too, since it leaves the query without a time.
func (c *Comparison) failingQueries() []stream.Flaw {
	if !c.IsOfQuerySet() {
		return nil
	}
	var flaws []stream.Flaw
	for _, name := range queryNames(slices.Concat(c.olds, c.news)...) {
		isKnown := func(flaw stream.Flaw) bool { return flaw.Kind == FlawAlwaysFailed && flaw.Subject == name }
		if !c.concerns(name) || slices.ContainsFunc(c.Flaws, isKnown) {
			continue
		}
		if before, after := c.querySides(name); before.alwaysFailed() || after.alwaysFailed() {
			reason := fmt.Sprintf("query %s %s", Quote(name), c.describeTrouble(before, after))
			flaws = append(flaws, stream.Flaw{Kind: FlawAlwaysFailed, Subject: name, Reason: reason})
		}
	}
	return flaws
}

// slowerQueries returns those whose verdict is Worse.
func (c *Comparison) slowerQueries() []Slowdown {
	var slower []Slowdown
	for _, query := range c.Queries {
		if query.Verdict == Worse {
			slower = append(slower, Slowdown{Part: query.Part, Change: query.Leading()})
		}
	}
	return slower
}
