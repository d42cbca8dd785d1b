// Package ownership keeps bench-init from dropping or emptying what a suite did
// not make.
//
// Whatever a suite's SQL creates gets a [suite.Mark]. The new objects are found
// by comparing the catalog before and after, so it does not matter how the SQL
// made them. An index, a trigger or a sequence that belongs to a marked table
// needs no mark of its own. An object without this suite's mark is a stranger's.
package ownership

import (
	"context"
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// A Query runs SQL and returns the rows of all its statements as text. NULL is empty.
type Query func(ctx context.Context, sql string) ([][]string, error)

// A Keeper does the tasks in the plans of a suite, all on one connection.
type Keeper struct {
	suite   *suite.Instance
	data    *dataset.Set
	replace bool
	query   Query
	inform  func(format string, args ...any)

	// creations is what the suite's files say that they create, each with its
	// schema, and schemas holds all those schemas.
	creations []creation
	schemas   map[string]bool
	setPath   string

	// These are the state at the latest NoteObjects.
	before   *catalog
	encoding string
}

// NewKeeper finds the schemas in which the suite creates, and moves its tables
// there. It changes nothing in the database. Remarks for the user go to inform.
func NewKeeper(ctx context.Context, settings plan.Settings, query Query, inform func(format string, args ...any)) (*Keeper, error) {
	k := &Keeper{suite: settings.Data.Suite, data: settings.Data, replace: settings.Replace, query: query, inform: inform}
	return k, k.locate(ctx)
}

// Do does a task of the first of the given actions. The others are those that
// the command has yet to do.
func (k *Keeper) Do(ctx context.Context, task plan.Task, actions []plan.Action) error {
	switch task {
	case plan.DropOld:
		return k.dropOld(ctx, actions)
	case plan.NoteObjects:
		return k.noteObjects(ctx, actions[0])
	case plan.MarkObjects:
		return k.markObjects(ctx, actions)
	default:
		return k.record(ctx, task, actions)
	}
}

// made reports whether an object bears this suite's mark, under the name that it was given.
func (k *Keeper) made(o *object) bool {
	return o != nil && k.suite.Made(o.mark) && o.mark.Object == o.identity
}

// owns reports whether the suite made an object, or the table that it is a part of.
func (k *Keeper) owns(o *object) bool {
	return k.made(o) || o.isPart() && k.made(o.owner)
}

func (k *Keeper) exec(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	_, err := k.query(ctx, strings.Join(statements, ";\n"))
	return err
}

// value runs a query that returns one value.
func (k *Keeper) value(ctx context.Context, sql string) (string, error) {
	rows, err := k.query(ctx, sql)
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}

// attempt runs SQL inside a transaction that is to go on if the server refuses it.
func (k *Keeper) attempt(ctx context.Context, sql string) (refusal, err error) {
	if err := k.exec(ctx, "savepoint attempt"); err != nil {
		return nil, err
	}
	if refusal = k.exec(ctx, sql); refusal == nil {
		return nil, k.exec(ctx, "release attempt")
	}
	return refusal, k.exec(ctx, "rollback to attempt", "release attempt")
}

// A Refusal is the error for work that would harm what the suite did not make.
type Refusal struct {
	Message string
	Detail  string
	Remedy  string
}

func (r *Refusal) Error() string { return r.Message }

// refuse names the strangers' objects that an operation, such as "drop", would harm.
func (k *Keeper) refuse(operation string, strangers []*object) *Refusal {
	const mostNamed = 10
	var names []string
	for _, o := range strangers[:min(len(strangers), mostNamed)] {
		name := o.String()
		if o.mark != nil && o.mark.Object == o.identity {
			name += " (of suite " + o.mark.Suite + ")"
		}
		names = append(names, name)
	}
	list := strings.Join(names, ", ")
	if len(strangers) > mostNamed {
		list += fmt.Sprintf(" and %d more", len(strangers)-mostNamed)
	}
	return &Refusal{
		Message: fmt.Sprintf("will not %s what has no mark of suite %s: %s", operation, k.suite.Name, list),
		Remedy:  "Load into another database or schema, or give --replace if that may be lost.",
	}
}
