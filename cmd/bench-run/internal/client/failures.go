package client

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// AssertReason is the reason of a transaction that failed an \assert. One
	// without an SQLSTATE has its status as its reason: timeout or connection.
	AssertReason = "assert"
	otherReason  = "other" // stands for SQLSTATEs beyond the first maxReasons

	maxReasons = 100
	maxMessage = 4 << 10 // bytes
)

// A Failure describes the first transaction that failed for some reason.
type Failure struct {
	Recorded stream.Errors // for the stream, and so without the user's data
	Message  string        // for standard error
}

// Failures count a run's failed transactions by reason. All threads share them.
type Failures struct {
	lock     sync.Mutex
	byReason map[string]*Failure
	// serverTimeouts are counted by the index of the transaction's name.
	serverTimeouts map[int]int64
}

// Add counts a failed transaction. name is the index of its script or shape.
// sqlState is AssertReason for an assertion, and empty if the server gave none.
// describe is called only for the first failure of each reason.
func (fs *Failures) Add(name int, status stream.Status, sqlState string, describe func() Failure) {
	fs.lock.Lock()
	defer fs.lock.Unlock()
	reason := cmp.Or(sqlState, status.String())
	if fs.byReason[reason] == nil && sqlState != "" && sqlState != AssertReason {
		const sqlStateLength = 5
		if len(fs.byReason) >= maxReasons || len(sqlState) != sqlStateLength {
			reason = otherReason
		}
	}
	if fs.byReason == nil {
		fs.byReason = map[string]*Failure{}
		fs.serverTimeouts = map[int]int64{}
	}
	if stream.MayBeTimeout(sqlState) {
		fs.serverTimeouts[name]++
	}
	if fs.byReason[reason] == nil {
		fs.byReason[reason] = new(describe())
	}
	fs.byReason[reason].Recorded.Count++
}

// ServerTimeouts returns the counts for the field of that name in a load.Result.
func (fs *Failures) ServerTimeouts() map[int]int64 {
	fs.lock.Lock()
	defer fs.lock.Unlock()
	return maps.Clone(fs.serverTimeouts)
}

// ByReason returns what the stream records. It quotes no data.
func (fs *Failures) ByReason() map[string]stream.Errors {
	fs.lock.Lock()
	defer fs.lock.Unlock()
	recorded := map[string]stream.Errors{}
	for reason, failure := range fs.byReason {
		recorded[reason] = failure.Recorded
	}
	return recorded
}

// Messages returns the first message of each reason. They may quote the user's
// data, and so must go only to standard error.
func (fs *Failures) Messages() map[string]string {
	fs.lock.Lock()
	defer fs.lock.Unlock()
	messages := map[string]string{}
	for reason, failure := range fs.byReason {
		messages[reason] = failure.Message
	}
	return messages
}

// describeFailure words the fault that ended the current transaction.
func (c *Client) describeFailure(f *fault) Failure {
	failure := Failure{Recorded: stream.Errors{Example: f.recordable()}, Message: f.cause}
	if e := f.refusal; e != nil {
		failure.Recorded.Constraint = e.ConstraintName
		failure.Recorded.Table = e.TableName
		failure.Recorded.Column = e.ColumnName
		if line := c.lineOf(f); line > 0 {
			failure.Recorded.Example += fmt.Sprintf(" in line %d of %s", line, c.script.Label)
		}
		failure.Message = primaryMessage(f)
	}
	if f.hint != "" {
		failure.Recorded.Example += " (" + f.hint + ")"
		failure.Message += " (" + f.hint + ")"
	}
	return failure
}

var quotedPart = regexp.MustCompile(`(?s)".*"`)

// primaryMessage returns the server's message without its details.
func primaryMessage(f *fault) string {
	message := f.refusal.Message
	if f.statement != nil && strings.Contains(strings.ToLower(f.statement.Text), "password") {
		message = quotedPart.ReplaceAllString(message, `"***"`) // It may quote the statement.
	}
	return strings.Clone(message[:min(len(message), maxMessage)])
}

// runAssert runs an \assert.
func (c *Client) runAssert(command *script.Command) *fault {
	failure, err := c.script.Check(command, c.variables, &c.Workload.Symbols)
	switch {
	case err != nil:
		return c.metaFault(err)
	case failure == "":
		return nil
	}
	return &fault{
		status:    stream.Error,
		reason:    AssertReason,
		cause:     failure,
		safeCause: recordableAssertion(c.script.Script, command),
		messages:  []string{c.abortedIn("assert", failure)},
	}
}

// recordableAssertion words a failed \assert without the values of its variables.
func recordableAssertion(s *script.Script, command *script.Command) string {
	label := strings.ReplaceAll(redact.Label(command), "\\\n", " ")
	condition := strings.Join(strings.Fields(label[len(`\assert`):]), " ")
	return fmt.Sprintf("%s:%d: assertion failed: %s", s.Name, command.Line, condition)
}
