package input

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A Split says which parts of a Key are in use.
type Split struct{ Name, Step, Client, Status bool }

// A Key names a group of samples. A part is empty if it is not in use or not
// known. A Key with a Step describes parts of transactions: its samples must
// not be added to those of the others.
type Key struct{ Name, Step, Client, Status string }

// Compare orders keys by name, step, client number and status.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Name, other.Name), cmp.Compare(k.Step, other.Step),
		cmp.Compare(len(k.Client), len(other.Client)), cmp.Compare(k.Client, other.Client), cmp.Compare(k.Status, other.Status))
}

// All yields the name and the value of each part, set or not.
func (k Key) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		_ = yield("name", k.Name) && yield("step", k.Step) && yield("client", k.Client) && yield("status", k.Status)
	}
}

// Groups holds a summary for each key.
type Groups map[Key]*stats.Summary

// Of returns the summary for a key, which it adds if it is new.
func (g Groups) Of(key Key) *stats.Summary {
	summary := g[key]
	if summary == nil {
		summary = new(stats.Summary)
		g[key] = summary
	}
	return summary
}

// Merge adds everything in other.
func (g Groups) Merge(other Groups) {
	for key, summary := range other {
		g.Of(key).Merge(summary)
	}
}

// any reports whether there is a transaction in the groups.
func (g Groups) any() bool {
	for key, summary := range g {
		if key.Step == "" && summary.Total() > 0 {
			return true
		}
	}
	return false
}

// Keys returns the keys in order.
func (g Groups) Keys() []Key {
	keys := make([]Key, 0, len(g))
	for key := range g {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, Key.Compare)
	return keys
}

// addTransactions adds each transaction to its group.
func (g Groups) addTransactions(transactions []stream.Transaction, by Split) {
	if !by.Name && !by.Client && !by.Status {
		g.Of(Key{}).AddAll(transactions)
		return
	}
	if !by.Client && !by.Status {
		g.addByName(transactions)
		return
	}
	var key Key
	var summary *stats.Summary
	for i := range transactions {
		t := &transactions[i]
		if next := by.keyOf(t); summary == nil || next != key {
			key, summary = next, g.Of(next)
		}
		summary.Add(t)
	}
}

// addByName adds each transaction to the group of its script. Most runs have
// few scripts, and searching a short list is quicker than hashing a Key.
func (g Groups) addByName(transactions []stream.Transaction) {
	// Many runs have only one script, and adding in bulk is quicker still.
	alike := 0
	for alike < len(transactions) && transactions[alike].Name == transactions[0].Name {
		alike++
	}
	if alike > 0 && alike == len(transactions) {
		g.Of(Key{Name: transactions[0].Name}).AddAll(transactions)
		return
	}
	const listed = 8
	names := make([]string, 0, listed)
	var summaries [listed]*stats.Summary
	for i := range transactions {
		t := &transactions[i]
		if at := slices.Index(names, t.Name); at >= 0 {
			summaries[at].Add(t)
			continue
		}
		summary := g.Of(Key{Name: t.Name})
		if len(names) < listed {
			summaries[len(names)] = summary
			names = append(names, t.Name)
		}
		summary.Add(t)
	}
}

func (by Split) keyOf(t *stream.Transaction) Key {
	var key Key
	if by.Name {
		key.Name = t.Name
	}
	if by.Client {
		key.Client = strconv.Itoa(t.Client)
	}
	if by.Status {
		key.Status = t.Status.String()
	}
	return key
}

// addWindow adds what a #window line sums up to its groups.
func (g Groups) addWindow(window *stream.Window, summary *stats.Summary, by Split) {
	key := Key{Step: window.Step}
	if by.Name {
		key.Name = window.Name
	}
	if !by.Status {
		g.Of(key).Merge(summary)
		return
	}
	for status, count := range summary.Counts {
		if count > 0 {
			key.Status = stream.Status(status).String()
			g.Of(key).Merge(summary.Only(stream.Status(status)))
		}
	}
}
