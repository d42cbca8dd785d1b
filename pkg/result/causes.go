package result

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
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
	// The rest is for each call, and known only of a statement.
	Blocks   *float64 `json:"blocks_per_call,omitempty"` // hit or read
	WALBytes *float64 `json:"wal_bytes_per_call,omitempty"`
}

// A Tally adds up the time of a run's scripts and steps. The zero value is empty.
type Tally struct {
	nanos     map[input.Key]float64 // of the successes
	counts    map[input.Key]float64 // likewise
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
		if window.Step == "" {
			t.succeeded += float64(entry.Summary.OK())
			t.failed += float64(entry.Summary.Failed())
		}
	}
}

// A costKey says what a cost is of.
type costKey struct{ kind, name string }

// A runCost is a Cost in one run.
type runCost struct{ millis, blocks, walBytes float64 }

// costs returns what the run spent on all that it timed.
func (r *Run) costs() map[costKey]runCost {
	succeeded := cmp.Or(r.Tally.succeeded, r.Total()[figure.OK])
	// The server also works for the transactions that fail. Were that time spread
	// over the successes alone, failures would make every statement look slower.
	started := max(succeeded+cmp.Or(r.Tally.failed, r.Total()[figure.Failed]), 1)

	all := map[costKey]runCost{}
	scripts := map[string]bool{}
	for part := range r.Tally.nanos {
		scripts[part.Name] = true
	}
	for part, nanos := range r.Tally.nanos {
		cost := runCost{millis: nanos / 1e6 / max(succeeded, 1)}
		if part.Step != "" { // A step that succeeded counts even if its transaction then failed.
			cost.millis = nanos / 1e6 / started
		}
		switch {
		case part.Step != "" && len(scripts) > 1:
			all[costKey{CauseStep, part.Name + ": " + part.Step}] = cost
		case part.Step != "":
			all[costKey{CauseStep, part.Step}] = cost
		case len(scripts) > 1: // A sole script explains nothing.
			all[costKey{CauseScript, part.Name}] = cost
		}
	}
	for _, statement := range r.Details.Statements {
		key := costKey{CauseStatement, statement.Query}
		calls := max(float64(statement.Calls), 1)
		all[key] = runCost{
			millis:   all[key].millis + statement.Millis/started,
			blocks:   float64(statement.BlocksHit+statement.BlocksRead) / calls,
			walBytes: float64(statement.WALBytes) / calls,
		}
	}
	for event, seconds := range r.Details.Waits {
		all[costKey{CauseWait, event}] = runCost{millis: 1000 * seconds / started}
	}
	return all
}

// medianCosts also returns how many runs recorded each kind. A run that has a
// kind, but not some member of it, spent nothing on that.
func medianCosts(runs []*Run) (costs map[costKey]Cost, runsByKind map[string]int) {
	samples := map[costKey][]runCost{}
	runsByKind = map[string]int{}
	for _, run := range runs {
		kinds := map[string]bool{}
		for key, cost := range run.costs() {
			kinds[key.kind] = true
			samples[key] = append(samples[key], cost)
		}
		for kind := range kinds {
			runsByKind[kind]++
		}
	}
	costs = map[costKey]Cost{}
	for key, sample := range samples {
		millis := make([]float64, runsByKind[key.kind]) // The runs that lack it stay 0.
		var blocks, walBytes []float64
		for i, cost := range sample {
			millis[i] = cost.millis
			blocks = append(blocks, cost.blocks)
			walBytes = append(walBytes, cost.walBytes)
		}
		cost := Cost{Millis: median(millis)}
		if key.kind == CauseStatement {
			cost.Blocks = new(median(blocks))
			cost.WALBytes = new(median(walBytes))
		}
		costs[key] = cost
	}
	return costs, runsByKind
}

// Causes returns what got slower and what got faster, by kind and then by the
// time that each added or saved. It keeps the five greatest of a kind, and none
// that is under a twentieth of the greatest. Only whole transactions have causes.
func (c *Comparison) Causes() (slower, faster []Cause) {
	if !c.IsWhole() {
		return nil, nil
	}
	olds, oldKinds := medianCosts(c.Old.Counted())
	news, newKinds := medianCosts(c.New.Counted())
	either := maps.Clone(olds)
	maps.Copy(either, news)
	for _, kind := range []string{CauseStatement, CauseStep, CauseScript, CauseWait} {
		if oldKinds[kind] == 0 || newKinds[kind] == 0 {
			continue
		}
		var causes []Cause
		for key := range either {
			if key.kind == kind {
				causes = append(causes, Cause{Kind: kind, Name: key.name, Added: news[key].Millis - olds[key].Millis, Old: olds[key], New: news[key]})
			}
		}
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
