// Package redact words what goes into the stream, which people pass around,
// without the user's data and passwords.
//
// A server's message can quote a value in any language and in any form, so
// nothing of it is kept. An error is described by its SQLSTATE and by the names
// of the objects that the server gives in fields of their own.
package redact

import (
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// An Error has two wordings.
type Error struct {
	Full       string // for standard error
	Recordable string // for the stream
}

func (e *Error) Error() string { return e.Full }

// Text returns an error's message as it may be recorded. An [*Error] or a
// server's refusal of a statement that it wraps gives way to its safe wording.
func Text(err error) string {
	text := err.Error()
	if private, ok := errors.AsType[*Error](err); ok {
		text = replacePart(text, private.Full, private.Recordable)
	} else if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Severity != "FATAL" {
		// A refused connection is FATAL, and its message is about the login alone.
		text = replacePart(text, refusal.Error(), ServerError(refusal))
	}
	return cli.HidePasswords(text)
}

// replacePart swaps the private part of a text. If a wrapper has reworded that
// part, nothing of the text can be trusted.
func replacePart(text, private, recordable string) string {
	if !strings.Contains(text, private) {
		return recordable
	}
	return strings.ReplaceAll(text, private, recordable)
}

// ServerError describes an error, as in
// "unique violation (SQLSTATE 23505, constraint orders_pkey, table orders)".
func ServerError(e *pgconn.PgError) string {
	facts := []string{"SQLSTATE " + e.Code}
	if e.ConstraintName != "" {
		facts = append(facts, "constraint "+e.ConstraintName)
	}
	if e.TableName != "" {
		facts = append(facts, "table "+e.TableName)
	}
	if e.ColumnName != "" {
		facts = append(facts, "column "+e.ColumnName)
	}
	return conditionName(e.Code) + " (" + strings.Join(facts, ", ") + ")"
}

// wordStart finds the words of a name such as InvalidSQLStatementName.
var wordStart = regexp.MustCompile(`([A-Z][a-z])|([a-z])([A-Z]{2})`)

// conditionName returns PostgreSQL's name for an SQLSTATE, in plain words.
func conditionName(code string) string {
	name := pgerrcode.Name(code)
	if name == "" {
		return "error"
	}
	return strings.ToLower(strings.TrimSpace(wordStart.ReplaceAllString(name, "$2 $1$3")))
}
