// Package script loads scripts, whose language is pgbench's and more, and does
// everything that running one needs except I/O.
//
// A [Script] is a list of commands. A command is SQL, which is one message to
// the server, or a meta command, which starts with a backslash. Scripts are
// immutable once loaded, so clients share them and keep their own state in an
// [expr.Env]. Only shell commands and errors allocate at run time.
package script

import (
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// Mode is the protocol in which SQL is sent.
type Mode uint8

// The values of -M.
const (
	Simple Mode = iota
	Extended
	Prepared
)

func (m Mode) String() string { return [...]string{"simple", "extended", "prepared"}[m] }

// Kind tells commands apart.
type Kind uint8

// The kinds of command. \gset and \aset are part of the SQL command before them.
const (
	SQL Kind = iota
	Set
	Sleep
	If
	Elif
	Else
	Endif
	Shell
	SetShell
	StartPipeline
	SyncPipeline
	EndPipeline
	For
	EndFor
	Think
	Assert
	Pick
	Metric
)

// Branches reports whether commands of the kind are run by [Command.Branch].
func (k Kind) Branches() bool { return If <= k && k <= Endif || k == For || k == EndFor }

// Capture says what becomes of an SQL command's results.
type Capture uint8

// The ways to treat results.
const (
	Discard Capture = iota
	Gset            // the last result must have one row, whose columns become variables
	Aset            // the last row of each result, if any, becomes variables
)

func (c Capture) String() string { return [...]string{"", "gset", "aset"}[c] }

// Script is a loaded script.
type Script struct {
	Name     string // the file name as given, or a built-in script's description
	Source   string // without a byte-order mark or CRLF
	Commands []Command
	Datasets []Dataset // that it declares

	// The files of its data sets are relative to Path in Folder or, if Folder is
	// nil, to Name in the operating system.
	Folder fs.FS
	Path   string

	isQuery bool // it was loaded by ParseQuery
}

// Command is one statement or meta command of a script. Which fields and methods apply depends on its Kind.
type Command struct {
	Kind  Kind
	Line  int    // where it starts, from 1
	Label string // its row in the per-command report
	Trace string // a meta command as --debug shows it, from the backslash on

	// Text is the SQL. Outside simple mode, each variable is replaced by $1,
	// $2 and so on, and Params lists them; one that is not set is sent as NULL.
	Text   string
	Params []Param
	// Varies is set instead if, outside simple mode, it has a :'name' or a
	// :"name". What to send then comes from [Command.Bind].
	Varies bool
	// Statement numbers the SQL commands of a run from 0, and StatementName is
	// what the command is prepared as. Both are set by [NameStatements].
	Statement     int
	StatementName string
	Capture       Capture
	Prefix        string // goes before the names of captured columns
	Final         bool   // of \think: the transaction is over once it is reached

	name          string      // of a meta command, as written
	references    []reference // the variables in the SQL as it was written
	parameterized bool        // its variables are sent as parameters
	colons        []int       // see [splitter.sql]
	expression    expr.Expr   // of \set, \if, \elif, \assert and \pick; where \for starts
	target        argument    // the variable that \set, \setshell or \for assigns; the set of \pick
	literal       []byte      // the text that psql's \set assigns, or nil
	loop          *loop       // of \for and \endfor
	metricName    string
	metric        int // its number, from LinkMetrics
	pick          pick
	arguments     []argument    // the words of a shell command; the time of \sleep or \think
	unit          time.Duration // of that time
	jumps         jumps         // of a conditional or a loop
}

// NameStatements numbers and names the SQL commands of a run's scripts, and
// returns how many there are.
func NameStatements(scripts []*Script) int {
	count := 0
	for _, s := range scripts {
		for i := range s.Commands {
			if c := &s.Commands[i]; c.Kind == SQL {
				c.Statement, c.StatementName = count, "P_"+strconv.Itoa(count)
				count++
			}
		}
	}
	return count
}

// RunError is the failure of a meta command, which aborts its client. pgbench
// reports it as two errors: Error, then Abort.
type RunError struct {
	cause   error
	command string
	stage   string
}

func (e *RunError) Error() string { return e.cause.Error() }

// Abort says where the client stopped. All three numbers count from 0.
func (e *RunError) Abort(client, script, command int) string {
	return fmt.Sprintf("client %d aborted in command %d (%s) of script %d; %s of meta-command failed",
		client, command, e.command, script, e.stage)
}

func (c *Command) evaluationError(cause error) error {
	return &RunError{cause, c.name, "evaluation"}
}

func (c *Command) executionError(format string, args ...any) error {
	return &RunError{fmt.Errorf(format, args...), expr.Lower(c.name), "execution"}
}

// Assign runs \set. An error is a [*RunError], as from every method that runs
// a meta command.
func (c *Command) Assign(env *expr.Env) error {
	if !c.target.variable {
		return c.badAssignment(env)
	}
	if c.literal != nil {
		env.SetField(c.target.slot, c.literal)
		return nil
	}
	if err := c.expression.Assign(env, c.target.slot); err != nil {
		return c.evaluationError(err)
	}
	return nil
}

// badAssignment fails for the name only once the expression has not, as pgbench does.
func (c *Command) badAssignment(env *expr.Env) error {
	if _, err := c.expression.Eval(env); err != nil {
		return c.evaluationError(err)
	}
	return &RunError{fmt.Errorf(`%s: invalid variable name: "%s"`, c.name, c.target.text), "set", "assignment"}
}
