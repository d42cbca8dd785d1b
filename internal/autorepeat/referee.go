package autorepeat

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Referee says when an experiment is over. It is a [load.Referee]. A nil one
// stands for a fixed number of rounds, and may be asked IsOver and Conclusion.
// Its methods are safe for concurrent use.
type Referee struct {
	design         stream.Design
	configurations int
	now            func() time.Time

	mutex       sync.Mutex
	start       time.Time
	runs        []*result.Run
	comparisons *result.Comparisons // as of the latest look; nil before the first
	lookedAt    int                 // the rounds at that look
	ending      ending
}

// An ending is why an experiment is over.
type ending int

const (
	notOver ending = iota
	allDecided
	budgetSpent
	roundsSpent
)

// New returns the referee of a plan, or nil without --repeat auto. The incidental
// labels are compared only if nothing else is varied. The budget runs from now.
func New[C any](o Options, p plan.Plan[C], incidental ...string) (*Referee, error) {
	if !o.Enabled {
		return nil, nil
	}
	var labels []map[string]string
	for _, configuration := range p.Configurations {
		labels = append(labels, configuration.Labels)
	}
	label, err := o.chooseLabel(labels, incidental)
	if err != nil {
		return nil, err
	}
	design := stream.Design{
		Repeat:        stream.RepeatAuto,
		Compare:       label,
		Base:          o.base,
		BudgetMicros:  cmp.Or(o.budget, DefaultBudget).Microseconds(),
		Tolerance:     o.tolerance,
		DifferentWork: o.differentWork,
	}
	return &Referee{design: design, configurations: len(labels), now: time.Now, start: time.Now()}, nil
}

// Design returns what the stream records of the experiment.
func (r *Referee) Design() *stream.Design { return &r.design }

func (r *Referee) budget() time.Duration {
	return time.Duration(r.design.BudgetMicros) * time.Microsecond
}

// Announce says what lies ahead. each is the least that a run takes, or 0 if that is not known.
func (r *Referee) Announce(each time.Duration) string {
	text := fmt.Sprintf("rounds of %d runs until the comparison by %s has a verdict, for at most %s", r.configurations, r.design.Compare, r.budget())
	if least := result.FewestSequentialRounds * time.Duration(r.configurations) * each; least > r.budget() {
		text += fmt.Sprintf("; that is short, since %d rounds take over %s", result.FewestSequentialRounds, least)
	}
	return text
}

// Observe takes a measured run, and reports whether the experiment goes on.
func (r *Referee) Observe(measured *load.Result) (moreFollow bool) { return r.add(runOf(measured)) }

// runOf returns a run as a reader of the stream finds it, with all that a verdict rests on.
func runOf(measured *load.Result) *result.Run {
	run := result.NewRun(measured.Header, measured.Outcome, &measured.Total, measured.Elapsed, stats.Percentiles(50, 99)...)
	run.Details = measured.Details
	run.Warnings = measured.Warnings
	run.Total().AddDetails(&run.Details)
	run.AddQueries(measured.ByName())
	tally := func(name, step string, summary *stats.Summary) {
		if summary.Total() > 0 {
			run.Tally.Add(&input.Entry{Record: &stream.Window{Name: name, Step: step}, Summary: summary})
		}
	}
	for i := range measured.Names {
		tally(measured.Name(i), "", &measured.Names[i])
	}
	for i := range measured.Steps {
		name, step := measured.StepName(i)
		tally(name, step, &measured.Steps[i])
	}
	return run
}

func (r *Referee) add(run *result.Run) (moreFollow bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.runs = append(r.runs, run)
	if len(r.runs)%r.configurations != 0 {
		return true
	}
	rounds := r.rounds()
	elapsed := r.now().Sub(r.start)
	switch {
	case elapsed+elapsed/time.Duration(rounds) > r.budget():
		r.ending = budgetSpent
	case rounds == MostRounds:
		r.ending = roundsSpent
	}
	if r.ending != notOver || r.isLookDue() {
		r.look()
		if r.undecided() == 0 {
			r.ending = allDecided
		}
	}
	return r.ending == notOver
}

// rounds returns the number of those that are complete.
func (r *Referee) rounds() int { return len(r.runs) / r.configurations }

// isLookDue spaces out late looks, since one takes time in proportion to the rounds.
func (r *Referee) isLookDue() bool {
	const everyRoundUpTo = 50
	return r.rounds() > r.lookedAt+r.lookedAt/everyRoundUpTo
}

// look compares the runs so far. The design in their headers says how.
func (r *Referee) look() {
	r.comparisons = result.CompareLabel(r.runs, r.design.Compare, "", result.Criteria{})
	r.lookedAt = r.rounds()
}

// undecided counts the comparisons that need more rounds. In the first few the
// test does not allow for stopping, so only the verdict invalid counts there.
func (r *Referee) undecided() int {
	count := 0
	for _, c := range r.comparisons.List {
		isTooEarly := r.lookedAt < result.FewestSequentialRounds
		if c.Verdict == result.Inconclusive && !c.Withheld || isTooEarly && c.Verdict != result.Invalid {
			count++
		}
	}
	return count
}

// IsOver reports whether no further round is to be made.
func (r *Referee) IsOver() bool {
	if r == nil {
		return false
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.ending != notOver
}

// Conclusion returns lines that say why the experiment ended, and what it found.
// There are none if something else ended it.
func (r *Referee) Conclusion() []string {
	if !r.IsOver() {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	rounds := study.Plural(r.rounds(), "round")
	var lines []string
	switch {
	case len(r.comparisons.List) == 0:
		lines = append(lines, "stopped after "+rounds+", since no two configurations differ only in "+r.design.Compare)
	case r.ending == allDecided && slices.ContainsFunc(r.comparisons.List, func(c *result.Comparison) bool { return c.Withheld }):
		lines = append(lines, "stopped after "+rounds+", since more would decide nothing")
	case r.ending == allDecided:
		lines = append(lines, "decided after "+rounds)
	case r.ending == budgetSpent:
		lines = append(lines, fmt.Sprintf("the budget of %s is spent after %s", r.budget(), rounds))
	default:
		lines = append(lines, "stopped after "+rounds+", the most there can be")
	}
	for _, c := range r.comparisons.List {
		verdict := (&answer.Comparison{Comparison: c}).Answer()
		if c.Method != result.Paired && c.Verdict != result.Invalid {
			verdict = "one round is too few to compare; raise --budget, or shorten the runs"
		}
		lines = append(lines, r.subjectOf(c)+": "+verdict)
	}
	return lines
}

// subjectOf names a comparison among the others.
func (r *Referee) subjectOf(c *result.Comparison) string {
	var all []*result.Configuration
	for _, other := range r.comparisons.List {
		all = append(all, other.New)
	}
	shared := study.Labels(c.New.Labels).Only(result.VaryingLabels(all)...)
	return study.Join(", ", c.SideName(c.New)+" against "+c.SideName(c.Old), shared.String())
}
