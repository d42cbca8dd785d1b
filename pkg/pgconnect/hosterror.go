package pgconnect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// A hostError is the failure to connect to one endpoint, in libpq's words.
type hostError struct {
	endpoint endpoint
	cause    error
}

func (e *hostError) Unwrap() error { return e.cause }

func (e *hostError) Error() string {
	if lookup, ok := errors.AsType[*net.DNSError](e.cause); ok {
		return fmt.Sprintf("could not translate host name %q to address: %s", e.endpoint.host, lookup.Err)
	}
	place := fmt.Sprintf("at %q, port %d", e.endpoint.host, e.endpoint.port)
	hint := "Is the server running on that host and accepting TCP/IP connections?"
	if e.endpoint.isSocket() {
		_, path := pgconn.NetworkAddress(e.endpoint.host, e.endpoint.port)
		place = fmt.Sprintf("on socket %q", path)
		hint = "Is the server running locally and accepting connections on that socket?"
	}
	message := fmt.Sprintf("connection to server %s failed: %s", place, describe(e.cause))
	if isUnreachable(e.cause) && !pgconn.Timeout(e.cause) && !errors.Is(e.cause, context.Canceled) {
		message += "\n\t" + hint
	}
	return message
}

func isUnreachable(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return true
	}
	_, unknownHost := errors.AsType[*net.DNSError](err)
	return unknownHost || pgconn.Timeout(err)
}

// pgconnPrefix matches the address and stage that pgconn puts before a cause.
var pgconnPrefix = regexp.MustCompile(`^\S+ \([^)]*\): (?:tls error: |failed to write startup message: )?`)

func describe(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return FormatError(refusal, "")
	}
	if refusal, ok := errors.AsType[tlsError](err); ok {
		return refusal.Error()
	}
	if wrongSession, ok := errors.AsType[sessionError](err); ok {
		return wrongSession.Error()
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok && !errors.Is(err, errNoPassword) {
		text := errno.Error()
		return strings.ToUpper(text[:1]) + text[1:] // as strerror has it
	}
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case pgconn.Timeout(err):
		return "timeout expired"
	case strings.HasSuffix(err.Error(), "server refused TLS connection"):
		return "server does not support SSL, but SSL was required"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "server closed the connection unexpectedly"
	}
	if wrapper, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		lines := strings.Split(wrapper.Unwrap().Error(), "\n") // one for each address of the host
		return pgconnPrefix.ReplaceAllString(lines[len(lines)-1], "")
	}
	return err.Error()
}
