package result

import (
	"cmp"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The kinds of Cause, in the order of their listing: the most specific first.
const (
	CauseStatement = "statement" // as the server timed it
	CauseStep      = "step"      // as the client did
	CauseScript    = "script"
	CauseWait      = "wait"
)

// A Cause is something on which a transaction spends more time, or less.
// The kinds overlap: a script's time holds its statements', and those hold waits.
type Cause struct {
	Kind  string  `json:"kind"`
	Name  string  `json:"name"`
	Added float64 `json:"added_ms"` // to the average transaction
	Old   Cost    `json:"old"`
	New   Cost    `json:"new"`
}

// A Cost is what something takes: the median over the runs of one side.
type Cost struct {
	Millis float64 `json:"ms"` // of the average transaction
	// AtMost means that Millis is only a bound: the statement was not among those that a run recorded.
	AtMost bool `json:"at_most,omitempty"`
	// The rest is for each call, and known only of a statement.
	Blocks   *float64 `json:"blocks_per_call,omitempty"` // hit or read
	WALBytes *float64 `json:"wal_bytes_per_call,omitempty"`
}

// A Tally adds up the time of a run's scripts and steps. The zero value is empty.
type Tally struct {
	nanos     map[input.Key]float64    // of the successes
	counts    map[input.Key]float64    // likewise
	lookups   map[input.Key]workSample // of a key-value store, by verb
	succeeded float64
	failed    float64
}

// Add takes the next entry of the run.
func (t *Tally) Add(entry *input.Entry) {
	if t.nanos == nil {
		t.nanos = map[input.Key]float64{}
		t.counts = map[input.Key]float64{}
	}
	for i := range entry.Transactions {
		if tx := &entry.Transactions[i]; tx.Status == stream.OK {
			t.nanos[input.Key{Name: tx.Name}] += float64(tx.Latency)
			t.counts[input.Key{Name: tx.Name}]++
			t.succeeded++
		} else if tx.Status.Failed() {
			t.failed++
		}
	}
	if window, isWindow := entry.Record.(*stream.Window); isWindow {
		t.nanos[input.Key{Name: window.Name, Step: window.Step}] += entry.Summary.Latency.Sum()
		t.counts[input.Key{Name: window.Name, Step: window.Step}] += float64(entry.Summary.Latency.Count())
		t.addLookups(input.Key{Name: window.Name, Step: window.Step}, float64(entry.Summary.Hits), float64(entry.Summary.Misses))
		if window.Step == "" {
			t.succeeded += float64(entry.Summary.OK())
			t.failed += float64(entry.Summary.Failed())
		}
	}
}

// Causes returns what got slower and what got faster, by kind and then by the
// time that each added or saved. It lists only what stands out from the noise
// between runs. It keeps the five greatest of a kind, and none that is under a
// twentieth of the greatest. Only whole transactions have causes.
func (c *Comparison) Causes() (slower, faster []Cause) {
	if !c.IsWhole() {
		return nil, nil
	}
	names := newCauseNames(slices.Concat(c.olds, c.news))
	var kinds []profilePair
	for _, kind := range []string{CauseStatement, CauseStep, CauseScript, CauseWait} {
		pair := newProfilePair(kind, names.profiles(c.olds, kind), names.profiles(c.news, kind), c.Method == Paired)
		if len(pair.olds) > 0 && len(pair.news) > 0 {
			kinds = append(kinds, pair)
		}
	}
	for _, pair := range kinds {
		causes := pair.causes(alpha / float64(len(kinds)))
		slices.SortFunc(causes, func(a, b Cause) int {
			return cmp.Or(cmp.Compare(math.Abs(b.Added), math.Abs(a.Added)), cmp.Compare(a.Name, b.Name))
		})
		slower = append(slower, greatestCauses(causes, +1)...)
		faster = append(faster, greatestCauses(causes, -1)...)
	}
	return slower, faster
}

// greatestCauses picks, from causes in order of size, those with one sign that are worth listing.
func greatestCauses(sorted []Cause, sign float64) []Cause {
	const (
		mostListed = 5
		negligible = 0.05 // of the greatest
	)
	var kept []Cause
	for _, cause := range sorted {
		if len(kept) < mostListed && sign*cause.Added > negligible*math.Abs(sorted[0].Added) {
			kept = append(kept, cause)
		}
	}
	return kept
}
