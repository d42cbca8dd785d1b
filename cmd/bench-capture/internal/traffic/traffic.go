// Package traffic finds the transactions in a log's sessions. It passes on those
// that a script can repeat with the same meaning, and accounts for all others.
package traffic

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// A Transaction is one that can be replayed.
type Transaction struct {
	SQL   []*statement.Statement
	Under SettingSet // what its session had set
	// SearchPath is its session's, or statement.Null for the default. It is empty if the log does not show it.
	SearchPath statement.Value
	Amount
}

// A Grouper groups sessions' queries into transactions. It is a session.Consumer,
// and is finished after the last session has ended.
type Grouper struct {
	Coverage Coverage

	filter   Filter
	keep     func(*Transaction)
	settings settings
	sessions map[*session.Session]*sessionState
	blocks   blockTally

	// doubtful are transactions whose parameters may be cut, which the rest of the log may disprove.
	doubtful      []*transaction
	doubtfulBytes int
	openBytes     int // of all transactions that are open or early
	queries       int64
}

type sessionState struct {
	*session.Session
	latestQuery int64
	counted     bool
	settings    []*value     // what it has set
	open        *transaction // nil between transactions
	context     sessionContext
	// committedContext is what holds again if the open transaction is undone.
	committedContext sessionContext
	// unsynced is the latest query, if the next may share its transaction without a block.
	unsynced *session.Query

	// mayBeInBlock is set while the log has not shown whether the session is within
	// a block, as at the log's start. Its queries look like transactions of their
	// own, and wait in early until a BEGIN shows that they were, or a COMMIT that
	// they were not.
	mayBeInBlock bool
	early        []*transaction
}

// NewGrouper returns a Grouper that calls keep with each transaction for the suite.
func NewGrouper(filter Filter, keep func(*Transaction)) *Grouper {
	return &Grouper{Coverage: newCoverage(), filter: filter, keep: keep, settings: settings{}, sessions: map[*session.Session]*sessionState{}}
}

// An arrival is a query, and what the filter says of it.
type arrival struct {
	*session.Query
	picked bool
}

// Query takes a session's next query.
func (g *Grouper) Query(of *session.Session, q *session.Query) error {
	s := g.sessions[of]
	if s == nil {
		s = &sessionState{Session: of, mayBeInBlock: !of.SeenConnecting}
		if of.SeenConnecting {
			s.context.path = statement.Null
		}
		g.sessions[of] = s
	}
	g.queries++
	s.latestQuery = g.queries
	picked, err := g.filter.Takes(of.Identity, q.Logged())
	if err != nil {
		return err
	}
	next := arrival{Query: q, picked: picked}
	if next.picked && !q.OnlyAsError && len(q.Statements) > 0 {
		g.Coverage.countQuery(q, of, !s.counted)
		s.counted = true
	}
	if q.AfterGap {
		g.loseTrack(s)
	}
	if s.unsynced != nil && !q.SharesTransactionWith(s.unsynced) {
		g.closeImplicit(s, s.unsynced)
	}
	s.unsynced = nil
	if s.open == nil {
		s.committedContext = s.context
	}
	if q.Failed {
		g.addFailure(s, next)
	} else {
		g.addSuccess(s, next)
	}
	if q.Flaw == session.Damaged {
		g.loseTrack(s)
	}
	g.boundMemory()
	return nil
}

// loseTrack deals with missing text, which may have begun or ended a block.
func (g *Grouper) loseTrack(s *sessionState) {
	if s.open != nil {
		s.open.leaveOut(session.Damaged)
		s.open.hasGap = true
	} else {
		s.mayBeInBlock = true
	}
}

func (g *Grouper) addSuccess(s *sessionState, q arrival) {
	for _, next := range q.Statements {
		amount := Amount{Statements: 1, Millis: q.Millis / float64(len(q.Statements))}
		if (next.Kind == statement.Setting || next.Kind == statement.Housekeeping) && q.Flaw == "" {
			s.context.apply(next.Context)
			g.addSetting(s, q, next, amount)
			continue
		}
		g.followBlock(s, q, next.Kind)
		g.addStatement(s.open, q, next, amount)
		s.followContext(next)
		if !next.Kind.EndsBlock() {
			continue
		}
		g.close(s, q.Query)
		if next.Chains {
			s.open = newTransaction(q)
			s.open.inBlock = true
			s.open.leaveOut(next.LeftOut)
		}
	}
	// The statements of one query are one transaction, unless they say otherwise.
	switch {
	case s.open == nil || s.open.inBlock:
	case q.MayAwaitSync():
		s.unsynced = q.Query
	default:
		g.closeImplicit(s, q.Query)
	}
}

// closeImplicit ends a transaction that had no BEGIN.
func (g *Grouper) closeImplicit(s *sessionState, last *session.Query) {
	s.open.makeExplicit()
	g.close(s, last)
}

