package traffic

import (
	"cmp"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
)

// These bound the memory of transactions that are not passed on yet.
const (
	maxOpenBytes     = 48 << 20
	maxDoubtfulBytes = 16 << 20
)

// close ends a session's transaction. The query is its last, or nil if it did not end well.
func (g *Grouper) close(s *sessionState, last *session.Query) {
	t := s.open
	s.open = nil
	t.settings = s.settings
	if t.aborted {
		t.leaveOut(Failed)
		s.context = s.committedContext
	}
	if last != nil {
		t.unlogged = unloggedTime(last, t.inBlock)
	}
	if !s.mayBeInBlock || !t.picked || t.leftOut != "" {
		g.passOn(t)
		return
	}
	s.early = append(s.early, t)
	if len(s.early) > maxStatements { // No transaction that we would keep is so long.
		g.releaseEarly(s)
	}
}

// releaseEarly takes a session's early queries for transactions of their own.
func (g *Grouper) releaseEarly(s *sessionState) {
	for _, t := range s.early {
		g.passOn(t)
	}
	s.early = nil
	s.mayBeInBlock = false
}

// passOn accounts for a transaction that has ended, and keeps it if it can.
func (g *Grouper) passOn(t *transaction) {
	g.openBytes -= t.bytes
	if !t.picked || t.Statements+t.failed.Statements == 0 {
		return
	}
	t.Transactions = 1
	g.Coverage.countTransaction(t)
	if t.leftOut != "" {
		t.Add(t.failed)
		g.Coverage.LeaveOut(t.leftOut, t.Amount)
		return
	}
	g.Coverage.LeaveOut(Recovered, t.failed)
	if !t.mayBeCut() {
		g.accept(t)
		return
	}
	g.doubtful = append(g.doubtful, t)
	g.doubtfulBytes += t.bytes
	if g.doubtfulBytes > maxDoubtfulBytes {
		g.settleDoubts()
	}
}

// settleDoubts leaves out the transactions whose parameters still may be cut.
func (g *Grouper) settleDoubts() {
	for _, t := range g.doubtful {
		if t.mayBeCut() {
			g.Coverage.LeaveOut(CutParameters, t.Amount)
		} else {
			g.accept(t)
		}
	}
	g.doubtful = nil
	g.doubtfulBytes = 0
}

func (g *Grouper) accept(t *transaction) {
	for _, v := range t.settings {
		v.transactions++
		t.Under |= v.of.bit
	}
	t.nameSavepoints()
	g.keep(&t.Transaction)
}

// boundMemory gives up waiting where a session has the most queries that look
// like transactions of their own, which they most likely are. If that is not
// enough, it leaves out the open transactions that have been silent longest.
func (g *Grouper) boundMemory() {
	if g.openBytes <= maxOpenBytes {
		return
	}
	sessions := slices.SortedFunc(maps.Values(g.sessions), func(a, b *sessionState) int {
		return cmp.Or(cmp.Compare(len(b.early), len(a.early)), cmp.Compare(a.latestQuery, b.latestQuery))
	})
	for _, s := range sessions {
		if len(s.early) > 0 && g.openBytes > maxOpenBytes/2 {
			g.releaseEarly(s)
		}
	}
	for _, s := range sessions {
		if t := s.open; t != nil && g.openBytes > maxOpenBytes/2 {
			t.leaveOut(Crowded)
			g.openBytes -= t.bytes
			t.bytes = 0
			t.SQL = nil
		}
	}
}
