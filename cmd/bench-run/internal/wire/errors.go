package wire

import (
	"cmp"
	"errors"
	"io"
	"syscall"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

var errMalformed = errors.New("the server sent a malformed message")

// DecodeError reads the body of the ErrorResponse or notice that has just been received.
func (c *Conn) DecodeError(body []byte) *pgconn.PgError {
	var message pgproto3.ErrorResponse
	if err := message.Decode(body); err != nil {
		return &pgconn.PgError{Severity: "FATAL", Message: errMalformed.Error()}
	}
	if c.guard != nil {
		message.Position = c.guard.originalPosition(message.Position)
	}
	return pgconn.ErrorResponseToPgError(&message)
}

// StatusOf returns what a transaction counts as when the server sends an error.
// cancelled says that the client has asked the server to cancel the statement.
func StatusOf(e *pgconn.PgError, cancelled bool) stream.Status {
	severity := cmp.Or(e.SeverityUnlocalized, e.Severity) // PgBouncer sends only the second.
	switch {
	case severity == "FATAL" || severity == "PANIC":
		return stream.Connection
	case e.Code == pgerrcode.QueryCanceled && cancelled:
		return stream.Timeout
	case e.Code == pgerrcode.SerializationFailure:
		return stream.Serialization
	case e.Code == pgerrcode.DeadlockDetected:
		return stream.Deadlock
	default:
		return stream.Error
	}
}

// DescribeLoss words the error of a Flush or a Receive.
func DescribeLoss(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return "the server closed the connection unexpectedly"
	}
	return err.Error()
}
