package stream

import "slices"

// Work is what one SQL command of a script did during a run. A call counts if
// the server completed it, whatever then became of its transaction.
type Work struct {
	Name    string `json:"name"`    // of the script
	Command int    `json:"command"` // its place in the script, from 1; meta commands count too
	Calls   int64  `json:"calls"`
	Rows    int64  `json:"rows"`  // returned or changed
	Empty   int64  `json:"empty"` // the calls that returned or changed no row
	// RowsSquared sums the square of each call's rows, which tells their spread.
	RowsSquared float64 `json:"rows_squared,omitempty"`
	// Write means that the command inserts, updates, deletes or merges.
	Write bool `json:"write,omitempty"`
	// Reads names those of the run's Resized tables that the command reads.
	Reads []string `json:"reads,omitempty"`
}

// A Table is one that the scripts read, as it was before they ran.
type Table struct {
	Name string `json:"name"` // with its schema, unless the search path finds it
	// Rows are summed over its partitions. They are nil if the table has some, and
	// nothing tells how many. 0 is never an estimate.
	Rows *int64 `json:"rows"`
	// Estimated means that Rows come from a sample, and not from a count.
	Estimated bool `json:"estimated,omitempty"`
	// Resized means that the scripts themselves add rows to it, or remove some.
	Resized bool `json:"resized,omitempty"`
}

// Tries say how the transactions of one script ended. Those that timed out or
// were skipped are in neither count.
type Tries struct {
	Name   string `json:"name"`
	OK     int64  `json:"ok"`
	Failed int64  `json:"failed"`
}

// A Flaw is a producer's reason why a run's speed must not be compared. Every
// comparison that counts the run has the verdict "invalid".
type Flaw struct {
	Kind    string `json:"kind"`              // what is wrong, such as "setting"
	Subject string `json:"subject,omitempty"` // the script, statement or setting that it concerns
	Reason  string `json:"reason"`            // for people; it names the subject, and quotes no data
}

// Some kinds of flaws.
const (
	FlawSetting  = "setting"  // the subject, a server setting that was asked for, did not hold
	FlawVariable = "variable" // the subject, a script's variable that was varied, did not hold
)

// OfWork returns only the details that say whether a run did the work that it
// should. They still apply to a slice of the run, which the others do not.
func (d *Details) OfWork() Details {
	return Details{Work: d.Work, Tables: d.Tables, Tries: d.Tries, Flaws: d.Flaws, PutOffWork: d.PutOffWork, Verification: d.Verification}
}

// addWork is the part of Add that takes in the details of OfWork.
func (d *Details) addWork(shard *Details) {
	type command struct {
		name   string
		number int
	}
	commandOf := func(w Work) command { return command{w.Name, w.Command} }
	d.Work = merge(d.Work, shard.Work, commandOf, func(sum *Work, more Work) {
		sum.Calls += more.Calls
		sum.Rows += more.Rows
		sum.Empty += more.Empty
		sum.RowsSquared += more.RowsSquared
	})
	d.Tries = merge(d.Tries, shard.Tries, func(t Tries) string { return t.Name }, func(sum *Tries, more Tries) {
		sum.OK += more.OK
		sum.Failed += more.Failed
	})
	d.Tables = merge(d.Tables, shard.Tables, func(t Table) string { return t.Name }, func(*Table, Table) {})
	d.Flaws = merge(d.Flaws, shard.Flaws, func(f Flaw) Flaw { return f }, func(*Flaw, Flaw) {})
	d.PutOffWork = d.PutOffWork || shard.PutOffWork
	if d.Verification == nil {
		d.Verification = shard.Verification
	}
}

// merge returns the items of two lists, and changes neither. An item whose key
// was seen before is added to the earlier one.
func merge[T any, K comparable](known, more []T, keyOf func(T) K, add func(sum *T, more T)) []T {
	if len(more) == 0 {
		return known
	}
	all := slices.Concat(known, more)
	merged := all[:0] // It never overtakes the item that is being read.
	places := map[K]int{}
	for _, item := range all {
		if place, seen := places[keyOf(item)]; seen {
			add(&merged[place], item)
			continue
		}
		places[keyOf(item)] = len(merged)
		merged = append(merged, item)
	}
	return merged
}