// followBlock opens the transaction for a statement, and notes what the statement
// shows of the session's block.
func (g *Grouper) followBlock(s *sessionState, q arrival, kind statement.Kind) {
	if t := s.open; t != nil && t.inBlock {
		if kind != statement.Begin || q.FoundBlock {
			return
		}
		if !t.hasGap {
			g.blocks.withoutEnd++
		}
		t.leaveOut(Unfinished)
		g.close(s, nil)
	}
	if s.open == nil {
		s.open = newTransaction(q)
	}
	switch t := s.open; {
	case kind == statement.Begin && !q.FoundBlock:
		g.blocks.begun++
		g.releaseEarly(s)
		t.inBlock = true
	case kind.EndsBlock() && q.FoundNoBlock:
		g.releaseEarly(s)
		t.leaveOut(NeedlessEnd)
	case kind != statement.Work && kind != statement.Setting && kind != statement.Housekeeping:
		// The session is within a block whose start the log does not have.
		if !s.mayBeInBlock {
			g.blocks.withoutBegin++
		}
		t.inBlock = true
		t.leaveOut(Unfinished)
		t.absorb(s.early)
		s.early = nil
		s.mayBeInBlock = false
	}
}

func (g *Grouper) addStatement(t *transaction, q arrival, next *statement.Statement, amount Amount) {
	t.Add(amount)
	t.end = q.End
	t.leaveOut(cmp.Or(q.Flaw, next.LeftOut))
	if g.filter.ReadOnly && t.leftOut == "" {
		if next = readOnlyForm(next); next == nil {
			t.leaveOut(Writing)
		}
	}
	if t.leftOut != "" || !t.picked {
		return
	}
	if q.Doubt != nil {
		t.doubts = append(t.doubts, q.Doubt)
	}
	g.openBytes += t.append(next, q.Bytes()/len(q.Statements))
}

// readOnlyForm returns a statement as a read-only suite may hold it, or nil.
// Some drivers begin every transaction as READ WRITE, so that is no sign of a write.
func readOnlyForm(s *statement.Statement) *statement.Statement {
	switch {
	case s.Writes:
		return nil
	case s.SetsAccessMode:
		return s.WithoutReadWrite()
	}
	return s
}

func (g *Grouper) addSetting(s *sessionState, q arrival, set *statement.Statement, amount Amount) {
	picked := q.picked
	if s.open != nil {
		picked = s.open.picked
	}
	if !picked {
		amount = Amount{} // One from before --from still holds.
	}
	g.Coverage.Seen.Add(amount)
	switch {
	case set.LeftOut != "":
		s.settings = g.settings.reset(s.settings, set.Subject)
		g.Coverage.LeaveOut(set.LeftOut, amount)
	case set.SetsAccessMode && g.filter.ReadOnly:
		// READ WRITE would undo --read-only, and READ ONLY would stay on a pool's connections.
		g.Coverage.LeaveOut(AccessMode, amount)
	case picked || g.filter.TakesSession(s.Identity):
		var hadRoom bool
		s.settings, hadRoom = g.settings.set(s.settings, set, amount)
		if !hadRoom {
			g.Coverage.LeaveOut(OthersSettings, amount)
		}
	}
}

func (g *Grouper) addFailure(s *sessionState, q arrival) {
	has := func(test func(statement.Kind) bool) bool {
		return slices.ContainsFunc(q.Statements, func(part *statement.Statement) bool { return test(part.Kind) })
	}
	bounds := has(func(kind statement.Kind) bool { return kind == statement.Begin || kind.EndsBlock() })
	hasSeveral := len(q.Statements) > 1
	amount := Amount{Statements: int64(len(q.Statements)), Millis: q.Millis}
	if s.open == nil && q.OnlyAsError {
		if q.picked && amount.Statements > 0 {
			g.Coverage.LoneErrors.Add(Amount{Transactions: 1, Statements: amount.Statements})
		}
	} else {
		if s.open == nil {
			s.open = newTransaction(q)
		}
		t := s.open
		t.end = q.End
		t.failed.Add(amount)
		t.aborted = true
		if hasSeveral && has(statement.Kind.NamesSavepoint) {
			t.leaveOut(Failed) // The log does not say which of them ran.
		}
		if !t.inBlock || has(statement.Kind.EndsBlock) {
			g.close(s, nil)
		}
	}
	if s.open == nil && hasSeveral && bounds {
		g.releaseEarly(s)
		s.mayBeInBlock = true
	}
}

// End closes what a session has left open.
func (g *Grouper) End(of *session.Session) {
	s := g.sessions[of]
	if s == nil {
		return
	}
	delete(g.sessions, of)
	if s.unsynced != nil {
		g.closeImplicit(s, s.unsynced)
	}
	g.releaseEarly(s)
	if s.open != nil {
		if !s.open.aborted {
			s.open.leaveOut(Unfinished)
		}
		g.close(s, nil)
	}
}

// Finish passes on what was held back. It refuses a log that has no whole transactions.
func (g *Grouper) Finish(named session.Identity) error {
	g.settleDoubts()
	g.Coverage.finish()
	if g.queries == 0 {
		return nil
	}
	return cmp.Or(g.filter.check(named), g.blocks.check())
}
