package cli

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// The status line is one line on standard error that is drawn again and again.
//
// It shares the terminal with the other programs of a pipeline, and cannot know
// when they write. So it always fills the terminal's width, which leaves the
// cursor waiting to wrap. Whatever a stranger writes then starts on a fresh line,
// and is never mixed with the status. Our own tools erase the line first.

const eraseLine = "\r\x1b[K"

// StatusWidth returns how many characters a status line may have. It is 0 if
// standard error is no terminal that can erase a line.
func (e *Env) StatusWidth() int {
	if !canErase(e.Stderr) {
		return 0
	}
	const guess = 79 // It must not wrap on the narrowest usual terminal.
	return cmp.Or(TerminalWidth(e.Stderr), guess)
}

// TerminalWidth returns the columns of an output, or 0 unless it is a terminal that tells.
func TerminalWidth(output io.Writer) int {
	if !IsTerminal(output) {
		return 0
	}
	width, _, err := term.GetSize(int(output.(*os.File).Fd()))
	if err != nil {
		return 0
	}
	return width
}

func canErase(output io.Writer) bool { return IsTerminal(output) && os.Getenv("TERM") != "dumb" }

// ShowStatus draws the status line, cut to the terminal's width. It stays until
// the next message or ClearStatus.
func (e *Env) ShowStatus(text string) {
	width := e.StatusWidth()
	if width == 0 || !isOursToDrawOn(e.Stderr.(*os.File)) {
		return
	}
	cells := []rune(strings.Map(oneCell, text))
	cells = append(cells, slices.Repeat([]rune{' '}, max(width-len(cells), 0))...)
	e.stderrLock.Lock()
	defer e.stderrLock.Unlock()
	_, _ = io.WriteString(e.Stderr, eraseLine+string(cells[:width]))
	e.showsStatus = true
}

// oneCell replaces a character that may not take exactly one cell of a terminal.
func oneCell(r rune) rune {
	const firstCombining = 0x300
	if r >= firstCombining || !unicode.IsPrint(r) {
		return '?'
	}
	return r
}

// isOursToDrawOn is false for a job in the background, and while a pager, an
// editor or a password prompt has the terminal.
func isOursToDrawOn(terminal *os.File) bool {
	fd := int(terminal.Fd())
	if foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil && foreground != unix.Getpgrp() {
		return false
	}
	const usual = unix.ICANON | unix.ECHO
	modes, err := unix.IoctlGetTermios(fd, getTermios)
	return err == nil && modes.Lflag&usual == usual
}

// ClearStatus erases the status line, if it is shown.
func (e *Env) ClearStatus() {
	e.stderrLock.Lock()
	defer e.stderrLock.Unlock()
	if e.showsStatus {
		_, _ = io.WriteString(e.Stderr, eraseLine)
		e.showsStatus = false
	}
}

// ExpectStatus tells a reader's Env that the generator at the other end of
// standard input may show a status line. Messages then erase that first, and so
// does the returned writer, which stands for standard output.
func (e *Env) ExpectStatus() io.Writer {
	if !e.isPipe("-") || !canErase(e.Stderr) {
		return e.Stdout
	}
	e.stderrLock.Lock()
	defer e.stderrLock.Unlock()
	e.expectsStatus = true
	if !canErase(e.Stdout) {
		return e.Stdout
	}
	return &erasingWriter{terminal: e.Stdout}
}

// An erasingWriter writes over another program's status line.
type erasingWriter struct {
	terminal   io.Writer
	withinLine bool
}

func (w *erasingWriter) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	continuesLine := w.withinLine
	w.withinLine = text[len(text)-1] != '\n'
	if continuesLine {
		return w.terminal.Write(text)
	}
	// In one write, so that the status cannot be drawn in between.
	written, err := w.terminal.Write(append([]byte(eraseLine), text...))
	return max(written-len(eraseLine), 0), err
}
