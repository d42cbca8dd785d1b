// Package client runs scripts against a server, as pgbench's clients do.
//
// A Client is one session with its variables and random numbers. A Thread is
// a set of clients that share a scheduler, a schedule and a recorder, like one
// of pgbench's -j threads. Both outlive a run, so that a
// warm-up and the runs of a sweep use the same connections and never repeat
// their draws.
//
// To follow a transaction, read client.go, which picks a script and waits until
// it is due; transaction.go, which runs its commands and retries; and sql.go and
// results.go, which make a round trip through package wire. What goes wrong on
// the way is a fault, and the Rules decide whether the client survives it.
package client

import (
	"fmt"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// Rules say how clients behave. The zero value of each is "off".
type Rules struct {
	Mode            script.Mode
	ConnectEachTime bool          // -C
	LatencyLimit    time.Duration // -L
	MaxTries        int           // 0 is unlimited
	TimeCommands    bool          // -r
	ContinueOnError bool
	ExitOnAbort     bool
	VerboseErrors   bool
	Debug           bool
	Reconnect       bool
	Timeout         time.Duration // of one transaction
	RetryOn         []string      // SQLSTATEs to treat like deadlocks
	// InPasses has each client run all scripts in order, pass after pass, instead of drawing them.
	InPasses bool
	// OptionalPipelines leaves pipelines out in the simple protocol, which has none.
	OptionalPipelines bool
	// Grace is how long transactions may stay open after the end of a timed
	// run, or sched.Never.
	Grace time.Duration
}

// A Script is a script with its place in a workload.
type Script struct {
	*script.Script
	Label    string // its name in the stream
	Weight   int64
	Builtin  bool
	ReadOnly bool // known never to commit a change
	// FirstStep is the index of its first command among the workload's steps.
	FirstStep int

	changesSession bool
}

// A Workload is the scripts to choose from.
type Workload struct {
	Scripts []*Script
	Symbols expr.Symbols
	// ReadOnly has the server refuse every write, by the scripts and by SessionInit.
	ReadOnly bool

	// These are set by Link.
	SessionInit *script.Script // may be nil
	Datasets    []*script.Dataset
	MetricNames []string
	rowCount    expr.Slot // of :ROW_COUNT
	countsRows  bool      // some script mentions it

	statements      int // the SQL commands of all scripts
	totalWeight     int64
	dropsStatements bool // some script can drop prepared statements
}

// Add adds a script that was parsed with the workload's Symbols.
func (w *Workload) Add(s *Script) {
	if len(w.Scripts) > 0 {
		last := w.Scripts[len(w.Scripts)-1]
		s.FirstStep = last.FirstStep + len(last.Commands)
	}
	w.Scripts = append(w.Scripts, s)
	w.totalWeight += s.Weight
	s.changesSession = changesSession(s.Script)
	w.dropsStatements = w.dropsStatements || dropsStatements(s.Script)
	parsed := make([]*script.Script, len(w.Scripts))
	for i, added := range w.Scripts {
		parsed[i] = added.Script
	}
	w.statements = script.NameStatements(parsed)
}

// TotalWeight returns the sum of the scripts' weights.
func (w *Workload) TotalWeight() int64 { return w.totalWeight }

// Names returns the scripts' names in the stream.
func (w *Workload) Names() []string {
	names := make([]string, len(w.Scripts))
	for i, s := range w.Scripts {
		names[i] = s.Label
	}
	return names
}

// Steps returns every command as a step. The number in front tells equal
// commands apart, and is padded so that the steps sort in script order.
func (w *Workload) Steps() []load.Step {
	var steps []load.Step
	for name, s := range w.Scripts {
		width := len(fmt.Sprint(len(s.Commands)))
		for i := range s.Commands {
			label := fmt.Sprintf("%0*d: %s", width, i+1, redact.Label(&s.Commands[i]))
			steps = append(steps, load.Step{Name: name, Label: label})
		}
	}
	return steps
}

// ConnectLabel names the step of connecting. That of a command starts with a number.
const ConnectLabel = "connect"

// TimedSteps returns the steps that the rules have timed: the commands under
// -r, and behind them each script's connecting under -C.
func (s *Setup) TimedSteps() (steps []load.Step) {
	if s.TimeCommands {
		steps = s.Workload.Steps()
	}
	if s.ConnectEachTime {
		for name := range s.Workload.Scripts {
			steps = append(steps, load.Step{Name: name, Label: ConnectLabel})
		}
	}
	return steps
}

// ConnectStep returns the index among TimedSteps of a script's connecting.
func (s *Setup) ConnectStep(script int) int {
	if !s.TimeCommands {
		return script
	}
	last := s.Workload.Scripts[len(s.Workload.Scripts)-1]
	return last.FirstStep + len(last.Commands) + script
}

// after returns t plus a length of time that may be sched.Never.
func after(t, length time.Duration) time.Duration {
	return t + min(length, sched.Never-t)
}
