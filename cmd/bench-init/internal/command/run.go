package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/loader"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/ownership"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/progress"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func (o *options) run(ctx context.Context, operands []string) error {
	if err := o.resolve(operands); err != nil {
		return err
	}
	if o.suite.export != "" {
		return o.export()
	}
	if err := o.chooseData(); err != nil {
		return err
	}
	if o.dryRun {
		_, err := io.WriteString(o.env.Stdout, o.settings.Script(o.actions))
		return err
	}
	config, err := o.target.Config(o.env.Program)
	if err != nil {
		return err
	}
	if o.persona.utf8 {
		config.DefaultToUTF8()
	}
	l := loader.Loader{Settings: o.settings, Config: config, Env: o.env, Meter: o.meter(), AllNotices: o.persona.allNotices}
	return o.explain(l.Run(ctx, o.actions))
}

func (o *options) meter() *progress.Meter {
	meter := &progress.Meter{Out: o.env.Stderr, Now: time.Now}
	if cli.IsTerminal(o.env.Stderr) && os.Getenv("TERM") != "dumb" {
		meter.Columns = func() int {
			columns, _, _ := term.GetSize(int(os.Stderr.Fd())) // 0, for unknown, on failure
			return columns
		}
		meter.Style = o.persona.terminalStyle
	}
	if o.quiet {
		meter.Style = progress.QuietLines
	}
	return meter
}

// explain gives a failed action its exit status, the state of the tables and the
// way on from there.
func (o *options) explain(err error) error {
	action, ok := errors.AsType[*loader.ActionError](err)
	if !ok {
		return err
	}
	if refusal, ok := errors.AsType[*ownership.Refusal](err); ok {
		return &cli.Error{Err: refusal, Detail: refusal.Detail, Hint: action.Aftermath + " " + refusal.Remedy}
	}
	failure := &cli.Error{Err: action.Err, Hint: action.Aftermath + " " + remedy(action)}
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

func remedy(action *loader.ActionError) string {
	const undefinedTable = "42P01"
	if refusal, ok := errors.AsType[*pgconn.PgError](action); ok && refusal.Code == undefinedTable && action.Remaining[0] != plan.Create {
		return "Step t creates the tables."
	}
	if action.StartOver {
		return "To finish, load again from step d."
	}
	actions := action.Remaining
	if actions[0] == plan.Create {
		actions = slices.Insert(slices.Clone(actions), 0, plan.Drop)
	}
	return fmt.Sprintf("To finish, repeat the command with -I %s.", string(actions))
}
