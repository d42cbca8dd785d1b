package session

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// These bound the memory. A log need not say when a session ends.
const (
	maxSessions     = 50_000
	maxPendingBytes = 32 << 20
)

// A Follower is given a log's entries in order, and then finished.
type Follower struct {
	// Named has a value for each name that the log ever gave.
	Named Identity

	consumers    []Consumer
	sessions     map[string]*state
	clock        pglog.Clock
	splitter     statement.Splitter
	order        orderCheck
	limits       parameterLimits
	sampling     samplingCheck
	entries      int64
	queries      int64
	pendingBytes int
	// serverStrings is the server's default, as far as the log has shown it.
	serverStrings statement.StringSyntax
}

// A state is what is known of a session between two of its entries.
type state struct {
	Session
	latestEntry  int64
	latestQuery  pglog.Time
	strings      stringSetting
	transactions transactionCounter

	// pending is its latest query, whose outcome a later entry may still give.
	pending       *Query
	spacingUnsure bool // of that query's entry
	// coming gathers what the log says of a query before its text.
	coming Query
	bound  binding
}

// A binding is the entry that gave the coming query its parameters. If the query
// fails, no other entry has them.
type binding struct {
	pglog.Event
	detail string
}

// NewFollower returns a Follower that gives each query to all the consumers.
func NewFollower(consumers ...Consumer) *Follower {
	return &Follower{
		consumers: consumers,
		sessions:  map[string]*state{},
		order:     newOrderCheck(),
		limits:    parameterLimits{},
		sampling:  samplingCheck{steps: map[Identity]stepCount{}},
	}
}

// Add takes the next entry.
func (f *Follower) Add(entry *pglog.Entry) error {
	event := entry.Event()
	if event.Kind == pglog.Reconfiguration {
		f.reconfigure(event)
		return nil
	}
	if event.Kind == pglog.Other && !entry.AfterGap {
		return nil
	}
	at := f.clock.Read(entry.Time)
	s, err := f.sessionOf(entry, event.Kind, at)
	if err != nil {
		return err
	}
	if entry.AfterGap {
		if err := f.deliver(s, pglog.Time{}); err != nil {
			return err
		}
		s.coming = Query{AfterGap: true}
		s.bound = binding{}
	}
	f.sampling.observe(s, entry, &event)
	if err := f.apply(s, entry, &event, at); err != nil {
		return err
	}
	if event.Kind == pglog.Disconnection || event.Fatal {
		return f.end(entry.Session, at)
	}
	return f.boundMemory()
}

func (f *Follower) reconfigure(event pglog.Event) {
	f.sampling.reconfigure(event)
	switch event.Setting {
	case "log_parameter_max_length":
		f.limits = parameterLimits{}
	case "standard_conforming_strings":
		f.serverStrings = statement.StringsUnder(event.Value)
	}
}

// sessionOf returns the entry's session, which may be a new one under a used id.
func (f *Follower) sessionOf(entry *pglog.Entry, kind pglog.Kind, at pglog.Time) (*state, error) {
	s := f.sessions[entry.Session]
	startsAnew := kind == pglog.Connection
	if kind == pglog.Query {
		var before pglog.Time
		if s != nil {
			before = s.latestQuery
		}
		jumpedBack, err := f.order.check(entry, before, at)
		if err != nil {
			return nil, err
		}
		startsAnew = jumpedBack
	}
	if s == nil || startsAnew {
		if err := f.end(entry.Session, pglog.Time{}); err != nil {
			return nil, err
		}
		s = &state{Session: Session{SeenConnecting: kind == pglog.Connection}}
		f.sessions[strings.Clone(entry.Session)] = s
	}
	learnName(entry.Database, &s.Database, &f.Named.Database)
	learnName(entry.User, &s.User, &f.Named.User)
	learnName(entry.Application, &s.Application, &f.Named.Application)
	f.entries++
	s.latestEntry = f.entries
	return s, nil
}

func learnName(logged string, ofSession, ofLog *string) {
	if logged != "" && logged != *ofSession {
		*ofSession = strings.Clone(logged) // Otherwise it would keep the whole entry in memory.
		*ofLog = *ofSession
	}
}

// apply adds what an event says to the session's pending or coming query.
func (f *Follower) apply(s *state, entry *pglog.Entry, event *pglog.Event, at pglog.Time) error {
	// A query that was logged on arrival is running until something shows otherwise.
	current := &s.coming
	if s.pending != nil && !s.pending.Timed {
		current = s.pending
	}
	switch event.Kind {
	case pglog.Query:
		return f.startQuery(s, entry, event, at)
	case pglog.Failure:
		return f.fail(s, entry, event, at)
	case pglog.Duration, pglog.Preparing:
		if event.Kind == pglog.Duration && current == s.pending {
			current.Millis += event.Millis
			current.Timed = true
			current.End = at
			return nil
		}
		s.coming.Millis += event.Millis
		s.bound = binding{}
		if event.Binds && !entry.Damaged && !entry.SpacingUnsure {
			s.bound = binding{Event: *event, detail: entry.Detail}
		}
		return f.deliver(s, earlier(at, event.Millis))
	case pglog.Fetching:
		if s.pending != nil {
			s.pending.Millis += event.Millis
			s.pending.End = at
		}
	case pglog.NoBlock:
		current.FoundNoBlock = true
	case pglog.AlreadyInBlock:
		current.FoundBlock = true
	case pglog.BackslashEscapes:
		s.strings.noteEscapes()
	default:
	}
	return nil
}

