package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/folder"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/shape"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
)

func run(ctx context.Context, env *cli.Env, o *options, names []string) error {
	if err := folder.Check(o.folder); err != nil {
		return err
	}
	// What is kept is bounded well below this, and the garbage must be too.
	debug.SetMemoryLimit(240 << 20)
	catalogue := shape.NewCatalogue(o.sample)
	follower := traffic.NewFollower(o.filter, catalogue.Add)
	if err := env.Filter(ctx, names, func(context.Context) error { return read(env, names, o.prefix, follower) }); err != nil {
		return err
	}
	coverage := &follower.Coverage
	coverage.LeaveOut(traffic.Once, catalogue.DropOneOffs())
	suite := &folder.Suite{Shapes: catalogue.Commonest(folder.MaxScripts), Protocol: coverage.Protocol()}
	coverage.LeaveOut(traffic.Rare, catalogue.Rare)
	setup := follower.Setup(suite.Under)
	if len(suite.Shapes) == 0 {
		return nothingCaptured(coverage)
	}
	if suite.Setup = setup.Statements; o.filter.ReadOnly {
		suite.Setup = append(suite.Setup, "SET default_transaction_read_only = on") // for the functions that write unseen
	}
	suite.Names = folder.Names(suite.Shapes)
	suite.Report = report(o.folder, suite, coverage)
	// A signal has ended a pipe's writer, and what came before is wanted.
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	if err := suite.Write(ctx, o.folder); err != nil {
		return err
	}
	_, err := io.WriteString(env.Stdout, suite.Report)
	for _, warning := range warnings(coverage, setup) {
		env.Warnf("%s", warning)
	}
	return err
}

func read(env *cli.Env, names []string, prefix *pglog.Prefix, follower *traffic.Follower) error {
	files, err := input.Open(names, env.Stdin)
	if err != nil {
		return err
	}
	defer input.Close(files)
	for _, file := range files {
		switch err := pglog.Read(file, prefix, follower.Add); {
		case errors.Is(err, pglog.ErrCutOff):
			env.Warnf("%s:%v", file.Name, err)
		case errors.Is(err, pglog.ErrPrefix):
			return &cli.Error{Err: fmt.Errorf("%s:%w", file.Name, err), Hint: "Give the server's log_line_prefix with --prefix, as in --prefix '%t [%p]: user=%u,db=%d '."}
		case err != nil:
			return fmt.Errorf("%s:%w", file.Name, err)
		}
	}
	return follower.Finish()
}
