// Package traffic follows the sessions of a log, and finds their transactions.
package traffic

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// These bound the memory. A log need not say when a session ends.
const (
	maxStatements       = 10_000
	maxTransactionBytes = 4 << 20
	maxOpenBytes        = 64 << 20
	bytesPerSession     = 512
)

// A Transaction is one that can be replayed.
type Transaction struct {
	SQL   []*statement.Statement
	Under SettingSet // what its session had set
	Amount
}

// A Follower is given a log's entries in order, and then finished.
type Follower struct {
	Coverage Coverage

	settings  settings
	filter    Filter
	keep      func(*Transaction)
	clock     pglog.Clock
	sessions  map[string]*session
	named     identity // has a value for each that the log ever gave
	entries   int64
	openBytes int
}

type session struct {
	identity
	active  int64 // the number of its latest entry
	counted bool
	held    []*value // what it has set
	// open is kept after its end until the session goes on: a log that has
	// statements on arrival shows only later that one failed.
	open        *transaction
	unconfirmed string  // the SQL of that statement
	earlyMillis float64 // spent on the next
}

type transaction struct {
	Transaction
	start, end     time.Time
	picked         bool // by the filter
	inBlock, ended bool
	leftOut        statement.Reason
	bytes          int
}

// NewFollower returns a Follower that calls keep with each transaction for the suite.
func NewFollower(filter Filter, keep func(*Transaction)) *Follower {
	return &Follower{filter: filter, keep: keep, sessions: map[string]*session{}, settings: settings{},
		Coverage: Coverage{LeftOut: map[statement.Reason]*Amount{}, Databases: map[string]bool{}, Protocols: map[string]int64{}}}
}

// Add takes the next entry.
func (f *Follower) Add(entry *pglog.Entry) error {
	event := entry.Event()
	if event.Kind == pglog.Other {
		return nil
	}
	if event.Kind == pglog.Connection {
		f.forget(entry.Session) // its process id has been used before
	}
	s := f.session(entry)
	switch event.Kind {
	case pglog.Query, pglog.Failure:
		at, zoned := f.clock.Read(entry.Time)
		picked, err := f.filter.takesTime(at, zoned)
		if err != nil {
			return err
		}
		if picked = picked && f.filter.takes(s.identity); event.Kind == pglog.Failure {
			f.fail(s, event.SQL, at, picked)
		} else {
			f.execute(s, event, at, picked)
		}
	case pglog.Preparing, pglog.Finishing:
		if event.Kind == pglog.Finishing && s.unconfirmed != "" {
			s.open.Millis += event.Millis
			s.open.end, _ = f.clock.Read(entry.Time)
		} else {
			s.earlyMillis += event.Millis
		}
		s.unconfirmed = ""
	default:
	}
	if event.Kind == pglog.Disconnection || entry.Severity == "FATAL" {
		f.forget(entry.Session)
	}
	for f.openBytes > maxOpenBytes {
		f.forgetOldest(len(f.sessions)/2 + 1)
	}
	return nil
}

func (f *Follower) session(entry *pglog.Entry) *session {
	s := f.sessions[entry.Session]
	if s == nil {
		s = new(session)
		f.sessions[strings.Clone(entry.Session)], f.openBytes = s, f.openBytes+bytesPerSession
	}
	for i, name := range (identity{entry.Database, entry.User, entry.Application}) {
		if name != "" && name != s.identity[i] {
			s.identity[i] = strings.Clone(name)
			f.named[i] = s.identity[i]
		}
	}
	f.entries++
	s.active = f.entries
	return s
}

func (f *Follower) execute(s *session, event pglog.Event, at time.Time, picked bool) {
	statements, millis := []*statement.Statement{{LeftOut: TooLarge}}, event.Millis+s.earlyMillis
	// Reading has put this character in the place of bytes that are not UTF-8.
	size, garbled := len(event.SQL), strings.Contains(event.SQL, "\uFFFD")
	for _, parameter := range event.Parameters {
		size, garbled = size+len(parameter), garbled || strings.Contains(string(parameter), "\uFFFD")
	}
	if size <= maxTransactionBytes {
		statements = statement.Split(event.SQL, event.Parameters)
	}
	for i := 0; garbled && i < len(statements); i++ {
		statements[i].LeftOut = cmp.Or(statements[i].LeftOut, NotUTF8)
	}
	if s.unconfirmed, s.earlyMillis = "", 0; len(statements) == 0 {
		return
	}
	if picked {
		f.count(s, event)
	}
	began := at.Add(-time.Duration(event.Millis * float64(time.Millisecond)))
	for i, next := range statements {
		// The statements of one query are one transaction, unless they say otherwise.
		if t := s.open; t == nil || t.ended || !t.inBlock && i == 0 || t.inBlock && next.Kind == statement.Begin {
			f.close(s)
			s.open = &transaction{start: began, picked: picked}
		}
		s.open.end = at
		f.extend(s, next, millis/float64(len(statements)), size/len(statements))
	}
	if t := s.open; !t.inBlock && !t.ended {
		t.makeExplicit()
	}
	if !event.Timed {
		s.unconfirmed = event.SQL
	}
}

