package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/session"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// mostCommands is how many commands a run records the work of, and
	// mostCommandsOfShape how many of one shape.
	mostCommands        = 5000
	mostCommandsOfShape = 200
)

// A tally is what a replay counts, beside what the stream has of each transaction.
type tally struct {
	shapes []string

	transactions int64
	// faithful counts those that ended as in the log, and lackingError those that
	// did not because they succeeded.
	faithful     int64
	lackingError int64
	abandoned    int64 // were cut off by the end of the run, and are not counted
	backlog      int64

	queries      int64
	loggedErrors int64 // queries that failed, as in the log
	releases     int64 // waits for the order that the watchdog ended
	lockedOut    int64 // queries that it cancelled
	orderWait    time.Duration
	answering    time.Duration
	// served has the transactions as if they had waited only for the server's answers.
	served stats.Summary
	// lookout is nil unless the run is a trial of a search.
	lookout *lookout

	// overridden are the varied settings that the log sets too.
	overridden map[string]bool

	failures client.Failures
	work     map[command]*stream.Work
	writes   map[writeKind]*writeCount
}

// A command is one place in the transactions of one shape.
type command struct {
	shape  int
	number int // from 1
}

type writeKind struct {
	verb  string
	table string
}

type writeCount struct {
	writeKind
	calls     int64
	unmatched int64
}

// String names the writes, as in "UPDATE orders".
func (k writeKind) String() string { return strings.TrimSpace(k.verb + " " + k.table) }

// isIdle reports whether the writes hardly ever matched a row.
func (c *writeCount) isIdle() bool {
	const fewestCalls, unmatchedShare = 5, 0.9
	return c.calls >= fewestCalls && float64(c.unmatched) >= unmatchedShare*float64(c.calls)
}

func newTally(header *trace.Header) tally {
	return tally{shapes: header.Shapes, overridden: map[string]bool{}, work: map[command]*stream.Work{}, writes: map[writeKind]*writeCount{}}
}

func (t *tally) countTransaction(txn *transaction) {
	t.transactions++
	switch {
	case txn.record.Status != stream.OK:
	case txn.lacksError:
		t.lackingError++
	default:
		t.faithful++
	}
	t.queries += txn.record.Ops
	t.orderWait += txn.orderWait
	t.answering += txn.answering
	t.served.Add(&stream.Transaction{Status: txn.record.Status, Latency: txn.answering, Ops: txn.record.Ops})
	if t.lookout != nil {
		t.lookout.noteLate(txn.record.Due, txn.record.End-txn.answering)
	}
}

// meanAnswer returns the mean time that the server took for a query.
func (t *tally) meanAnswer() time.Duration { return t.answering / time.Duration(t.queries) }

// countRows notes a query that the server completed.
func (t *tally) countRows(txn *transaction, query *trace.Event, result session.Result) {
	if !result.Counted {
		return
	}
	if result.Verb != "" {
		t.countWrite(query, result)
	}
	key := command{shape: txn.logged.Shape, number: txn.queries}
	work := t.work[key]
	if work == nil {
		if len(t.work) >= mostCommands || key.number > mostCommandsOfShape {
			return
		}
		work = &stream.Work{Name: t.shapes[key.shape], Command: key.number}
		t.work[key] = work
	}
	work.Write = work.Write || result.Verb != ""
	work.Calls++
	work.Rows += result.Rows
	work.RowsSquared += float64(result.Rows) * float64(result.Rows)
	if result.Rows == 0 {
		work.Empty++
	}
}

func (t *tally) countWrite(query *trace.Event, result session.Result) {
	kind := writeKind{verb: result.Verb}
	isWrite := func(a trace.Access) bool {
		return a.Mode == trace.Insert || a.Mode == trace.Update || a.Mode == trace.Delete
	}
	if i := slices.IndexFunc(query.Accesses, isWrite); i >= 0 && len(t.writes) < mostCommands {
		kind.table = query.Accesses[i].Table
	}
	count := t.writes[kind]
	if count == nil {
		count = &writeCount{writeKind: kind}
		t.writes[kind] = count
	}
	count.calls++
	if result.Unmatched {
		count.unmatched++
	}
}

// countFailure notes the first failure of a transaction that the log did not have.
func (t *tally) countFailure(txn *transaction, status stream.Status, result session.Result) {
	refusal := result.Refusal
	sqlState := ""
	if refusal != nil && status != stream.Timeout && (status != stream.Connection || stream.MayBeTimeout(refusal.Code)) {
		sqlState = refusal.Code
	}
	t.failures.Add(txn.record.Name, status, sqlState, func() client.Failure {
		place := fmt.Sprintf(" in statement %d of %s", txn.queries, t.shapes[txn.logged.Shape])
		if refusal == nil {
			loss := wire.DescribeLoss(result.Lost) + place
			return client.Failure{Recorded: stream.Errors{Example: loss}, Message: loss}
		}
		return client.Failure{
			Recorded: stream.Errors{
				Example:    redact.ServerError(refusal) + place,
				Constraint: refusal.ConstraintName,
				Table:      refusal.TableName,
				Column:     refusal.ColumnName,
			},
			Message: refusal.Message + place,
		}
	})
}

// fidelity returns the percentage of transactions that ended as they did in the log.
func (t *tally) fidelity() float64 { return 100 * float64(t.faithful) / float64(t.transactions) }

func (t *tally) unmatchedWrites() (unmatched, all int64) {
	for _, count := range t.writes {
		unmatched += count.unmatched
		all += count.calls
	}
	return unmatched, all
}
