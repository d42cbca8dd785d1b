package harness

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A Terminal is a pseudo-terminal of 100 columns that a test sits in front of.
type Terminal struct {
	t              testing.TB
	keyboard, line *os.File
	screen         lockedBuffer
}

// NewTerminal opens a terminal that lasts as long as the test.
func NewTerminal(t testing.TB) *Terminal {
	t.Helper()
	keyboard, line, err := pty.Open()
	if err == nil {
		err = pty.Setsize(keyboard, &pty.Winsize{Rows: 40, Cols: 100})
	}
	if err != nil {
		t.Fatal(err)
	}
	terminal := &Terminal{t: t, keyboard: keyboard, line: line}
	go func() { _, _ = io.Copy(&terminal.screen, keyboard) }() // ends in an error when the terminal closes
	t.Cleanup(func() { _, _ = line.Close(), keyboard.Close() })
	return terminal
}

// On makes a terminal the command's input, output and controlling terminal.
func (c *Cmd) On(terminal *Terminal) *Cmd {
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = terminal.line, terminal.line, terminal.line
	c.cmd.SysProcAttr.Setctty = true
	return c
}

// Screen returns all that has been written to the terminal, control codes included.
func (term *Terminal) Screen() string { return term.screen.String() }

// Type sends keystrokes.
func (term *Terminal) Type(keys string) {
	term.t.Helper()
	if _, err := term.keyboard.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
}

// WaitFor waits until text has been written to the terminal.
func (term *Terminal) WaitFor(text string) {
	term.t.Helper()
	for deadline := time.Now().Add(defaultTimeout); !strings.Contains(term.Screen(), text); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.t.Fatalf("the terminal never showed %q, only %q", text, term.Screen())
		}
	}
}
