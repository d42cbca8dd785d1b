package ownership

import (
	"context"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// fillStep is the letter of the step that loads a suite's rows.
const fillStep = string(plan.GenerateClient)

// recordedSteps returns those of the actions without which a run would measure
// other tables than the user asked for.
func (k *Keeper) recordedSteps(actions []plan.Action) string {
	var steps []plan.Action
	for _, action := range actions {
		counts := action == plan.GenerateClient || action == plan.ForeignKeys || action == plan.PrimaryKeys && k.data.Indexes != nil
		if counts && !slices.Contains(steps, action) {
			steps = append(steps, action)
		}
	}
	return string(steps)
}

// record brings the record in the tables' marks up to date. Tables without a
// mark get none, since a mark would allow the next load to drop them.
func (k *Keeper) record(ctx context.Context, task plan.Task, actions []plan.Action) error {
	c, err := k.readCatalog(ctx)
	if err != nil {
		return err
	}
	thisLoad := k.suite.NewRecord()
	thisLoad.Planned = k.recordedSteps(actions)
	var comments []string
	for _, t := range k.data.Tables {
		o := c.table(t.Place)
		if o == nil || o.mark == nil || o.mark.Record == nil {
			continue
		}
		mark := *o.mark
		mark.Record = advance(*mark.Record, *thisLoad, task, actions[0])
		if mark.Comment("") != o.mark.Comment("") {
			comments = append(comments, o.commentSQL(mark))
		}
	}
	return k.exec(ctx, comments...)
}

// advance returns a table's record after a task. Only the step that loads the
// rows sets the scale, the variables and the plan.
func advance(old, thisLoad suite.Record, task plan.Task, action plan.Action) *suite.Record {
	if task == plan.RecordAttempt && strings.Contains(old.Done, fillStep) {
		return &old // If this load fails, the earlier one is still whole.
	}
	record := old
	if action == plan.GenerateClient {
		record = thisLoad
	}
	record.Done = strings.ReplaceAll(old.Done, string(action), "")
	if task == plan.RecordDone {
		record.Done += string(action)
	}
	return &record
}