// earlier returns the time so many milliseconds before another.
func earlier(at pglog.Time, millis float64) pglog.Time {
	if !at.IsZero() {
		at.Time = at.Add(-Duration(millis))
	}
	return at
}

func (f *Follower) startQuery(s *state, entry *pglog.Entry, event *pglog.Event, at pglog.Time) error {
	if err := f.deliver(s, earlier(at, event.Millis)); err != nil {
		return err
	}
	q := f.newQuery(s, entry, event, at)
	q.OnArrival = !event.Timed
	q.Doubt = f.limits.observe(s.Identity, q.Parameters)
	s.latestQuery = at
	f.queries++
	return nil
}

// newQuery makes the session's coming query its pending one.
func (f *Follower) newQuery(s *state, entry *pglog.Entry, event *pglog.Event, at pglog.Time) *Query {
	q := new(s.coming)
	q.Number = f.entries
	q.Protocol = event.Protocol
	q.SQL = event.SQL
	q.Parameters = event.Parameters
	q.StatementName = event.Name
	q.Transaction = entry.TransactionNumber()
	q.Millis += event.Millis
	q.Timed = event.Timed
	q.Start = earlier(at, q.Millis)
	q.End = at
	if entry.Damaged {
		q.Flaw = Damaged
	}
	s.coming = Query{}
	s.bound = binding{}
	s.pending = q
	s.spacingUnsure = entry.SpacingUnsure
	f.pendingBytes += q.Bytes()
	return q
}

// fail gives an error to its query. A query that fails is logged with its
// duration never, and on arrival only if it could be parsed.
func (f *Follower) fail(s *state, entry *pglog.Entry, event *pglog.Event, at pglog.Time) error {
	if event.Fatal && event.SQL == "" {
		return nil // The session was idle.
	}
	q := s.pending
	if q == nil || !isErrorOf(q, event.SQL, entry.Damaged) {
		if err := f.deliver(s, at); err != nil {
			return err
		}
		if s.bound.Binds && s.bound.SQL == event.SQL {
			event.Protocol = s.bound.Protocol
			event.Name = s.bound.Name
			event.Parameters = pglog.Parameters(s.bound.detail)
		}
		q = f.newQuery(s, entry, event, at)
		q.OnlyAsError = true
		q.Doubt = f.limits.observe(s.Identity, q.Parameters)
	}
	q.Failed = true
	q.SQLState = strings.Clone(entry.SQLState)
	q.End = at
	return f.deliver(s, at)
}

// isErrorOf reports whether an error with the given statement belongs to the query before it.
func isErrorOf(q *Query, sql string, isDamaged bool) bool {
	if !q.Timed {
		return sql == "" || sql == q.SQL || isDamaged
	}
	// Under the extended protocol, a query commits at the Sync that follows it.
	// By then its duration is logged, and an error names no statement.
	return sql == "" && (q.Protocol == pglog.Extended || q.Protocol == pglog.Prepared)
}

// deliver passes on the session's pending query. The time is that of what follows it.
func (f *Follower) deliver(s *state, next pglog.Time) error {
	q := s.pending
	if q == nil {
		return nil
	}
	s.pending = nil
	f.pendingBytes -= q.Bytes()
	q.Next = next
	q.Strings = cmp.Or(s.strings.current, f.serverStrings)
	q.split(&f.splitter, q.Strings, s.spacingUnsure)
	s.strings.follow(q)
	for _, consumer := range f.consumers {
		if err := consumer.Query(&s.Session, q); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) end(id string, at pglog.Time) error {
	s := f.sessions[id]
	if s == nil {
		return nil
	}
	delete(f.sessions, id)
	if err := f.deliver(s, at); err != nil {
		return err
	}
	for _, consumer := range f.consumers {
		consumer.End(&s.Session)
	}
	return nil
}

// boundMemory stops waiting for the sessions that have been silent longest.
func (f *Follower) boundMemory() error {
	if len(f.sessions) > maxSessions {
		return f.endOldest(maxSessions / 2)
	}
	if f.pendingBytes <= maxPendingBytes {
		return nil
	}
	for _, id := range f.oldestFirst() {
		if f.pendingBytes <= maxPendingBytes/2 {
			break
		}
		if err := f.deliver(f.sessions[id], pglog.Time{}); err != nil {
			return err
		}
	}
	return nil
}

func (f *Follower) oldestFirst() []string {
	return slices.SortedFunc(maps.Keys(f.sessions), func(a, b string) int {
		return cmp.Compare(f.sessions[a].latestEntry, f.sessions[b].latestEntry)
	})
}

func (f *Follower) endOldest(count int) error {
	for _, id := range f.oldestFirst()[:count] {
		if err := f.end(id, pglog.Time{}); err != nil {
			return err
		}
	}
	return nil
}

// Finish ends all sessions.
func (f *Follower) Finish() error {
	if err := f.order.finish(); err != nil {
		return err
	}
	return f.endOldest(len(f.sessions))
}

// JumpedBack returns where a session's time first went back, if it did.
func (f *Follower) JumpedBack() (place pglog.Place, did bool) {
	return f.order.firstJump, f.order.firstJump.Line > 0
}
