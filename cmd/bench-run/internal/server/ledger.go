package server

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A Ledger keeps account of the TPC-B-like transactions that the clients
// committed, to hold against the database afterwards. Its memory does not grow
// with them: acknowledged ones are a count and a checksum, and only those
// without an answer are kept one by one.
type Ledger struct {
	slots  [4]expr.Slot // of the script's variables aid, bid, tid and delta
	before sums

	commits  atomic.Int64 // that the server acknowledged
	checksum atomic.Int64 // of those

	lock       sync.Mutex // guards unanswered
	unanswered []transfer
}

// A transfer is one row of pgbench_history.
type transfer struct{ aid, bid, tid, delta int64 }

// checksum is computed alike by the clients and by the server.
func (t transfer) checksum() int64 { return (t.aid + 3*t.bid + 5*t.tid + 7*t.delta) % 1000003 }

const checksumSQL = "(aid::bigint + 3*bid::bigint + 5*tid::bigint + 7*delta::bigint) % 1000003"

// sums are those of the tables at one moment.
type sums struct {
	// The balances of each table.
	accounts int64
	tellers  int64
	branches int64

	// The history.
	rows     int64
	deltas   int64
	checksum int64
	latest   int64 // its newest time stamp, in microseconds
}

const historyTimeSQL = "(extract(epoch from mtime) * 1000000)::bigint"

// readSums reads all sums in one snapshot.
func readSums(ctx context.Context, conn *pgconn.PgConn) (s sums, err error) {
	err = integers(ctx, conn, `select
		(select coalesce(sum(abalance), 0) from pgbench_accounts),
		(select coalesce(sum(tbalance), 0) from pgbench_tellers),
		(select coalesce(sum(bbalance), 0) from pgbench_branches),
		count(*), coalesce(sum(delta), 0), coalesce(sum(`+checksumSQL+`), 0), coalesce(max(`+historyTimeSQL+`), 0)
		from pgbench_history`,
		&s.accounts, &s.tellers, &s.branches, &s.rows, &s.deltas, &s.checksum, &s.latest)
	return s, err
}

// NewLedger notes the state of the tables before the load. It adds the
// script's variables to symbols.
func NewLedger(ctx context.Context, conn *pgconn.PgConn, symbols *expr.Symbols) (*Ledger, error) {
	before, err := readSums(ctx, conn)
	if err != nil {
		return nil, fmt.Errorf("--check could not read the tables: %w", err)
	}
	slots := [...]expr.Slot{symbols.Slot("aid"), symbols.Slot("bid"), symbols.Slot("tid"), symbols.Slot("delta")}
	return &Ledger{slots: slots, before: before}, nil
}

func (l *Ledger) transferOf(variables *expr.Env) transfer {
	var values [len(l.slots)]int64
	for i, slot := range l.slots {
		text, _ := variables.Text(slot)
		values[i], _ = strconv.ParseInt(string(text), 10, 64) // the script has just set it to an integer
	}
	return transfer{aid: values[0], bid: values[1], tid: values[2], delta: values[3]}
}

// Committed notes a transaction that the server acknowledged.
func (l *Ledger) Committed(variables *expr.Env) {
	l.commits.Add(1)
	l.checksum.Add(l.transferOf(variables).checksum())
}

// MayHaveCommitted notes a transaction whose commit got no answer.
func (l *Ledger) MayHaveCommitted(variables *expr.Env) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.unanswered = append(l.unanswered, l.transferOf(variables))
}

// Check holds the ledger against the database. No client may be running.
func (l *Ledger) Check(ctx context.Context, config *pgconnect.Config) (Verdict, error) {
	conn, err := ConnectPatiently(ctx, config)
	if err != nil {
		return Verdict{}, fmt.Errorf("--check could not connect: %w", err)
	}
	defer conn.Close(ctx)
	verdict := Verdict{Commits: l.commits.Load(), Unanswered: int64(len(l.unanswered))}
	after, err := readSums(ctx, conn)
	var foundChecksum int64
	if err == nil && len(l.unanswered) > 0 {
		err = integers(ctx, conn, l.findSQL(), &verdict.Found, &foundChecksum)
	}
	if err != nil {
		return Verdict{}, fmt.Errorf("--check could not read the tables: %w", err)
	}
	l.checkBalances(&verdict, after)
	newRows := after.rows - l.before.rows
	missing := verdict.Commits + verdict.Found - newRows
	switch {
	case missing > 0:
		verdict.violate("%d of %d acknowledged commits are lost: they are missing from pgbench_history", missing, verdict.Commits)
	case missing < 0:
		verdict.violate("pgbench_history has %d rows that no client of this run committed", -missing)
	case after.checksum-l.before.checksum != l.checksum.Load()+foundChecksum:
		verdict.violate("the new rows of pgbench_history are not those that the clients committed")
	}
	return verdict, nil
}

// findSQL counts the unanswered transfers that did commit. Without that, each
// could hide one lost commit.
func (l *Ledger) findSQL() string {
	rows := make([]string, len(l.unanswered))
	for i, t := range l.unanswered {
		rows[i] = fmt.Sprintf("(%d,%d,%d,%d)", t.aid, t.bid, t.tid, t.delta)
	}
	return fmt.Sprintf("select count(*), coalesce(sum(%s), 0) from pgbench_history where %s > %d and (aid, bid, tid, delta) in (values %s)",
		checksumSQL, historyTimeSQL, l.before.latest, strings.Join(rows, ","))
}

// checkBalances requires the balances of each table to have moved by as much as the history says.
func (l *Ledger) checkBalances(verdict *Verdict, after sums) {
	history := after.deltas - l.before.deltas
	for _, table := range []struct {
		name  string
		moved int64
	}{
		{"pgbench_accounts", after.accounts - l.before.accounts},
		{"pgbench_tellers", after.tellers - l.before.tellers},
		{"pgbench_branches", after.branches - l.before.branches},
	} {
		if table.moved != history {
			verdict.violate("the balances of %s moved by %d, but the history adds up to %d", table.name, table.moved, history)
		}
	}
}
