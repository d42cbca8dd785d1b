package command

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/loader"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// explain gives a failed step its exit status, the state of the tables and the
// way on from there.
func (o *options) explain(err error) error {
	step, ok := errors.AsType[*loader.StepError](err)
	if !ok {
		return err
	}
	failure := &cli.Error{Err: step.Err, Hint: step.Aftermath + " " + remedy(step)}
	aborted := errors.Is(err, cli.ErrInterrupted)
	if query, ok := errors.AsType[*loader.QueryError](err); ok {
		failure.Detail = "Query was: " + query.SQL
		aborted = query.ConnectionLost
	}
	if aborted {
		failure.Status = o.persona.abortStatus
	}
	return failure
}

func remedy(step *loader.StepError) string {
	const undefinedTable = "42P01"
	if refusal, ok := errors.AsType[*pgconn.PgError](step); ok && refusal.Code == undefinedTable {
		return "Step t creates the tables."
	}
	steps := step.Remaining
	if steps[0] == plan.Create {
		steps = slices.Insert(slices.Clone(steps), 0, plan.Drop)
	}
	return fmt.Sprintf("To finish, repeat the command with -I %s.", string(steps))
}
