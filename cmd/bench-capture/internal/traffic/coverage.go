package traffic

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// The reasons for leaving something out, besides those of its queries and statements.
const (
	Failed         statement.Reason = "failed"
	Recovered      statement.Reason = "failed, and undone by a savepoint"
	Unfinished     statement.Reason = "began before the log, or had not ended with it"
	NeedlessEnd    statement.Reason = "COMMIT or ROLLBACK outside a transaction"
	CutParameters  statement.Reason = "parameters cut by log_parameter_max_length"
	Writing        statement.Reason = "writes, under --read-only"
	AccessMode     statement.Reason = "sets a session's access mode, under --read-only"
	ChangesPath    statement.Reason = "changes its search_path midway"
	UnderRole      statement.Reason = "ran under a role that its session had set"
	Crowded        statement.Reason = "open together with too many others"
	Rare           statement.Reason = "shapes too rare for a script"
	Once           statement.Reason = "shapes seen only once"
	OthersSettings statement.Reason = "settings that most scripts were never seen with"
)

// An Amount is some of the traffic.
type Amount struct {
	Transactions, Statements int64
	Millis                   float64 // of the server's time
}

// Add adds another.
func (a *Amount) Add(other Amount) {
	a.Transactions += other.Transactions
	a.Statements += other.Statements
	a.Millis += other.Millis
}

// Coverage describes the traffic that the filter let through.
type Coverage struct {
	Seen    Amount
	Setup   Amount // the statements that became session set-up
	LeftOut map[statement.Reason]*Amount
	// LoneErrors are failures of which the log has only the error. They are not
	// part of Seen: the server logs every error even while it samples the rest,
	// and a log does not show whether it was sampled.
	LoneErrors Amount

	First, Last time.Time
	Sessions    int64
	Databases   map[string]bool
	// Occupied is the logged time within transactions, of all sessions together.
	Occupied time.Duration
	// Unlogged is the most that Occupied and Seen.Millis can lack.
	Unlogged time.Duration

	Queries        int64                    // messages that ran SQL
	Protocols      map[pglog.Protocol]int64 // the same, by protocol
	OnArrival      int64                    // those that were logged before they ran, as log_statement does
	QuickestMillis float64                  // of the others
}

func newCoverage() Coverage {
	return Coverage{LeftOut: map[statement.Reason]*Amount{}, Databases: map[string]bool{}, Protocols: map[pglog.Protocol]int64{}}
}

func (c *Coverage) countQuery(q *session.Query, of *session.Session, isSessionsFirst bool) {
	const mostDatabases = 100
	if isSessionsFirst {
		c.Sessions++
		if of.Database != "" && len(c.Databases) < mostDatabases {
			c.Databases[of.Database] = true
		}
	}
	c.Queries++
	c.Protocols[q.Protocol]++
	if q.OnArrival {
		c.OnArrival++
	} else if c.Queries == 1 || q.Millis < c.QuickestMillis {
		c.QuickestMillis = q.Millis
	}
}

func (c *Coverage) countTransaction(t *transaction) {
	if c.Seen.Transactions == 0 || t.start.Before(c.First) {
		c.First = t.start.Time
	}
	if c.Seen.Transactions == 0 || t.end.After(c.Last) {
		c.Last = t.end.Time
	}
	c.Seen.Add(t.Amount)
	c.Seen.Add(t.failed)
	c.Occupied += max(t.end.Sub(t.start.Time), session.Duration(t.Millis))
	c.Unlogged += t.unlogged
}

// finish counts lone errors like any failure if the log is that of log_statement, which never samples.
func (c *Coverage) finish() {
	if 2*c.OnArrival > c.Queries {
		c.Seen.Add(c.LoneErrors)
		c.LeaveOut(Failed, c.LoneErrors)
		c.LoneErrors = Amount{}
	}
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
func (c *Coverage) Protocol() pglog.Protocol {
	return slices.MaxFunc([]pglog.Protocol{pglog.Simple, pglog.Extended, pglog.Prepared}, func(a, b pglog.Protocol) int {
		return cmp.Compare(c.Protocols[a], c.Protocols[b])
	})
}

// OnlySlow reports whether the log seems to have had a threshold of duration.
// Its least is 1 ms, which the quickest statement of any workload is well under.
func (c *Coverage) OnlySlow() bool { return c.Queries > 0 && c.OnArrival == 0 && c.QuickestMillis >= 1 }

// HasServerTime reports whether the log's durations are complete enough to give shares of the server's time.
func (c *Coverage) HasServerTime() bool {
	const tolerated = 0.05
	return c.Seen.Millis > 0 && c.Unlogged <= session.Duration(tolerated*c.Seen.Millis)
}
