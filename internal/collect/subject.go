package collect

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Subject is what gets totals of its own: one run, or a pool of runs.
type Subject struct {
	// Run is filled in when the subject is summed up, but for its header. The id
	// of a pool is "merged".
	result.Run
	// Runs are the input's runs that belong to it.
	Runs []*input.Run
	// Counted means that its phase counts toward totals, gates and comparisons.
	Counted bool
	// Whole means that no part of its runs was cut away, so their Details apply.
	Whole bool
	// ServerTimeouts counts the transactions that the server cancelled in all of
	// its runs, also in what was cut away. It is 0 until the subject is summed up.
	ServerTimeouts int64
	// Percentiles are those that its rows have.
	Percentiles []stats.Figure
	// Interval is the length of a whole window, from the first window on.
	Interval time.Duration

	members      []*member
	cutters      []*input.Cutter // one for each stretch of overlapping runs
	keys         []input.Key     // of the groups seen so far, in order
	total        *Total          // once it is summed up
	journal      journal
	lastReadings result.Figures // of the engine's metrics that are figures
	slowest      slowest
	isUnsplit    bool // it is one run, with all its kinds of transaction
	isFolded     bool // some of its transactions came in #window lines

	windowRows     int            // in the windows that are no slivers
	thinWindowRows map[string]int // how many of those have too few samples, by percentile
}

func newSubject(first *input.Run, options *Options) *Subject {
	s := &Subject{
		Counted:        options.counts(first),
		Percentiles:    percentilesOf(first, options),
		journal:        journal{maxEvents: options.MaxEvents},
		slowest:        slowest{limit: options.Slowest},
		lastReadings:   result.Figures{},
		thinWindowRows: map[string]int{},
	}
	s.Run.Run = stream.Run{
		ID:           first.ID,
		Tool:         first.Tool,
		Phase:        first.Phase,
		StartMicros:  first.StartMicros,
		SamplingRate: first.SamplingRate,
		Labels:       map[string]string{},
	}
	s.Series = map[input.Key]*result.Series{}
	return s
}

// ObjectiveSetting holds the conditions of a capacity search.
const ObjectiveSetting = "objective"

// percentilesOf returns, in rising order, those to work out for a run: the ones
// that are shown, and any that a gate, a verdict or the run's own search judges.
func percentilesOf(run *input.Run, options *Options) []stats.Figure {
	names := result.VerdictFigures()
	for _, wanted := range slices.Concat(options.Percentiles, options.Judged) {
		names = append(names, wanted.String())
	}
	for text := range strings.SplitSeq(run.Settings[ObjectiveSetting], ",") {
		if condition, err := stats.ParseCondition(text); err == nil {
			names = append(names, condition.Figure())
		}
	}
	return percentilesAmong(names)
}

// percentilesAmong returns the percentiles that figures name, each once and in rising order.
func percentilesAmong(names []string) []stats.Figure {
	var ranks []float64
	for _, name := range names {
		if rank, isPercentile := figure.Rank(name); isPercentile {
			ranks = append(ranks, rank)
		}
	}
	slices.Sort(ranks)
	return stats.Percentiles(slices.Compact(ranks)...)
}

// Title names the subject in warnings.
func (s *Subject) Title() string { return "run " + s.ID }

// Records reports whether the input has a field of transactions, such as stream.FieldLag.
func (s *Subject) Records(field string) bool { return !slices.Contains(s.Unrecorded, field) }

// Slice returns the part that counts of the subject's first run.
func (s *Subject) Slice() Slice { return s.members[0].slice }

// isMeasured reports whether the subject may come to be compared.
func (s *Subject) isMeasured() bool { return s.Counted || s.Phase == stream.PhaseBackground }

// rows returns a row for each key seen so far, and at least one row. They have
// no figures yet.
func (s *Subject) rows(groups input.Groups, startMicros, durationMicros int64) []Row {
	for key := range groups {
		if i, isKnown := slices.BinarySearchFunc(s.keys, key, input.Key.Compare); !isKnown {
			s.keys = slices.Insert(s.keys, i, key)
		}
	}
	keys := s.keys
	if len(keys) == 0 {
		keys = []input.Key{{}}
	}
	rows := make([]Row, len(keys))
	for i, key := range keys {
		rows[i] = Row{
			Subject:     s,
			Key:         key,
			StartMicros: startMicros,
			Duration:    time.Duration(durationMicros) * time.Microsecond,
			Summary:     groups[key],
		}
		if rows[i].Summary == nil {
			rows[i].Summary = new(stats.Summary)
		}
	}
	return rows
}

// A span is a stretch of Unix time, in microseconds.
type span struct{ from, to int64 }

// union joins the spans that overlap, and returns them in order.
func union(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var joined []span
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.from <= joined[last].to {
			joined[last].to = max(joined[last].to, next.to)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}
