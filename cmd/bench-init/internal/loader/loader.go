// Package loader carries out the plans of an initialization on a server.
package loader

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/ownership"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/progress"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// undoTimeout bounds the clean-up after a failure, which may wait for locks.
const undoTimeout = 10 * time.Second

// A Loader runs actions.
type Loader struct {
	Settings plan.Settings
	Config   *pgconnect.Config
	Env      *cli.Env
	Meter    *progress.Meter
	// AllNotices also shows the server's remarks on tables that were not there to drop.
	AllNotices bool

	created bool              // the tables are from this run
	keeper  *ownership.Keeper // nil for pgbench's tables
}

// An ActionError is an action that did not finish.
type ActionError struct {
	Err       error
	Aftermath string        // the state of the tables
	Remaining []plan.Action // the failed action and those after it
	StartOver bool          // the failed action cannot be repeated
}

func (e *ActionError) Error() string { return e.Err.Error() }
func (e *ActionError) Unwrap() error { return e.Err }

// Run runs the actions in order. Any error but an *ActionError means that the
// database is unchanged.
func (l *Loader) Run(ctx context.Context, actions []plan.Action) error {
	l.Config.OnNotice = l.showNotice
	sessions, err := connect(ctx, l.Config, l.Settings.Jobs, l.Meter)
	if err != nil {
		return err
	}
	defer sessions.close()
	sessions.onNoFreeze = func(refusal string) {
		l.Meter.Clear()
		l.Env.Warnf("the server refuses COPY with FREEZE, so the rows are loaded without it: %s", refusal)
	}
	if err := l.checkTablespaces(ctx, sessions.first(), actions); err != nil {
		return err
	}
	if l.Settings.Data.Suite != nil {
		if err := l.prepareSuite(ctx, sessions, actions); err != nil {
			return err
		}
	}
	var total time.Duration
	var timings []string
	for i := range actions {
		started := time.Now()
		label, failure := l.runAction(ctx, sessions, actions, i)
		if failure != nil {
			failure.Remaining = actions[i:]
			return failure
		}
		elapsed := time.Since(started)
		total += elapsed
		timings = append(timings, fmt.Sprintf("%s %.2f s", label, elapsed.Seconds()))
	}
	l.Env.Printf("done in %.2f s (%s).\n", total.Seconds(), strings.Join(timings, ", "))
	return nil
}

// prepareSuite finds where a suite's objects go, and leads every connection there.
func (l *Loader) prepareSuite(ctx context.Context, sessions *pool, actions []plan.Action) (err error) {
	ask := func(ctx context.Context, sql string) ([][]string, error) { return query(ctx, sessions.first(), sql) }
	if l.keeper, err = ownership.NewKeeper(ctx, l.Settings, ask, l.Env.Infof); err != nil || l.keeper.SetPath() == "" {
		return err
	}
	conns := sessions.conns
	if slices.Contains(actions, plan.Create) { // The first sets its path as it runs schema.sql.
		conns = conns[1:]
	}
	for _, conn := range conns {
		if _, err := query(ctx, conn, l.keeper.SetPath()); err != nil {
			return err
		}
	}
	return nil
}

// runAction runs the action with the given index.
func (l *Loader) runAction(ctx context.Context, sessions *pool, actions []plan.Action, index int) (label string, failure *ActionError) {
	defer l.Meter.Reset()
	action := actions[index]
	sessions.doTask = func(ctx context.Context, task plan.Task) error { return l.keeper.Do(ctx, task, actions[index:]) }
	layout, err := l.inspect(ctx, sessions.first(), action)
	if err != nil {
		return "", &ActionError{Err: err, Aftermath: fmt.Sprintf("Step %c was not begun.", action)}
	}
	layout.Earlier = actions[:index]
	layout.Later = actions[index+1:]
	work := l.Settings.Plan(action, layout)
	l.Env.Printf("%s\n", work.Announcement)
	for _, stage := range work.Stages {
		if stage.Announcement != "" {
			l.Env.Printf("%s\n", stage.Announcement)
		}
		if err := sessions.run(ctx, stage.Jobs); err != nil {
			sessions.close() // rolls back, and frees the locks that undoing needs
			return "", &ActionError{Err: err, Aftermath: work.Aftermath + l.undo(stage), StartOver: work.StartOver}
		}
	}
	l.created = l.created || action == plan.Create
	return work.Label, nil
}

// undo removes the rows of a failed stage and returns a sentence on how that went.
func (l *Loader) undo(stage plan.Stage) string {
	if stage.Undo == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), undoTimeout)
	defer cancel()
	sessions, err := connect(ctx, l.Config, 1, l.Meter)
	if err == nil {
		defer sessions.close()
		_, err = query(ctx, sessions.first(), stage.Undo)
	}
	if err != nil {
		return " Some " + l.Settings.Data.Bulk + " may be left."
	}
	return " " + l.Settings.Data.All + " are now empty."
}

// checkTablespaces catches a misspelt name before the old tables are dropped or
// hours are spent on the load.
func (l *Loader) checkTablespaces(ctx context.Context, conn *pgconn.PgConn, actions []plan.Action) error {
	for _, use := range []struct {
		action plan.Action
		name   string
	}{{plan.Create, l.Settings.Tablespace}, {plan.PrimaryKeys, l.Settings.IndexTablespace}} {
		if use.name == "" || !slices.Contains(actions, use.action) {
			continue
		}
		rows, err := query(ctx, conn, "select spcname from pg_catalog.pg_tablespace")
		if err != nil {
			return err
		}
		if names := slices.Concat(rows...); !slices.Contains(names, use.name) {
			return &cli.Error{
				Err:  fmt.Errorf("tablespace %q does not exist", use.name),
				Hint: "Nothing was changed. The server has: " + strings.Join(names, ", ") + ".",
			}
		}
	}
	return nil
}

func (l *Loader) showNotice(_ *pgconn.PgConn, notice *pgconn.Notice) {
	const duplicateSchema, duplicateObject = "42P06", "42710" // after IF NOT EXISTS
	expected := notice.Routine == "DropErrorMsgNonExistent" || notice.Code == duplicateSchema || notice.Code == duplicateObject
	if expected && !l.AllNotices {
		return
	}
	l.Meter.Clear()
	l.Env.Printf("%s\n", pgconnect.FormatNotice(notice))
}