func (f *Follower) count(s *session, event pglog.Event) {
	c := &f.Coverage
	if !s.counted && len(c.Databases) < 100 {
		c.Databases[s.identity[0]] = true
	}
	if !s.counted {
		s.counted, c.Sessions = true, c.Sessions+1
	}
	c.Protocols[event.Protocol]++
	if c.Queries++; !event.Timed {
		c.Untimed++
	} else if c.Queries == 1 || event.Millis < c.QuickestMillis {
		c.QuickestMillis = event.Millis
	}
}

func (f *Follower) extend(s *session, next *statement.Statement, millis float64, size int) {
	const overhead = 400 // of a statement in memory
	t, amount := s.open, Amount{Statements: 1, Millis: millis}
	switch next.Kind {
	case statement.Setting, statement.Housekeeping:
		if !t.picked {
			amount = Amount{} // one from before --from still holds
		}
		noted := false
		if f.Coverage.Seen.Add(amount); next.LeftOut != "" {
			s.held = f.settings.reset(s.held, next.Subject)
		} else if t.picked || f.filter.takes(s.identity) {
			s.held, noted = f.settings.set(s.held, next, amount)
		}
		if !noted {
			f.Coverage.LeaveOut(cmp.Or(next.LeftOut, OthersSettings), amount)
		}
		return
	case statement.Begin:
		t.inBlock = true
	case statement.End:
		if t.ended = true; !t.inBlock {
			t.leftOut = cmp.Or(t.leftOut, Unfinished)
		}
	default:
	}
	t.Add(amount)
	if t.leftOut = cmp.Or(t.leftOut, next.LeftOut); next.Writes && f.filter.ReadOnly {
		t.leftOut = cmp.Or(t.leftOut, Writing)
	} else if len(t.SQL) == maxStatements || t.bytes > 3*maxTransactionBytes+overhead*maxStatements {
		t.leftOut = cmp.Or(t.leftOut, TooLarge)
	}
	if t.leftOut == "" && t.picked {
		size = 3*size + overhead
		t.SQL, t.bytes, f.openBytes = append(t.SQL, next), t.bytes+size, f.openBytes+size
	}
}

// makeExplicit puts the statements of one query between BEGIN and COMMIT if it
// matters that they commit together, since a script sends them one by one.
func (t *transaction) makeExplicit() {
	all, writes := t.SQL, 0
	for _, s := range all {
		if s.Writes || s.Subject == "" {
			writes++
		}
	}
	if len(all) > 1 && (writes > 1 || all[0].Subject == "") {
		t.SQL = slices.Concat(statement.Split("BEGIN", nil), all, statement.Split("COMMIT", nil))
	}
}

// fail notes an error. A statement that fails is logged with its duration never,
// and on arrival only if it could be parsed.
func (f *Follower) fail(s *session, sql string, at time.Time, picked bool) {
	t, logged := s.open, s.unconfirmed != "" && (sql == "" || sql == s.unconfirmed)
	s.unconfirmed, s.earlyMillis = "", 0
	if !logged && (t == nil || !t.inBlock || t.ended) {
		if f.close(s); sql == "" {
			return
		}
		t = &transaction{start: at, picked: picked}
		s.open = t
	}
	if t.leftOut, t.end = Failed, at; !logged && sql != "" && len(sql) <= maxTransactionBytes {
		t.Statements++
		t.ended = slices.ContainsFunc(statement.Split(sql, nil), func(s *statement.Statement) bool { return s.Kind == statement.End })
	}
}

// close passes a session's transaction on.
func (f *Follower) close(s *session) {
	t, c := s.open, &f.Coverage
	if t == nil {
		return
	}
	if s.open, f.openBytes = nil, f.openBytes-t.bytes; !t.picked || t.Statements == 0 {
		return
	}
	t.Transactions = 1
	if c.Seen.Transactions == 0 || t.start.Before(c.First) {
		c.First = t.start
	}
	if c.Seen.Transactions == 0 || t.end.After(c.Last) {
		c.Last = t.end
	}
	c.Seen.Add(t.Amount)
	c.Occupied += max(t.end.Sub(t.start), time.Duration(t.Millis*float64(time.Millisecond)))
	if t.inBlock && !t.ended {
		t.leftOut = cmp.Or(t.leftOut, Unfinished)
	}
	if t.leftOut != "" {
		c.LeaveOut(t.leftOut, t.Amount)
		return
	}
	for _, v := range s.held {
		v.transactions++
		t.Under |= v.of.bit
	}
	f.keep(&t.Transaction)
}

func (f *Follower) forget(id string) {
	if s := f.sessions[id]; s != nil {
		f.close(s)
		f.openBytes -= bytesPerSession
		delete(f.sessions, id)
	}
}

// forgetOldest ends the sessions that have been silent longest.
func (f *Follower) forgetOldest(n int) {
	ids := slices.SortedFunc(maps.Keys(f.sessions), func(a, b string) int { return cmp.Compare(f.sessions[a].active, f.sessions[b].active) })
	for _, id := range ids[:min(n, len(ids))] {
		f.forget(id)
	}
}

// Finish passes on what is still open.
func (f *Follower) Finish() error {
	if f.forgetOldest(len(f.sessions)); f.entries == 0 {
		return nil
	}
	return f.filter.check(f.named)
}
