// Package session follows the sessions of a log. It turns entries into queries,
// each with its values, protocol, times and outcome, and gives those to consumers.
//
// A log spreads one query over several entries: its parsing, its binding, its
// text, its duration, and any warning or error. So a query is passed on only when
// its session goes on or ends. Each session's queries come in order, but those of
// different sessions do not; Query.Number gives the log's order.
package session

import (
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// A Consumer is given all sessions of a log, whatever the filters are.
type Consumer interface {
	// Query takes a session's next query. Consumers share it, and must not change it.
	Query(*Session, *Query) error
	// End says that a session has no more queries.
	End(*Session)
}

// A Session is one connection to the server.
type Session struct {
	Identity
	// SeenConnecting is set if the log shows its start. Any other may have been
	// within a transaction when the log began.
	SeenConnecting bool
}

// An Identity holds a session's names, as far as the log has given them.
type Identity struct {
	Database, User, Application string
}

// The flaws of a query. With one of these, what the client sent is not known.
const (
	Damaged  statement.Reason = "lines of the log are missing or could not be placed"
	Respaced statement.Reason = "the log's line breaks or tabs were rewritten within a string"
	NotUTF8  statement.Reason = "not in UTF-8"
	FastPath statement.Reason = "fast-path calls, as for large objects"
	TooLarge statement.Reason = "over 10,000 statements or 4 MiB"
)

// MaxQueryBytes is the size of the largest query that is taken apart.
const MaxQueryBytes = 4 << 20

// A Query is one message of a client's that ran SQL.
type Query struct {
	Number     int64 // rises through the log
	Protocol   pglog.Protocol
	SQL        string
	Parameters []statement.Value
	// StatementName is the client's name for a prepared statement.
	StatementName string
	// Strings is what a backslash meant in its strings.
	Strings statement.StringSyntax
	// Transaction is the number of its virtual transaction id, or 0 if the log does not say.
	Transaction uint64
	// Statements are its parts. It has at least one, unless it is empty or the
	// log has only an error without its text.
	Statements []*statement.Statement
	// Flaw says why SQL and Parameters cannot be trusted, if they cannot.
	Flaw statement.Reason
	// Doubt is set if a parameter ends as the server's cut ones do.
	Doubt *Doubt

	// Start and End are zero if the log has no times. They are equal unless the query is Timed.
	Start, End pglog.Time
	// Next is when the session is next known to have done something, or zero. It
	// bounds what the log does not time.
	Next pglog.Time
	// Millis is the server's time for parsing, binding and running it. Under the
	// extended protocol, that lacks the commit of a query outside a block.
	Millis    float64
	Timed     bool // the log has the time for running it
	OnArrival bool // it was logged before it ran, as log_statement does

	Failed   bool
	SQLState string // of the failure, if the log has it
	// OnlyAsError is set if the log has the query only as the text of an error.
	// Its protocol and parameters are then unknown, unless its binding was logged.
	// The server logs every error,
	// even while it samples the rest.
	OnlyAsError bool

	// FoundNoBlock and FoundBlock are the server's warnings of a needless COMMIT,
	// ROLLBACK or BEGIN.
	FoundNoBlock, FoundBlock bool
	// AfterGap is set if entries of the session are missing before this query.
	AfterGap bool
}

// Logged returns the time of the query's entry in the log.
func (q *Query) Logged() pglog.Time {
	if q.OnArrival {
		return q.Start
	}
	return q.End
}

// MayAwaitSync reports whether later queries may share this one's transaction
// even without a block. A client that pipelines sends one Sync for all of them,
// which only virtual transaction ids show.
func (q *Query) MayAwaitSync() bool {
	return q.Transaction != 0 && !q.Failed && (q.Protocol == pglog.Extended || q.Protocol == pglog.Prepared)
}

// SharesTransactionWith reports whether the log shows that the session's query before had not yet committed.
func (q *Query) SharesTransactionWith(before *Query) bool {
	return before.MayAwaitSync() && q.Transaction == before.Transaction
}

// Bytes returns the size of the query's text and parameters.
func (q *Query) Bytes() int {
	size := len(q.SQL)
	for _, parameter := range q.Parameters {
		size += len(parameter)
	}
	return size
}

// Duration turns the server's milliseconds into a duration.
func Duration(millis float64) time.Duration {
	return time.Duration(millis * float64(time.Millisecond))
}
