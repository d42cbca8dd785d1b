package client

import (
	"cmp"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// AssertReason is the reason of a transaction that failed an \assert. One
	// without an SQLSTATE has its status as its reason: timeout or connection.
	AssertReason = "assert"
	otherReason  = "other" // stands for SQLSTATEs beyond the first maxCodes

	maxCodes   = 100
	maxExample = 4 << 10
)

// Failures count a round's failed transactions by reason.
type Failures struct {
	lock     sync.Mutex
	byReason map[string]stream.Errors
}

// ByReason returns the counts. Their examples may still hold the user's secrets.
func (fs *Failures) ByReason() map[string]stream.Errors {
	fs.lock.Lock()
	defer fs.lock.Unlock()
	return maps.Clone(fs.byReason)
}

func (fs *Failures) add(f *fault) {
	fs.lock.Lock()
	defer fs.lock.Unlock()
	reason := cmp.Or(f.reason, f.status.String())
	if _, known := fs.byReason[reason]; !known && f.reason != "" && reason != AssertReason && (len(fs.byReason) >= maxCodes || len(reason) != 5) {
		reason = otherReason
	}
	counted := fs.byReason[reason]
	if counted.Count++; counted.Count == 1 {
		counted.Example = f.example()
	}
	if fs.byReason == nil {
		fs.byReason = map[string]stream.Errors{}
	}
	fs.byReason[reason] = counted
}

var quotedPart = regexp.MustCompile(`(?s)".*"`)

// example is the server's message without its details, which quote rows and SQL.
func (f *fault) example() string {
	text := cmp.Or(f.message, f.cause)
	if f.statement != nil && strings.Contains(strings.ToLower(f.statement.Text), "password") {
		text = quotedPart.ReplaceAllString(text, `"***"`) // it may quote the statement
	}
	if text = strings.Clone(text[:min(len(text), maxExample)]); f.hint != "" {
		text += " (" + f.hint + ")"
	}
	return text
}

func (c *Client) runAssert(command *script.Command) *fault {
	failure, err := c.script.Check(command, c.variables, &c.Workload.Symbols)
	switch {
	case err != nil:
		return c.metaFault(err)
	case failure == "":
		return nil
	}
	return &fault{status: stream.Error, reason: AssertReason, cause: failure, messages: []string{c.abortedIn("assert", failure)}}
}
