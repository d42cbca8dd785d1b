package analysis

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Subject is what gets totals of its own: one run, or a pool of runs.
type Subject struct {
	result.Run // "merged" is the id of a pool; the totals come at the end
	Runs       []*input.Run
	Counted    bool // its phase counts toward totals
	Whole      bool // no part of its runs was cut away, so their Details apply

	percentiles []stats.Figure  // to work out
	cutters     []*input.Cutter // one for each stretch of overlapping runs
	keys        []input.Key     // seen so far, in order
	total       *Total          // once its runs have ended
	journal     journal
	slowest     slowest
	unsplit     bool // it is one run, with all its kinds of transaction
	folded      bool // some of its transactions came in #window lines

	windows     int // that are not slivers
	thinWindows map[string]int
}

// Records reports whether the input has a field of transactions, such as stream.FieldLag.
func (s *Subject) Records(field string) bool { return !slices.Contains(s.Unrecorded, field) }

// rows returns a row for each key seen so far, and at least one row.
func (s *Subject) rows(groups input.Groups, startMicros, durationMicros int64) []Row {
	for key := range groups {
		if i, known := slices.BinarySearchFunc(s.keys, key, input.Key.Compare); !known {
			s.keys = slices.Insert(s.keys, i, key)
		}
	}
	keys := s.keys
	if len(keys) == 0 {
		keys = []input.Key{{}}
	}
	rows := make([]Row, len(keys))
	for i, key := range keys {
		rows[i] = Row{Subject: s, Key: key, StartMicros: startMicros, Duration: time.Duration(durationMicros) * time.Microsecond,
			Summary: cmp.Or(groups[key], new(stats.Summary))}
		rows[i].Measure()
	}
	return rows
}

// conclude fills in what the subject's runs say once they have ended, and
// returns their outages. Details are only for a subject that has its runs whole.
func (s *Subject) conclude(rows []Row, whole bool) []result.Outage {
	members := make([]*result.Run, len(s.Runs))
	for i, run := range s.Runs {
		members[i] = &result.Run{Run: run.Run, Outcome: run.Outcome(), EndMicros: run.EndMicros(), Events: s.journal.connections[run]}
		s.Details.Add(new(run.Details()))
	}
	pool := members[0]
	if len(members) > 1 {
		pool = result.Pool(members...)
	}
	s.Settings, s.Versions, s.Host, s.Outcome, s.EndMicros = pool.Settings, pool.Versions, pool.Host, pool.Outcome, pool.EndMicros
	if s.Whole = whole; !whole {
		s.Details = stream.Details{}
	}
	s.Events, s.Parts = s.journal.events, map[input.Key]result.Figures{}
	for _, row := range rows {
		s.Parts[row.Key] = row.Figures
		if s.unsplit && row.Key == (input.Key{}) {
			maps.Copy(row.Figures, s.Details.Storage)
		}
	}
	return result.Outages(members...)
}

type span struct{ from, to int64 }

// coveredMicros returns the length of time in which any of the spans lasted, so
// that pooled runs add their rates if they ran side by side, and average them
// if they took turns.
func coveredMicros(spans []span) int64 {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var covered, reached int64
	for _, s := range spans {
		covered += max(s.to-max(s.from, reached), 0)
		reached = max(reached, s.to)
	}
	return covered
}
