package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
)

// The exit statuses of every tool.
const (
	ExitOK         = 0
	ExitUsage      = 1 // bad usage, bad input, or could not start
	ExitIncomplete = 2 // the run was aborted or interrupted, or the input is incomplete
	ExitFailed     = 3 // a gate or a consistency check failed
)

// ErrInterrupted is the cause of a context that a signal cancelled.
var ErrInterrupted error = &Error{Status: ExitIncomplete, Err: errors.New("interrupted")}

// An Error is a failure with its exit status. Any other error exits with
// ExitUsage, except that a write to a closed pipe ends the tool quietly, with
// ExitOK. A tool that has left work undone must return an Error instead.
type Error struct {
	Status int   // 0 means ExitUsage
	Err    error // nil if the user has already been told
	Detail string
	Hint   string
	// Quiet keeps Err from being printed. Callers can still test it.
	Quiet bool
}

// IsClosedPipe reports whether err means that the reader of an output has left.
// A connection that the other side has closed does not count.
func IsClosedPipe(err error) bool {
	return errors.Is(err, syscall.EPIPE) && errors.As(err, new(*fs.PathError))
}

// IsReported reports whether err is only an exit status, whose cause the user
// has already been told.
func IsReported(err error) bool {
	switch err := err.(type) { //nolint:errorlint // Any other wrapper has something to add.
	case *Error:
		return err.Quiet || err.Err == nil || IsReported(err.Err)
	case interface{ Unwrap() []error }: // as from errors.Join
		return !slices.ContainsFunc(err.Unwrap(), func(part error) bool { return !IsReported(part) })
	default:
		return false
	}
}

// Errorf returns an Error with the given exit status.
func Errorf(status int, format string, args ...any) error {
	return &Error{Status: status, Err: fmt.Errorf(format, args...)}
}

func (e *Error) Error() string {
	if e.Err == nil {
		return ""
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
