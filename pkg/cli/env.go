package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/term"
)

// An Env is what a tool gets from the outside world. Tests make their own.
type Env struct {
	Program string   // the name that the tool was started under; it prefixes messages
	Args    []string // without the program
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer

	stderrLock    sync.Mutex
	showsStatus   bool // our status line is on the terminal
	expectsStatus bool // another program's may be
}

// Main runs the command that build returns as the whole process.
func Main(build func(*Env) *Command) {
	env := &Env{Program: filepath.Base(os.Args[0]), Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	stopProfile := startProfile(env.Program)
	status := build(env).Execute(watchSignals(), env)
	stopProfile()
	exit(status)
}

// Printf writes to standard error. Like the other printing methods it is safe
// for concurrent use, and keeps its text in one piece.
func (e *Env) Printf(format string, args ...any) {
	e.stderrLock.Lock()
	defer e.stderrLock.Unlock()
	text := fmt.Sprintf(format, args...)
	if e.showsStatus || e.expectsStatus {
		text = eraseLine + text
		e.showsStatus = false
	}
	_, _ = io.WriteString(e.Stderr, text) // there is nowhere left to report a failure
}

// Infof prints "program: message".
func (e *Env) Infof(format string, args ...any) { e.Printf("%s", e.line("", format, args...)) }

// Warnf prints "program: warning: message", with any password masked.
func (e *Env) Warnf(format string, args ...any) {
	e.Printf("%s", HidePasswords(e.line("warning: ", format, args...)))
}

// Errorf prints "program: error: message", with any password masked.
func (e *Env) Errorf(format string, args ...any) {
	e.Printf("%s", HidePasswords(e.line("error: ", format, args...)))
}

func (e *Env) line(level, format string, args ...any) string {
	return e.Program + ": " + level + strings.TrimSuffix(fmt.Sprintf(format, args...), "\n") + "\n"
}

// report prints err, if it needs printing, and returns the exit status.
func (e *Env) report(err error) int {
	if err == nil || errors.Is(err, ErrDone) {
		return ExitOK
	}
	if syntax, ok := errors.AsType[syntaxError](err); ok {
		e.Printf("%s%s", e.line("", "%s", HidePasswords(syntax.Error())), e.line("hint: ", "%s", e.helpHint()))
		return ExitUsage
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		if IsClosedPipe(err) {
			return ExitOK // the reader has seen all that it wants
		}
		failure = &Error{}
	}
	if !IsReported(err) {
		e.Errorf("%s", err)
	}
	if failure.Detail != "" {
		e.Printf("%s", e.line("detail: ", "%s", HidePasswords(failure.Detail)))
	}
	if failure.Hint != "" {
		e.Printf("%s", e.line("hint: ", "%s", HidePasswords(failure.Hint)))
	}
	return max(failure.Status, ExitUsage)
}

func (e *Env) helpHint() string {
	return fmt.Sprintf("Try \"%s --help\" for more information.", e.Program)
}

// Usagef returns an error that points the user to --help.
func (e *Env) Usagef(format string, args ...any) error {
	return &Error{Err: fmt.Errorf(format, args...), Hint: e.helpHint()}
}

// IsTerminal reports whether one of an Env's standard files is a terminal.
func IsTerminal[F any](standardFile F) bool {
	file, ok := any(standardFile).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
