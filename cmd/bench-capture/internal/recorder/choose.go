package recorder

import (
	"cmp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
)

// record writes what may be replayed of a transaction, and accounts for the rest.
func (r *Recorder) record(s *sessionState, t *transaction) {
	if !t.picked {
		r.carry(s, t)
		return
	}
	if s.account == nil {
		s.account = r.accountOf(s.Database)
	}
	if t.mayBeCut() {
		t.leaveOut(traffic.CutParameters)
	}
	reasons := make([]statement.Reason, len(t.queries))
	for i, q := range t.queries {
		reasons[i] = r.reasonAgainst(q)
		if reasons[i] != "" && !canGoAlone(q, reasons[i]) {
			t.leaveOut(reasons[i])
		}
	}
	kept := make([]*session.Query, 0, len(t.queries))
	for i, q := range t.queries {
		s.account.logged++
		switch {
		case t.leftOut != "":
			s.account.omit(q, reasons[i], t.leftOut)
		case reasons[i] == "":
			kept = append(kept, r.replayForm(q))
		case q.Failed && reasons[i] != traffic.Writing && (len(t.queries) > 1 || isFailedInsert(q)):
			s.account.omit(q, stoodIn, "")
			kept = append(kept, standIn(q, reasons[i]))
		default:
			s.account.omit(q, reasons[i], "")
		}
	}
	if t.leftOut != "" {
		r.carry(s, t)
	} else if len(kept) > 0 {
		r.write(s, t, kept)
	}
}

// reasonAgainst returns why the trace cannot hold a query, if it cannot.
func (r *Recorder) reasonAgainst(q *session.Query) statement.Reason {
	reason := q.Flaw
	if len(q.Statements) == 0 {
		return statement.Unreadable
	}
	for _, s := range q.Statements {
		// This reason comes first, since what has it must not even get a stand-in that inserts.
		if r.filter.ReadOnly && s.Changes && (s.Barred == "" || s.Barred == statement.NoParameters) {
			return traffic.Writing
		}
		if r.filter.ReadOnly && s.SetsAccessMode && (len(q.Statements) > 1 || s.WithoutReadWrite() == nil) {
			reason = cmp.Or(reason, traffic.AccessMode)
		}
		reason = cmp.Or(reason, s.Barred)
	}
	return reason
}

// canGoAlone reports whether the rest of a transaction keeps its meaning without the query.
func canGoAlone(q *session.Query, reason statement.Reason) bool {
	switch {
	case hasKind(q, boundsBlock), reason == traffic.Writing, reason == session.Damaged:
		return false
	case q.Failed:
		return true
	case len(q.Statements) > 1, q.Flaw != "":
		return false
	}
	only := q.Statements[0]
	isOnlyBarred := reason == statement.Outside || reason == statement.Encoding || reason == traffic.AccessMode
	return isOnlyBarred && (!only.Changes || len(only.Accesses) == 0)
}

// replayForm returns a query as the trace is to hold it.
func (r *Recorder) replayForm(q *session.Query) *session.Query {
	first := q.Statements[0]
	if !r.filter.ReadOnly || !first.SetsAccessMode {
		return q
	}
	// Some drivers begin every transaction as READ WRITE.
	changed := *q
	changed.Statements = []*statement.Statement{first.WithoutReadWrite()}
	changed.SQL = changed.Statements[0].Text[0]
	return &changed
}

func isFailedInsert(q *session.Query) bool {
	if len(q.Statements) != 1 || q.Flaw != "" {
		return false
	}
	// With a syntax error or a malformed value, it never ran.
	neverRan := strings.HasPrefix(q.SQLState, "42") || strings.HasPrefix(q.SQLState, "22") || q.SQLState == "25P02"
	only := q.Statements[0]
	return only.Command == "INSERT" && only.Barred == statement.NoParameters && !neverRan
}

// standIn returns a query that fails whatever the data are, for one that failed
// and cannot be sent. The server logs an error without its parameters. An insert
// is still tried, with NULLs: it drew an id from a sequence, and all later ids
// depend on that.
func standIn(q *session.Query, reason statement.Reason) *session.Query {
	failing := *q
	failing.SQLState = ""
	failing.StatementName = ""
	failing.Parameters = nil
	failing.Protocol = pglog.Simple
	failing.SQL = "SELECT 1 / 0"
	if reason == statement.NoParameters && isFailedInsert(q) {
		insert := q.Statements[0]
		text := strings.TrimRight(q.SQL, "; \t\r\n") + "\n"
		if !insert.Returns {
			text += "RETURNING 1"
		}
		failing.Protocol = pglog.Extended
		failing.SQL = "WITH attempt AS (" + text + ") SELECT count(*) / 0 FROM attempt"
		failing.Parameters = slices.Repeat([]statement.Value{statement.Null}, insert.HighestParameter)
	}
	return &failing
}

// carry keeps, of a transaction that is not recorded, the queries that set up
// its session for later ones.
func (r *Recorder) carry(s *sessionState, t *transaction) {
	const mostCarried = 1000
	if t.aborted || t.rolledBack || !r.filter.TakesSession(s.Identity) {
		return
	}
	for _, q := range t.queries {
		if len(q.Statements) == 0 || slices.ContainsFunc(q.Statements, lastsOnlyForTransaction) || r.reasonAgainst(q) != "" {
			continue
		}
		if q.Statements[0].Command == "DISCARD" && q.Statements[0].Subject == "all" {
			s.carried = nil
		}
		s.carried = slices.DeleteFunc(s.carried, func(earlier *session.Query) bool {
			return earlier.SQL == q.SQL && slices.Equal(earlier.Parameters, q.Parameters)
		})
		s.carried = append(s.carried[max(len(s.carried)+1-mostCarried, 0):], q)
	}
}

func lastsOnlyForTransaction(s *statement.Statement) bool {
	switch s.Command {
	case "SET":
		return s.Local
	case "RESET", "DISCARD", "PREPARE", "DEALLOCATE":
		return false
	}
	return s.Kind != statement.Setting
}
