package trace

import "time"

// A Kind says what happens in an event.
type Kind string

// Each session has one Open, then its queries, and then one Close.
const (
	Open  Kind = "open"
	Query Kind = "query" // one message of the client's that ran SQL
	Close Kind = "close"
)

// A Protocol is how the client sent a query.
type Protocol string

// The protocols.
const (
	Simple   Protocol = "simple"   // text alone, which may hold several commands
	Extended Protocol = "extended" // an unnamed statement, parsed each time
	Prepared Protocol = "prepared" // a named statement, parsed once
)

// An Event is one step of one session.
type Event struct {
	Kind    Kind  `json:"kind"`
	Session int64 `json:"session"`
	// Start and End count from Header.Began. A session's events never overlap.
	// End equals Start if the log has no duration.
	Start time.Duration `json:"start_ns"`
	End   time.Duration `json:"end_ns"`
	// Position rises through the log, and never falls within a session. Logged times
	// are rounded to a millisecond or a second, so between sessions this is the
	// finer evidence of order. A query takes its position when it ends, unless it
	// is OnArrival.
	Position int64 `json:"position"`

	// An Open has these, as far as the log gives them.
	User        string `json:"user,omitempty"`
	Database    string `json:"database,omitempty"`
	Application string `json:"application,omitempty"`

	// The rest belongs to a Query.
	SQL      string   `json:"sql,omitempty"`
	Protocol Protocol `json:"protocol,omitempty"`
	// Name is that of a Prepared statement. A session may use a name again for other SQL.
	Name string `json:"name,omitempty"`
	// Values are those of $1, $2 and so on, as text. A nil stands for NULL.
	Values []*string `json:"values,omitempty"`
	// Types are OIDs for the first parameters, where the server could not infer
	// them. A zero leaves the type to the server.
	Types []uint32 `json:"types,omitempty"`
	// OnArrival is set if the query was logged before it ran, as log_statement does.
	OnArrival bool `json:"on_arrival,omitempty"`

	// Failed is set if the query failed in the log, which need not give the SQLState.
	Failed   bool   `json:"failed,omitempty"`
	SQLState string `json:"sqlstate,omitempty"`

	// Begins is set on a transaction's first query, and Ends on its last. Every
	// query is in a transaction. One outside a block has both.
	Begins *Transaction `json:"begins,omitempty"`
	Ends   bool         `json:"ends,omitempty"`

	Accesses []Access `json:"accesses,omitempty"`
	// Opaque is set if the query may write tables that it does not name, as CALL,
	// DO and a SELECT of a function may.
	Opaque bool `json:"opaque,omitempty"`
}

// An Outcome is how a transaction ended in the log.
type Outcome string

// The outcomes.
const (
	Committed  Outcome = "committed"
	RolledBack Outcome = "rolled_back" // by the client's choice
	Aborted    Outcome = "aborted"     // by an error
)

// A Transaction lasts from a query that finds its session idle to one that
// leaves it idle. It tells at its start what only its end would show.
type Transaction struct {
	Shape   int     `json:"shape"` // an index into Header.Shapes
	Queries int     `json:"queries"`
	Outcome Outcome `json:"outcome"`
	// End and EndPosition are those of its last query.
	End         time.Duration `json:"end_ns"`
	EndPosition int64         `json:"end_position"`
}

// A Mode is what a query does to a table.
type Mode string

// The modes.
const (
	Read     Mode = "read"
	Lock     Mode = "lock" // of rows, as by FOR UPDATE or FOR SHARE
	Insert   Mode = "insert"
	Update   Mode = "update" // also MERGE, and beside Insert for ON CONFLICT DO UPDATE
	Delete   Mode = "delete"
	Whole    Mode = "whole"    // DDL, TRUNCATE, LOCK TABLE and maintenance
	Sequence Mode = "sequence" // nextval or setval; the table is the sequence
	Advisory Mode = "advisory" // a lock is taken or released; the table is AdvisoryLocks
)

// AdvisoryLocks stands for the table of an Advisory access.
const AdvisoryLocks = "pg_advisory_lock"

// An Access is a query's use of one table, as far as its text shows.
type Access struct {
	// Table is the name without quotes and without its schema. It is empty for DDL
	// that names no table.
	Table string `json:"table"`
	// Schema is set if the query names it.
	Schema string `json:"schema,omitempty"`
	Mode   Mode   `json:"mode"`
	// Keys are conditions that all of the rows meet. Without any, the rows may be
	// any. For an Insert they are the columns that have a short, plain value in every
	// row, with the values in the rows' order. An advisory lock has the column "key".
	Keys []Key `json:"keys,omitempty"`
	// Set lists the columns that an Update assigns, with the value if that is plain.
	// For an Insert it lists the named columns that are neither among Keys nor DEFAULT.
	Set []Key `json:"set,omitempty"`
	// Unnamed has the columns of an Insert that names none, with any values as in
	// Keys. Their Column is their position, from "1". One that is DEFAULT is left out.
	Unnamed []Key `json:"unnamed,omitempty"`
	// Rows counts the rows of an Insert, or is 0 if the text does not show them.
	Rows int `json:"rows,omitempty"`
}

// A Key says that a column has one of some values, which are as the client spelt them.
type Key struct {
	Column string   `json:"column"`
	Values []string `json:"values,omitempty"`
}
