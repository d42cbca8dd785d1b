// Package recorder turns a log's sessions into a trace. Unlike a script, a trace
// keeps each session whole, so it leaves out only what the log does not fully
// show and what would reach outside the database.
package recorder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// These bound the memory of the transactions that are not written yet.
const (
	maxOpenBytes  = 48 << 20
	maxEarlyBytes = 12 << 20
)

// A Recorder is a session.Consumer that collects a trace.
type Recorder struct {
	filter   traffic.Filter
	writer   *trace.Writer
	sessions map[*session.Session]*sessionState
	shapes   shapeTable
	accounts map[string]*account // by database
	events   [32]trace.Event     // see spareEvents

	// base is the time from which the events count: that of the first one written.
	base       pglog.Time
	opened     int64 // sessions
	openBytes  int
	earlyBytes int
	err        error // the first of the writer's
}

type sessionState struct {
	*session.Session
	firstQuery int64
	open       *transaction // nil between transactions

	// mayBeInBlock is set until the log shows whether the session was within a block
	// when the log began. Until then, its transactions wait in early.
	mayBeInBlock bool
	early        []*transaction
	// carried are queries of transactions that were not recorded, whose effect on the session still holds.
	carried []*session.Query

	// prepared has what each statement of a PREPARE does.
	prepared map[string]statement.Effect

	// The rest describes what has been written.
	id           int64 // 0 before its first event
	account      *account
	end          time.Duration
	position     int64
	next         pglog.Time // when it is known to have gone on, after its latest query
	knowsEscapes bool       // the trace has set standard_conforming_strings
}

// New returns a Recorder that may keep a scratch file in the given folder.
func New(filter traffic.Filter, scratchFolder string) *Recorder {
	return &Recorder{
		filter:   filter,
		writer:   trace.NewWriter(scratchFolder),
		sessions: map[*session.Session]*sessionState{},
		shapes:   newShapeTable(),
		accounts: map[string]*account{},
	}
}

// Close frees the scratch file.
func (r *Recorder) Close() { r.writer.Close() }

// Query takes a session's next query.
func (r *Recorder) Query(of *session.Session, q *session.Query) error {
	s := r.sessions[of]
	if s == nil {
		s = &sessionState{Session: of, firstQuery: q.Number, mayBeInBlock: !of.SeenConnecting}
		r.sessions[of] = s
	}
	if q.AfterGap {
		r.loseTrack(s)
	}
	if s.open != nil && !s.open.goesOnWith(q) {
		r.finish(s)
	}
	// An error without a statement matters only to a transaction that it aborts.
	if len(q.Statements) == 0 && (!q.Failed || s.open == nil) {
		return r.err
	}
	if s.open == nil {
		picked, err := r.filter.Takes(of.Identity, q.Logged())
		if err != nil {
			return err
		}
		s.open = &transaction{picked: picked}
	}
	q = s.resolvePrepared(q)
	t := s.open
	r.openBytes += t.add(q)
	r.followEarly(s, q)
	if q.Flaw == session.Damaged {
		r.loseTrack(s)
	}
	if t.isOver() {
		r.finish(s)
	}
	r.boundMemory()
	return r.err
}

// resolvePrepared returns a query in which EXECUTE, and not PREPARE, has the effect of the prepared statement.
func (s *sessionState) resolvePrepared(q *session.Query) *session.Query {
	const mostPrepared = 1000
	if !slices.ContainsFunc(q.Statements, func(part *statement.Statement) bool { return part.PreparedName != "" }) {
		return q
	}
	if s.prepared == nil || len(s.prepared) > mostPrepared {
		s.prepared = map[string]statement.Effect{}
	}
	resolved := *q
	resolved.Statements = nil
	for _, shared := range q.Statements {
		part := *shared
		effect, isKnown := s.prepared[part.PreparedName]
		switch {
		case part.Command == "PREPARE":
			s.prepared[part.PreparedName] = part.Effect
			part.Effect = statement.Effect{Command: part.Command, Barred: part.Barred}
		case part.Command == "EXECUTE" && isKnown:
			part.Barred = cmp.Or(part.Barred, effect.Barred)
			part.Accesses = effect.Accesses
			part.Changes = effect.Changes
		}
		resolved.Statements = append(resolved.Statements, &part)
	}
	return &resolved
}

// loseTrack deals with missing text, which may have begun or ended a block.
func (r *Recorder) loseTrack(s *sessionState) {
	if s.open != nil {
		s.open.leaveOut(session.Damaged)
	}
	if s.open == nil || !s.open.inBlock {
		s.mayBeInBlock = true
	}
}

// followEarly settles the session's early transactions, if the query shows what they were.
func (r *Recorder) followEarly(s *sessionState, q *session.Query) {
	switch {
	case s.open.lacksBegin:
		for _, t := range s.early {
			t.leaveOut(traffic.Unfinished)
		}
		r.releaseEarly(s)
	case s.open.sawBegin || q.FoundNoBlock:
		r.releaseEarly(s)
	}
}

func (r *Recorder) releaseEarly(s *sessionState) {
	for _, t := range s.early {
		r.earlyBytes -= t.bytes
		r.record(s, t)
	}
	s.early = nil
	s.mayBeInBlock = false
}

// finish ends the session's open transaction.
func (r *Recorder) finish(s *sessionState) {
	t := s.open
	s.open = nil
	r.openBytes -= t.bytes
	if t.inBlock {
		t.leaveOut(traffic.Unfinished)
	}
	// The rest of the log may still show that a parameter is whole.
	if len(s.early) == 0 && !s.mayBeInBlock && !t.mayBeCut() {
		r.record(s, t)
		return
	}
	s.early = append(s.early, t)
	r.earlyBytes += t.bytes
}

// End closes a session. The server rolls back what it has left open, and so does the trace.
func (r *Recorder) End(of *session.Session) {
	s := r.sessions[of]
	if s == nil {
		return
	}
	delete(r.sessions, of)
	if s.open != nil {
		s.open.abandon()
		r.finish(s)
	}
	r.releaseEarly(s)
	if s.id != 0 {
		r.writeClose(s)
	}
}

// boundMemory stops waiting where a session has the most early transactions, and
// leaves out the largest open ones.
func (r *Recorder) boundMemory() {
	if r.earlyBytes > maxEarlyBytes {
		for _, s := range r.sessionsBy(func(s *sessionState) int { return len(s.early) }) {
			if r.earlyBytes > maxEarlyBytes/2 {
				r.releaseEarly(s)
			}
		}
	}
	if r.openBytes <= maxOpenBytes {
		return
	}
	for _, s := range r.sessionsBy((*sessionState).openBytes) {
		if t := s.open; t != nil && r.openBytes > maxOpenBytes*3/4 {
			t.leaveOut(tooLarge)
			r.record(s, t)
			r.openBytes -= t.bytes
			t.queries = nil
			t.bytes = 0
		}
	}
}

// sessionsBy returns the sessions, with the greatest first. The same log always gives the same order.
func (r *Recorder) sessionsBy(size func(*sessionState) int) []*sessionState {
	return slices.SortedFunc(maps.Values(r.sessions), func(a, b *sessionState) int {
		return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.firstQuery, b.firstQuery))
	})
}

func (s *sessionState) openBytes() int {
	if s.open == nil {
		return 0
	}
	return s.open.bytes
}

// The reasons for leaving something out of a trace, besides those that a script shares.
const (
	tooLarge      statement.Reason = "in a transaction that is too large to hold"
	otherDatabase statement.Reason = "ran in another database"
	stoodIn       statement.Reason = "failed, and the log lacks its text or values; another that fails stands in"
)
