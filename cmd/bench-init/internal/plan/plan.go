// Package plan decides what SQL an initialization sends. It does no I/O.
//
// An Action is one letter of -I, which users know as an initialization step. Its
// Plan is a list of Stages, run one after another. A Stage's Jobs may run at the
// same time, each on its own connection. A Job's Statements run in order.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// An Action is one of the letters in Actions.
type Action rune

// The actions, as pgbench names them.
const (
	Drop           Action = 'd'
	Create         Action = 't'
	GenerateClient Action = 'g'
	GenerateServer Action = 'G'
	Vacuum         Action = 'v'
	PrimaryKeys    Action = 'p'
	ForeignKeys    Action = 'f'

	Actions = "dtgGvpf"
)

// A Method is a way to partition a table.
type Method string

// The partitioning methods.
const (
	Range Method = "range"
	Hash  Method = "hash"
)

// Settings are the user's choices.
type Settings struct {
	Data            *dataset.Set
	Fillfactor      int
	Partitions      int // 0 for a plain table
	Method          Method
	Tablespace      string
	IndexTablespace string
	Unlogged        bool
	Jobs            int
	// Replace allows a suite to drop or empty objects that it did not make.
	Replace bool
}

// A Plan is the work of one action.
type Plan struct {
	Announcement string // printed before the action
	Label        string // names it in the closing line
	Stages       []Stage
	// Aftermath says what state a failure leaves the tables in.
	Aftermath string
	// StartOver means that the action cannot be repeated after a failure.
	StartOver bool
}

// A Stage is work that must be finished before the next begins.
type Stage struct {
	Announcement string // optional
	Jobs         []Job
	// Undo, if set, removes what the action has committed when this stage fails.
	Undo string
}

// A Job is work for one connection.
type Job []Statement

// A Statement is SQL and, for COPY, the rows that go with it.
type Statement struct {
	SQL    string
	Origin string // the file and line that it is from, if any
	Rows   *dataset.Slice
	Format dataset.Format
	// Unfrozen is set if SQL asks for FREEZE, and does the same without. The
	// statement's job is then one transaction, which can be repeated.
	Unfrozen string
	// Task, if set, is to be done instead of sending SQL, which is then a comment.
	Task Task
}

// A Task is work on a suite's marks, whose SQL depends on what the database
// holds at that moment. Tasks occur only in stages that have a single job.
type Task int

// The tasks.
const (
	NoTask Task = iota
	// DropOld drops the objects of an earlier load.
	DropOld
	// NoteObjects and MarkObjects enclose a suite's own SQL, within a transaction.
	NoteObjects
	MarkObjects
	// RecordAttempt records that the first load of the tables has begun.
	RecordAttempt
	// RecordEmptying records that the rows of any earlier load are gone.
	RecordEmptying
	// RecordDone records that the action is done.
	RecordDone
)

// Plan returns the work of an action, given what is in the database before it.
func (s Settings) Plan(action Action, layout Layout) Plan {
	p := planner{s, layout}
	switch action {
	case Drop:
		return p.drop()
	case Create:
		return p.create()
	case GenerateClient, GenerateServer:
		return p.generate(action == GenerateClient)
	case Vacuum:
		return p.vacuum()
	case PrimaryKeys:
		return p.primaryKeys()
	default:
		return p.foreignKeys()
	}
}

type planner struct {
	Settings
	layout Layout
}

// names lists tables by the alphabet, which is pgbench's order of locking.
func names(tables []*dataset.Table, more ...string) string {
	list := slices.Clone(more)
	for _, t := range tables {
		list = append(list, t.Name)
	}
	slices.Sort(list)
	return strings.Join(list, ", ")
}

func asWritten(statements ...dataset.Statement) (job Job) {
	for _, statement := range statements {
		job = append(job, Statement{SQL: statement.SQL, Origin: statement.Origin})
	}
	return job
}

// marked runs statements from one of a suite's files, and marks what they create.
func (p planner) marked(job Job) Job {
	if p.Data.Suite == nil || len(job) == 0 {
		return job
	}
	return slices.Concat(Job{{Task: NoteObjects}}, job, Job{{Task: MarkObjects, SQL: "-- mark the new objects as the suite's"}})
}

// task returns a job that does a task for a suite, and nothing for pgbench's tables.
func (p planner) task(task Task) Job {
	if p.Data.Suite == nil {
		return nil
	}
	return Job{{Task: task}}
}

func sql(format string, args ...any) Statement {
	return Statement{SQL: fmt.Sprintf(format, args...)}
}

func transaction(statements ...Statement) Job {
	return append(append(Job{sql("begin")}, statements...), sql("commit"))
}

func serial(job Job) Stage { return Stage{Jobs: []Job{job}} }

// inTablespace returns a clause that names the tablespace, if there is one.
func inTablespace(keywords, name string) string {
	if name == "" {
		return ""
	}
	return " " + keywords + " " + suite.Quote(name)
}
