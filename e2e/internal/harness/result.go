package harness

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// A Result is what a finished command left. Its Want methods end the test when
// they are not met and otherwise return the Result, for chaining.
type Result struct {
	Stdout, Stderr string
	Status         int // as a shell reports it: 128+N after signal N
	Elapsed        time.Duration
	State          *os.ProcessState

	t       testing.TB
	command string
}

// WantStatus requires an exit status.
func (r Result) WantStatus(status int) Result {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("want exit status %d\n%v", status, r)
	}
	return r
}

// WantStdout requires standard output to contain each text.
func (r Result) WantStdout(texts ...string) Result {
	r.t.Helper()
	return r.want("stdout", r.Stdout, texts)
}

// WantStderr requires standard error to contain each text.
func (r Result) WantStderr(texts ...string) Result {
	r.t.Helper()
	return r.want("stderr", r.Stderr, texts)
}

func (r Result) want(name, output string, texts []string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			r.t.Fatalf("want %q on %s\n%v", text, name, r)
		}
	}
	return r
}

// String shows the command and its outcome, shortened for a failure message.
func (r Result) String() string {
	return fmt.Sprintf("$ %s\nexit status %d\n--- stdout\n%s\n--- stderr\n%s", r.command, r.Status, shorten(r.Stdout), shorten(r.Stderr))
}

func shorten(text string) string {
	const keep = 2000
	if len(text) <= 2*keep {
		return text
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:keep], len(text)-2*keep, text[len(text)-keep:])
}
