// Package answer decides what to say about a result, and in which order. It
// takes runs and warnings and gives plain values. bench-agg's formats and
// bench-plot's report only lay those out, so they cannot disagree.
//
// The numbers come from package result, and the names of configurations from
// package study. This package knows nothing of formats.
package answer

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// Options say what is asked. With the zero value, the answer is to the question
// that the input plainly poses: a trend for many days, a verdict for an
// experiment or for a few files, and otherwise a summary.
type Options struct {
	// Compared is a label whose values are each set against Base, or else
	// against the first.
	Compared string
	Base     string
	// Baseline holds the runs against which the others are set, if it is not nil.
	Baseline []*result.Run
	// Files are the input's, in order. The first is the baseline of the others.
	Files []string

	Trend TrendChoice
	// WithRuns says what there is to say of the runs beside a trend, too.
	WithRuns bool

	// Judged are the runs to compare or to follow over time, with all their
	// parts. By default they are the measured runs that are no trials, as wholes.
	Judged []*result.Run
	// Percentiles are those to compare. By default they are all that the runs have.
	Percentiles []string
	// Criteria may name further figures to compare and to follow.
	Criteria result.Criteria
	// Limits are those of the gate on regressions.
	Limits []result.Limit

	// Warnings are those of the collector, about the input and about every run.
	Warnings []warning.Warning
	// AnyPhase means that the phases were chosen, so a lone load is no surprise.
	AnyPhase bool
	// NameRuns makes warnings name a run by its labels, and not by its id.
	NameRuns bool
	// NoTiles leaves the tiles out, for a format that has none. Finding the best of
	// many configurations takes a comparison for each.
	NoTiles bool
}

// A TrendChoice says whether runs are followed over time.
type TrendChoice int

// The choices.
const (
	TrendIfDaily TrendChoice = iota // if they span many days, and nothing is compared
	TrendAlways
	TrendNever
)

// An Answer is all that there is to say about a result.
type Answer struct {
	// Findings are in the order in which to read them. The first is the headline.
	Findings []Finding
	// Tiles are the few figures that stand out.
	Tiles []Tile
	// Warnings give once what several runs share.
	Warnings []warning.Warning
	// EachWarning has them for every run.
	EachWarning []warning.Warning
	// Notes say where figures are less sure than they look.
	Notes []warning.Warning
	// Rulings has one for each of the Limits.
	Rulings []result.Ruling

	// The rest is what the findings rest on, for layouts that go into detail.

	Study       *study.Study
	Comparisons []*Comparison
	Unmatched   []string // what only one side of the comparisons has
	Trends      []*Trend // one with a single point shows nothing yet
	// OfRuns is false if the answer is only about trends.
	OfRuns bool
}

// A Finding is one thing to say, with its evidence.
type Finding struct {
	Kind    Kind    `json:"kind"`
	Subject string  `json:"subject"` // what it is about; empty if there is only one thing
	Text    string  `json:"text"`
	Detail  string  `json:"detail"` // further sentences, of less weight
	Tone    Tone    `json:"tone"`
	Tables  []Table `json:"-"`
	// Plans are the changed ones, in a finding of KindPlans.
	Plans []PlanPair `json:"-"`
}

// A Kind says what a finding is about.
type Kind string

// The kinds, in the order of their findings.
const (
	KindTrend     Kind = "trend"
	KindVerdict   Kind = "verdict"
	KindCapacity  Kind = "capacity"
	KindResult    Kind = "result"
	KindPerMinute Kind = "per_minute"
	KindOutage    Kind = "outage"
	KindFailures  Kind = "failures"
	KindWaits     Kind = "waits"
	KindNote      Kind = "note"
	KindHint      Kind = "hint"
)

// A Tone says whether a finding is good news.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Good    Tone = "good"
	Bad     Tone = "bad"
)

// String gives the whole finding on one line, without its tables.
func (f Finding) String() string {
	return study.Join(" ", study.Join(": ", f.Subject, f.Text), f.Detail)
}

// A Tile is a figure that stands out, ready to be shown.
type Tile struct {
	Label  string `json:"label"`
	Value  string `json:"value"`
	Detail string `json:"detail"`
	Alarm  bool   `json:"alarm"`
}

// Headline returns the one thing to read, or "" if there is nothing to say.
func (a *Answer) Headline() string {
	if len(a.Findings) == 0 {
		return ""
	}
	return study.Join(": ", a.Findings[0].Subject, a.Findings[0].Text)
}

// A builder works an answer out.
type builder struct {
	*Answer
	options Options
	runs    []*result.Run // of all phases
	judged  []*result.Run
	// otherLabels are those that could be compared, if none was.
	otherLabels []string
}

// New answers a question about runs, among which are their warm-ups and loads.
// An error means that what was asked for does not fit them.
func New(runs []*result.Run, options Options) (*Answer, error) {
	b := &builder{Answer: new(Answer), options: options, runs: runs, judged: options.Judged}
	b.Study = study.New(runs, study.Options{Ignore: options.Criteria.Ignore, PoolFiles: options.Compared != ""})
	if b.judged == nil {
		b.options.Criteria.WholeOnly = true
		b.judged = slices.DeleteFunc(slices.Clone(runs), func(run *result.Run) bool {
			return run.Phase != stream.PhaseRun || run.Labels[study.TrialLabel] != ""
		})
	}
	if err := b.findTrends(); err != nil {
		return nil, err
	}
	b.OfRuns = !slices.ContainsFunc(b.Trends, (*Trend).HasCourse) || options.WithRuns || options.Compared != ""
	if b.OfRuns {
		if err := b.compare(); err != nil {
			return nil, err
		}
	}
	b.Findings = b.findings()
	if !options.NoTiles {
		b.Tiles = b.tiles()
	}
	b.warn()
	b.Rulings = b.rulings()
	return b.Answer, nil
}

// findings puts first what was asked, then what went wrong, and then what explains.
func (b *builder) findings() []Finding {
	if !b.OfRuns {
		return slices.Concat(b.trendFindings(), b.outageFindings())
	}
	return slices.Concat(
		b.trendFindings(),
		b.verdictFindings(),
		b.verifiedFindings(),
		b.resultFindings(),
		b.perMinuteFindings(),
		b.outageFindings(),
		b.failureFindings(),
		b.waitFindings(),
		b.indexFindings(),
		b.noteFindings(),
		b.hintFindings(),
	)
}

// mostFindings is how many of one kind can still be read.
const mostFindings = 24

// firstFew keeps a list of findings of one kind short, and says what it left out.
func firstFew(findings []Finding, most int, noun string) []Finding {
	if len(findings) <= most {
		return findings
	}
	more := Finding{Kind: findings[0].Kind, Text: "And " + study.Plural(len(findings)-most, "more "+noun) + "; bench-agg lists them all."}
	return append(findings[:most:most], more)
}

// wholeRunFigures returns those that some judged run has, such as write_amp.
func (b *builder) wholeRunFigures() []string {
	var names []string
	for _, entry := range figure.OfWholeRuns() {
		if entry.Comparable && slices.ContainsFunc(b.judged, func(run *result.Run) bool { return run.Total().Has(entry.Name) }) {
			names = append(names, entry.Name)
		}
	}
	return append(names, figure.Names(result.MetricsOf(b.judged))...)
}

func (b *builder) limitedFigures() []string {
	var names []string
	for _, limit := range b.options.Limits {
		names = append(names, limit.Figure)
	}
	return names
}
