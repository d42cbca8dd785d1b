// Package trace stores the sessions of a server's log, so that they can be
// replayed. bench-capture writes a trace into a suite's folder, and bench-run
// reads it. docs/trace.md is the format.
//
// A trace is a [Header] and then [Event]s in order of their start. A [Writer]
// takes events in any order, and a [Reader] holds one at a time.
package trace

import (
	"cmp"
	"fmt"
	"time"
)

// File is the trace's name within a suite's folder.
const File = "trace.jsonl.zst"

// Version is the newest version of the format, and the one to write. Within a
// version, the format only gains keys that a reader may ignore.
const Version = 1

// These limits bound a reader's memory.
const (
	maxLineBytes   = 64 << 20
	maxWindowBytes = 8 << 20
)

// A Header describes the whole trace.
type Header struct {
	Version int `json:"trace_version"`
	// Absent says why the log gave no trace. If it is set, there are no events.
	Absent string `json:"absent,omitempty"`
	// ReadOnly means that the replay must keep every transaction from writing.
	ReadOnly bool `json:"read_only,omitempty"`

	// Began is the time from which events count, on the server's clock. It is zero
	// if the log has no times. Events are then a microsecond apart, in the log's order.
	Began time.Time `json:"began,omitzero"`
	// WholeSeconds means that the log's times had no fractions, so those of the events are made up.
	WholeSeconds bool `json:"whole_seconds,omitempty"`
	// Origin is the stored time of the first event. A Reader subtracts it from all times.
	Origin time.Duration `json:"origin_ns,omitempty"`
	// Logged counts the log's statements within the filters. The trace may have
	// added some, such as a ROLLBACK for a block that the log leaves open.
	Logged int64 `json:"logged_statements,omitempty"`
	// Databases are those that the log names for the sessions.
	Databases []string `json:"databases,omitempty"`
	// Shapes names the transactions. Transaction.Shape is an index into it. The
	// file may repeat a name, but a Reader gives each once.
	Shapes []string `json:"shapes,omitempty"`
	// Searched lists the tables whose rows any statement is seen to read, lock,
	// update or delete, in the order of their first use.
	Searched []Table `json:"searched,omitempty"`
	// LeftOut lists what the log has and the trace lacks, the most frequent first.
	LeftOut []Omission `json:"left_out,omitempty"`

	Totals
}

// A Table is named as in an [Access].
type Table struct {
	Name   string `json:"table"`
	Schema string `json:"schema,omitempty"`
}

// Totals are counted by the Writer.
type Totals struct {
	// Duration lasts until the last query has ended.
	Duration     time.Duration `json:"duration_ns"`
	Events       int64         `json:"events"`
	Sessions     int64         `json:"sessions"`
	PeakSessions int64         `json:"peak_sessions"` // that are open at once
	Transactions int64         `json:"transactions"`
	// Statements counts queries, even if one holds several SQL commands.
	Statements int64 `json:"statements"`
}

// An Omission is one kind of statement that is left out for one reason.
type Omission struct {
	Reason     string   `json:"reason"`
	Command    string   `json:"command"` // such as COPY or ALTER SYSTEM
	Tables     []string `json:"tables,omitempty"`
	Statements int64    `json:"statements"`
}

// LeftOutStatements returns how many of the log's statements the trace lacks.
func (h *Header) LeftOutStatements() int64 {
	var sum int64
	for _, omission := range h.LeftOut {
		sum += omission.Statements
	}
	return sum
}

// LeftOutPercent returns the share of the log's statements that the trace lacks.
func (h *Header) LeftOutPercent() float64 {
	leftOut := h.LeftOutStatements()
	if leftOut == 0 {
		return 0
	}
	return 100 * float64(leftOut) / float64(cmp.Or(h.Logged, leftOut+h.Statements))
}

// An AbsentError says that a folder has no trace, and why.
type AbsentError struct {
	Folder string
	Reason string
}

func (e *AbsentError) Error() string {
	return fmt.Sprintf("%s has no trace to replay: %s", e.Folder, e.Reason)
}
