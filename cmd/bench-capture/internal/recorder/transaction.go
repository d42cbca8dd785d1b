package recorder

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// A transaction is the queries from one that finds its session idle to one that leaves it idle.
type transaction struct {
	queries []*session.Query
	last    *session.Query
	bytes   int  // in memory
	picked  bool // by the filter
	leftOut statement.Reason

	inBlock bool
	// mayBeInBlock is set after a query failed somewhere among its BEGIN and COMMIT.
	mayBeInBlock bool
	sawBegin     bool
	lacksBegin   bool // it is in a block whose start the log does not have
	pipelined    bool // queries outside a block have shared it
	aborted      bool
	rolledBack   bool
	abandoned    bool // its session ended within the block
}

// leaveOut gives a reason, unless there is one or it is empty.
func (t *transaction) leaveOut(reason statement.Reason) { t.leftOut = cmp.Or(t.leftOut, reason) }

func hasKind(q *session.Query, test func(statement.Kind) bool) bool {
	return slices.ContainsFunc(q.Statements, func(s *statement.Statement) bool { return test(s.Kind) })
}

func isBegin(kind statement.Kind) bool { return kind == statement.Begin }

func boundsBlock(kind statement.Kind) bool { return isBegin(kind) || kind.EndsBlock() }

// goesOnWith reports whether the session's next query belongs to the transaction.
func (t *transaction) goesOnWith(q *session.Query) bool {
	const inFailedTransaction = "25P02"
	var first statement.Kind
	if len(q.Statements) > 0 {
		first = q.Statements[0].Kind
	}
	switch {
	case t.mayBeInBlock:
		return first.EndsBlock() && !q.FoundNoBlock || q.SQLState == inFailedTransaction
	case t.inBlock:
		// A BEGIN of which the server does not warn shows that the block's end is missing.
		return first != statement.Begin || q.FoundBlock || q.Failed
	}
	return q.SharesTransactionWith(t.last)
}

// isOver reports whether no later query can belong to the transaction.
func (t *transaction) isOver() bool {
	return !t.inBlock && !t.mayBeInBlock && (!t.last.MayAwaitSync() || hasKind(t.last, statement.Kind.EndsBlock))
}

// add adds a query, and returns the memory that it takes.
func (t *transaction) add(q *session.Query) int {
	const queryOverhead = 1000
	if t.mayBeInBlock {
		t.mayBeInBlock = false
		t.inBlock = true
	}
	if t.last != nil && !t.inBlock {
		t.pipelined = true
	}
	if q.Failed {
		t.followFailure(q)
	} else {
		t.followSuccess(q)
	}
	t.last = q
	t.queries = append(t.queries, q)
	memory := 3*q.Bytes() + queryOverhead*max(len(q.Statements), 1)
	t.bytes += memory
	return memory
}

func (t *transaction) followSuccess(q *session.Query) {
	for _, s := range q.Statements {
		needsBlock := s.Kind.NamesSavepoint() || s.Kind.EndsBlock() && !q.FoundNoBlock || s.Kind == statement.Begin && q.FoundBlock
		if needsBlock && !t.inBlock && !t.sawBegin {
			t.lacksBegin = true
			t.inBlock = true
			t.leaveOut(traffic.Unfinished)
		}
		switch {
		case s.Kind == statement.Begin:
			t.inBlock = true
			t.sawBegin = true
		case s.Kind.EndsBlock():
			t.inBlock = s.Chains
			t.rolledBack = s.Kind == statement.Rollback
			t.aborted = t.aborted && !s.Chains
		case s.Kind == statement.RollbackTo:
			t.aborted = false
		}
	}
}

func (t *transaction) followFailure(q *session.Query) {
	t.aborted = true
	switch {
	case len(q.Statements) > 1 && hasKind(q, boundsBlock):
		t.inBlock = false
		t.mayBeInBlock = true // The log does not say which of them ran.
	case hasKind(q, statement.Kind.EndsBlock):
		t.inBlock = false
	}
}

// abandon notes that the session has ended.
func (t *transaction) abandon() {
	t.abandoned = t.inBlock || t.mayBeInBlock
	t.inBlock = false
	t.rolledBack = t.rolledBack || t.abandoned
}

func (t *transaction) mayBeCut() bool {
	return slices.ContainsFunc(t.queries, func(q *session.Query) bool { return q.Doubt != nil && q.Doubt.Stands() })
}

func (t *transaction) outcome() trace.Outcome {
	switch {
	case t.aborted:
		return trace.Aborted
	case t.rolledBack:
		return trace.RolledBack
	}
	return trace.Committed
}

// bounded returns the queries with what a replay must add, so that they are one transaction that ends.
func (t *transaction) bounded(queries []*session.Query) []*session.Query {
	first := queries[0]
	last := queries[len(queries)-1]
	if t.pipelined && len(queries) > 1 {
		queries = slices.Insert(queries, 0, added("BEGIN", first.Start, first.Number))
		if !t.sawBegin {
			queries = append(queries, added("COMMIT", last.End, last.Number))
		}
	}
	if t.abandoned {
		queries = append(queries, added("ROLLBACK", last.End, last.Number))
	}
	return queries
}

// added returns a query that the log does not have.
func added(sql string, at pglog.Time, number int64) *session.Query {
	return &session.Query{
		Number:     number,
		Protocol:   pglog.Simple,
		SQL:        sql,
		Statements: statement.Split(sql, nil, statement.StandardStrings),
		Start:      at,
		End:        at,
	}
}
