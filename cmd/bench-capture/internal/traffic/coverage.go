package traffic

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// The reasons for leaving a transaction out, besides those of its statements.
const (
	Failed         statement.Reason = "failed"
	Unfinished     statement.Reason = "began before the log, or had not ended with it"
	Writing        statement.Reason = "writes, under --read-only"
	TooLarge       statement.Reason = "over 10,000 statements or 4 MiB"
	Rare           statement.Reason = "shapes too rare for a script"
	Once           statement.Reason = "shapes seen only once"
	OthersSettings statement.Reason = "settings that most scripts were never seen with"
	NotUTF8        statement.Reason = "not in UTF-8"
)

// An Amount is some of the traffic.
type Amount struct {
	Transactions, Statements int64
	Millis                   float64 // of the server's time
}

// Add adds another.
func (a *Amount) Add(other Amount) {
	a.Transactions, a.Statements, a.Millis = a.Transactions+other.Transactions, a.Statements+other.Statements, a.Millis+other.Millis
}

// Coverage describes the traffic that the filter let through.
type Coverage struct {
	Seen        Amount
	Setup       Amount // the statements that became session set-up
	LeftOut     map[statement.Reason]*Amount
	First, Last time.Time
	Sessions    int64
	Occupied    time.Duration // the time within transactions, of all sessions together
	Databases   map[string]bool

	Queries        int64            // messages that ran SQL
	Protocols      map[string]int64 // the same, by protocol
	Untimed        int64            // those that were logged on arrival, as log_statement does
	QuickestMillis float64          // of the others
}

// LeaveOut notes traffic that the suite does not have.
func (c *Coverage) LeaveOut(reason statement.Reason, amount Amount) {
	if amount.Statements == 0 {
		return
	}
	if c.LeftOut[reason] == nil {
		c.LeftOut[reason] = new(Amount)
	}
	c.LeftOut[reason].Add(amount)
}

// Protocol returns the one that most queries came in.
func (c *Coverage) Protocol() string {
	return slices.MaxFunc([]string{"simple", "extended", "prepared"}, func(a, b string) int { return cmp.Compare(c.Protocols[a], c.Protocols[b]) })
}

// OnlySlow reports whether the log seems to have had a threshold of duration.
// Its least is 1 ms, which the quickest statement of any workload is well under.
func (c *Coverage) OnlySlow() bool { return c.Queries > 0 && c.Untimed == 0 && c.QuickestMillis >= 1 }
