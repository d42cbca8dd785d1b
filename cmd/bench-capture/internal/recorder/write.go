package recorder

import (
	"cmp"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// write adds the kept queries of a transaction to the trace, after whatever their session needs first.
func (r *Recorder) write(s *sessionState, t *transaction, queries []*session.Query) {
	first := queries[0]
	setup := s.carried
	s.carried = nil
	for _, q := range slices.Concat(setup, queries) {
		// The session has this from its role or its database, which the replay's may lack.
		if q.Strings == statement.EscapedStrings && !s.knowsEscapes {
			setup = slices.Insert(setup, 0, added("SET standard_conforming_strings = off", first.Start, first.Number))
			s.knowsEscapes = true
		}
		if slices.ContainsFunc(q.Statements, func(part *statement.Statement) bool { return part.SetsStrings }) {
			s.knowsEscapes = true
		}
	}
	for _, q := range setup {
		moved := *q
		moved.Start = first.Start
		moved.End = first.Start
		moved.Number = first.Number
		r.writeTransaction(s, []*session.Query{&moved}, r.shapes.find([]*session.Query{q}, false, false), trace.Committed)
	}
	r.writeTransaction(s, t.bounded(queries), r.shapes.find(queries, t.sawBegin, t.aborted), t.outcome())
	s.next = t.last.Next
}

func (r *Recorder) writeTransaction(s *sessionState, queries []*session.Query, shape int, outcome trace.Outcome) {
	if s.id == 0 {
		r.writeOpen(s, queries[0])
	}
	events := r.spareEvents(len(queries))
	for i, q := range queries {
		// Logged times are rounded, so a query can seem to begin before the last has ended.
		start := max(r.offset(q.Start, q.Number), s.end)
		s.end = max(r.offset(q.End, q.Number), start)
		s.position = max(s.position, q.Number)
		events[i] = queryEvent(q)
		events[i].Session = s.id
		events[i].Start = start
		events[i].End = s.end
		events[i].Position = s.position
		s.account.noteSearches(events[i].Accesses)
	}
	events[0].Begins = &trace.Transaction{Shape: shape, Queries: len(events), Outcome: outcome, End: s.end, EndPosition: s.position}
	events[len(events)-1].Ends = true
	for i := range events {
		r.add(&events[i])
	}
	clear(events) // They would keep their queries in memory.
}

// spareEvents returns room for the events of one transaction. Short ones share it.
func (r *Recorder) spareEvents(count int) []trace.Event {
	if count > len(r.events) {
		return make([]trace.Event, count)
	}
	return r.events[:count]
}

func queryEvent(q *session.Query) trace.Event {
	event := trace.Event{
		Kind:      trace.Query,
		SQL:       q.SQL,
		Protocol:  trace.Protocol(cmp.Or(q.Protocol, pglog.Simple)),
		Name:      q.StatementName,
		OnArrival: q.OnArrival,
		Failed:    q.Failed,
		SQLState:  q.SQLState,
	}
	for _, parameter := range q.Parameters {
		var text *string
		if parameter != statement.Null {
			text = new(parameter.String())
		}
		event.Values = append(event.Values, text)
	}
	for _, s := range q.Statements {
		if event.Accesses == nil {
			event.Accesses = slices.Clip(s.Accesses)
		} else {
			event.Accesses = append(event.Accesses, s.Accesses...)
		}
		event.Opaque = event.Opaque || s.Opaque
		for number, oid := range s.Types {
			if event.Types == nil {
				event.Types = make([]uint32, len(q.Parameters))
			}
			if number <= len(event.Types) {
				event.Types[number-1] = oid
			}
		}
	}
	return event
}

// offset returns a time as the trace has it. Without times, the log's order has to do.
func (r *Recorder) offset(at pglog.Time, number int64) time.Duration {
	if at.IsZero() || r.base.IsZero() {
		return time.Duration(number) * time.Microsecond
	}
	return at.Sub(r.base.Time)
}

func (r *Recorder) writeOpen(s *sessionState, first *session.Query) {
	if r.opened == 0 {
		r.base = first.Start
	}
	r.opened++
	s.id = r.opened
	s.end = r.offset(first.Start, first.Number)
	s.position = first.Number
	s.account.noteStart(s.end)
	r.add(&trace.Event{
		Kind:        trace.Open,
		Session:     s.id,
		Start:       s.end,
		End:         s.end,
		Position:    s.position,
		User:        s.User,
		Database:    s.account.database,
		Application: s.Application,
	})
}

func (r *Recorder) writeClose(s *sessionState) {
	if !s.next.IsZero() {
		s.end = max(s.end, r.offset(s.next, s.position))
	}
	r.add(&trace.Event{Kind: trace.Close, Session: s.id, Start: s.end, End: s.end, Position: s.position})
}

func (r *Recorder) add(event *trace.Event) {
	if r.err == nil {
		r.err = r.writer.Add(event)
	}
}
