package experiment

import (
	"context"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/shell"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// beforeEachGrace is how long an interrupted command gets to clean up.
const beforeEachGrace = 5 * time.Second

// beforeEach runs the command of --before-each, if there is one. Of several
// shards only the first runs it, and the others wait for that.
func (e *Experiment) beforeEach(ctx context.Context, db *Database, labels map[string]string) error {
	if e.options.BeforeEach == "" {
		return nil
	}
	if e.options.Leads() {
		if err := e.runBeforeEach(ctx, db, labels); err != nil {
			return err
		}
	}
	if e.meetings != nil {
		return e.meetings.Follow(ctx, db.ForSetup)
	}
	return nil
}

func (e *Experiment) runBeforeEach(ctx context.Context, db *Database, labels map[string]string) error {
	command := shell.Command(ctx, e.options.BeforeEach, beforeEachGrace)
	command.Stdout = e.env.Stderr
	command.Stderr = e.env.Stderr
	command.Env = db.Environ()
	// Of two values for one variable, the later wins.
	for _, set := range []map[string]string{e.options.Load.Labels, {result.RepeatLabel: "1"}, labels} {
		for label, value := range set {
			command.Env = append(command.Env, options.EnvironmentName(label)+"="+value)
		}
	}
	err := command.Run()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return cli.Errorf(cli.ExitIncomplete, "--before-each failed for %s: %w", Describe(labels), err)
	}
	return nil
}
