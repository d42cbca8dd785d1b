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
	nanos        map[input.Key]float64
	transactions float64
}

// Add takes the next entry of the run.
func (t *Tally) Add(entry *input.Entry) {
	if t.nanos == nil {
		t.nanos = map[input.Key]float64{}
	}
	for i := range entry.Transactions {
		if tx := &entry.Transactions[i]; tx.Status == stream.OK {
			t.nanos[input.Key{Name: tx.Name}] += float64(tx.Latency)
			t.transactions++
		}
	}
	if window, is := entry.Record.(*stream.Window); is {
		t.nanos[input.Key{Name: window.Name, Step: window.Step}] += entry.Summary.Latency.Sum()
		if window.Step == "" {
			t.transactions += float64(entry.Summary.OK())
		}
	}
}

type subject struct{ kind, name string }

// costs returns the figures "ms", "blocks" and "wal" of all that the run timed.
func (r *Run) costs() map[subject]Figures {
	all, transactions := map[subject]Figures{}, cmp.Or(r.Tally.transactions, r.Total()[figure.OK])
	spend := func(kind, name string, millis float64) Figures {
		key := subject{kind, name}
		if all[key] == nil {
			all[key] = Figures{}
		}
		all[key]["ms"] += millis / max(transactions, 1)
		return all[key]
	}
	names := map[string]bool{}
	for part := range r.Tally.nanos {
		names[part.Name] = true
	}
	for part, nanos := range r.Tally.nanos {
		switch {
		case part.Step != "" && len(names) > 1:
			spend(CauseStep, part.Name+": "+part.Step, nanos/1e6)
		case part.Step != "":
			spend(CauseStep, part.Step, nanos/1e6)
		case len(names) > 1: // a sole script explains nothing
			spend(CauseScript, part.Name, nanos/1e6)
		}
	}
	for _, s := range r.Details.Statements {
		calls, cost := max(float64(s.Calls), 1), spend(CauseStatement, s.Query, s.Millis)
		cost["blocks"], cost["wal"] = float64(s.BlocksHit+s.BlocksRead)/calls, float64(s.WALBytes)/calls
	}
	for event, seconds := range r.Details.Waits {
		spend(CauseWait, event, 1000*seconds)
	}
	return all
}

// medianCosts also returns the kinds that the runs recorded. A run that has a
// kind, but not some member of it, spent nothing on that.
func medianCosts(runs []*Run) (costs map[subject]Cost, kinds map[string]int) {
	samples, kinds := map[subject]map[string][]float64{}, map[string]int{}
	for _, run := range runs {
		seen := map[string]bool{}
		for key, figures := range run.costs() {
			if seen[key.kind] = true; samples[key] == nil {
				samples[key] = map[string][]float64{}
			}
			for name, value := range figures {
				samples[key][name] = append(samples[key][name], value)
			}
		}
		for kind := range seen {
			kinds[kind]++
		}
	}
	costs = map[subject]Cost{}
	for key, values := range samples {
		cost := Cost{Millis: median(append(values["ms"], make([]float64, kinds[key.kind]-len(values["ms"]))...))}
		if key.kind == CauseStatement {
			cost.Blocks, cost.WALBytes = new(median(values["blocks"])), new(median(values["wal"]))
		}
		costs[key] = cost
	}
	return costs, kinds
}

// Causes returns what got slower and what got faster, by kind and then by the
// time that each added or saved. It keeps the five greatest of a kind, and none
// that is under a twentieth of the greatest. Only whole transactions have causes.
func (c *Comparison) Causes() (slower, faster []Cause) {
	const listed, negligible = 5, 0.05
	if c.Part != (input.Key{}) {
		return nil, nil
	}
	olds, oldKinds := medianCosts(c.Old.Counted())
	news, newKinds := medianCosts(c.New.Counted())
	either := maps.Clone(olds)
	maps.Copy(either, news)
	for _, kind := range []string{CauseStatement, CauseStep, CauseScript, CauseWait} {
		var causes []Cause
		for key := range either {
			if key.kind == kind && oldKinds[kind] > 0 && newKinds[kind] > 0 {
				causes = append(causes, Cause{kind, key.name, news[key].Millis - olds[key].Millis, olds[key], news[key]})
			}
		}
		slices.SortFunc(causes, func(a, b Cause) int {
			return cmp.Or(cmp.Compare(math.Abs(b.Added), math.Abs(a.Added)), cmp.Compare(a.Name, b.Name))
		})
		top := func(sign float64) []Cause {
			kept := slices.DeleteFunc(slices.Clone(causes), func(cause Cause) bool { return sign*cause.Added <= negligible*math.Abs(causes[0].Added) })
			return kept[:min(len(kept), listed)]
		}
		slower, faster = append(slower, top(1)...), append(faster, top(-1)...)
	}
	return slower, faster
}

// Explanation returns the causes that go with the verdict, and their heading.
func (c *Comparison) Explanation() (heading string, causes []Cause) {
	slower, faster := c.Causes()
	switch {
	case c.Verdict == Worse:
		return "what got slower", slower
	case c.Verdict == Better:
		return "what got faster", faster
	case c.Verdict == Inconclusive && c.Leading().Worsening() > 0:
		return "what got slower, if this is not noise", slower
	case c.Verdict == Inconclusive:
		return "what got faster, if this is not noise", faster
	}
	return "", nil
}
