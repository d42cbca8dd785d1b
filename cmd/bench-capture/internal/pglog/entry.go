// Package pglog reads a PostgreSQL server's log, and says what each entry means
// for its session.
//
// A log is in stderr, csvlog or jsonlog form. It may have come through syslog,
// journald, a container runtime, CloudNativePG or Cloud Logging. An entry is one
// message of the server, with the lines that continue it and with its DETAIL
// and STATEMENT. No line is dropped unseen: it is joined to its entry, or it
// marks that entry as damaged and is counted.
package pglog

import (
	"fmt"
	"strconv"
	"strings"
)

// An Entry is one message of the server. What the log does not say is empty.
type Entry struct {
	Place Place

	Time        string
	Session     string // tells the session from all others of its time
	Process     string // its process id, which is the same in every form of log
	User        string
	Database    string
	Application string
	Transaction string // its virtual id, such as 3/17
	Severity    string
	SQLState    string
	Message     string
	Detail      string
	Statement   string // that failed

	// Damaged is set if some of the entry's text may be missing.
	Damaged bool
	// SpacingUnsure is set if the entry's tabs, line breaks or indentation were
	// rewritten on the way. That changes no SQL, but may change a string.
	SpacingUnsure bool
	// AfterGap is set if entries of the session are missing before this one.
	AfterGap bool
}

// TransactionNumber returns the number that the session has given its current
// transaction. It is 0 between transactions, and if the log does not say.
func (e *Entry) TransactionNumber() uint64 {
	_, local, hasID := strings.Cut(e.Transaction, "/")
	if !hasID {
		return 0
	}
	number, _ := strconv.ParseUint(local, 10, 32) // What is no number counts as none.
	return number
}

// A Place is a line of a file.
type Place struct {
	File string
	Line int

	fileNumber int
}

// InSameFile reports whether two places are in one file. Two files may share a name.
func (p Place) InSameFile(other Place) bool { return p.fileNumber == other.fileNumber }

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// wrap says where an error arose. It returns nil for nil.
func (p Place) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", p, err)
}
