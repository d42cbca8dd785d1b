// Package result says what a set of runs means: which are repeats of one
// configuration, their summary, how two configurations compare, and the outages
// and the capacity that the runs report. It does no input or output. Every tool
// renders its answers, so their figures cannot differ.
//
// A Run holds Figures for its transactions as a whole and for any parts of
// them, such as a script or a step. Group sorts runs into Configurations, and
// Compare matches those of two sets.
package result

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Run is what one run measured.
type Run struct {
	stream.Run
	File      string // that it was read from, if any
	Outcome   stream.Outcome
	EndMicros int64
	// Parts holds the run's totals. The zero key stands for all its transactions.
	Parts map[input.Key]Figures
	// Series is needed only to compare a part of one run with that of one other.
	Series map[input.Key]*Series
	Events []*stream.Event
	// Outages are cut to the part of the run that was read.
	Outages []Outage
	// Warnings are the reasons to distrust its figures, the producers' own first.
	Warnings []warning.Warning
	// Notes say where its figures are less sure than they look.
	Notes []string
	// Details are those of its #end lines. The storage figures belong in its total too.
	Details stream.Details
	// Timeouts has for each part how many of its transactions timed out, at most.
	Timeouts map[input.Key]int64
	// ranked has the figures of each part with timeouts, in which the percentiles rank those last.
	ranked map[input.Key]Figures
	// Queries has the time of each query, by name, if the run is of a query set.
	Queries map[string]QueryTime
	// Tally is needed only for the scripts and steps among a comparison's Causes.
	Tally Tally
}

// NewRun returns the run that a generator has just made, as a reader of its
// stream would find it.
func NewRun(header stream.Run, outcome stream.Outcome, total *stats.Summary, elapsed time.Duration, percentiles ...stats.Figure) *Run {
	return &Run{Run: header, Outcome: outcome, EndMicros: header.StartMicros + elapsed.Microseconds(),
		Parts: map[input.Key]Figures{{}: Measure(&header, total, elapsed, percentiles...)}}
}

// Total returns the figures of all the run's transactions.
func (r *Run) Total() Figures { return r.Parts[input.Key{}] }

// Engine returns the run's engine without its variant, which is how the names
// of its own settings begin, or "".
func (r *Run) Engine() string {
	engine, _, _ := strings.Cut(r.Labels[EngineLabel], ":")
	return engine
}

// Complete reports whether the run was made and read to its end.
func (r *Run) Complete() bool { return r.Outcome == stream.Complete }

// Pool gives one run the facts of several: each with all the values that they
// have for it. It is complete if they all are, and has no figures yet.
func Pool(runs ...*Run) *Run {
	pool := &Run{Run: runs[0].Run, Outcome: stream.Complete}
	pool.Settings = allValues(runs, func(r *Run) map[string]string { return r.Settings })
	pool.Versions = allValues(runs, func(r *Run) map[string]string { return r.Versions })
	pool.Host = allValues(runs, func(r *Run) map[string]string { return r.Host })
	pool.Note = allValues(runs, func(r *Run) map[string]string { return map[string]string{"": r.Note} })[""]
	for _, run := range runs {
		if pool.EndMicros = max(pool.EndMicros, run.EndMicros); !run.Complete() {
			pool.Outcome = run.Outcome
		}
	}
	return pool
}

func allValues(runs []*Run, facts func(*Run) map[string]string) map[string]string {
	seen := map[string][]string{}
	for _, run := range runs {
		for name, value := range facts(run) {
			seen[name] = append(seen[name], value)
		}
	}
	joined := map[string]string{}
	for name, values := range seen {
		slices.Sort(values)
		joined[name] = strings.Join(slices.Compact(values), " or ")
	}
	return joined
}

// Describe writes labels and a part as "key=value" words, in a fixed order.
func Describe(labels map[string]string, part input.Key) string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		words = append(words, Quote(name)+"="+Quote(labels[name]))
	}
	for name, value := range part.All() {
		if value != "" {
			words = append(words, name+"="+Quote(value))
		}
	}
	return strings.Join(words, " ")
}

// Quote makes any text one word that cannot be taken for something else.
func Quote(text string) string {
	special := func(r rune) bool {
		return strings.ContainsRune(` "=#`, r) || r == unicode.ReplacementChar || !unicode.IsPrint(r)
	}
	if cmp.Or(text, "-") == "-" || strings.ContainsFunc(text, special) {
		return strconv.Quote(text)
	}
	return text
}
