package command

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/folder"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/recorder"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/shape"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// run takes a log through each stage: entries, sessions' queries, transactions, shapes and the suite.
func run(ctx context.Context, env *cli.Env, o *options, names []string) error {
	if err := env.CheckOutputs(nil, names); err != nil {
		return err
	}
	if err := folder.Check(o.folder); err != nil {
		return err
	}
	// What is kept is bounded below this, and the garbage must be too.
	debug.SetMemoryLimit(240 << 20)
	// Most of the heap is buffers and waiting transactions, which need not be doubled.
	debug.SetGCPercent(50)
	catalogue := shape.NewCatalogue(o.sample)
	grouper := traffic.NewGrouper(o.filter, catalogue.Add)
	tracer := recorder.New(o.filter, filepath.Dir(filepath.Clean(o.folder)))
	defer tracer.Close()
	consumers := []session.Consumer{grouper}
	if !o.noTrace {
		consumers = append(consumers, tracer)
	}
	follower := session.NewFollower(consumers...)
	reader := pglog.NewReader(o.prefix, follower.Add)
	if err := env.Filter(ctx, names, func(context.Context) error { return read(env, names, reader, follower) }); err != nil {
		return err
	}
	if err := grouper.Finish(follower.Named); err != nil {
		return err
	}

	coverage := &grouper.Coverage
	coverage.LeaveOut(traffic.Once, catalogue.DropOneOffs())
	suite := &folder.Suite{Shapes: catalogue.Commonest(folder.MaxScripts), Protocol: string(coverage.Protocol()), ReadOnly: o.filter.ReadOnly}
	coverage.LeaveOut(traffic.Rare, catalogue.Rare)
	setup := grouper.Setup(suite.Under)
	header, err := tracer.Finish(suite.Shapes)
	if err != nil {
		return err
	}
	header.WholeSeconds = reader.HasWholeSeconds()
	if reason := reasonForNoTrace(o, follower, header.Databases); reason != "" {
		header = trace.Header{Absent: reason}
	}
	suite.SaveTrace = func(ctx context.Context, folder string) error { return tracer.Save(ctx, folder, header) }
	if len(suite.Shapes) == 0 && header.Absent != "" {
		return nothingCaptured(coverage)
	}
	suite.Setup = setup.Statements
	suite.SetsPath = shape.PathsDiffer(suite.Shapes, setup.Sets("search_path"))
	if suite.SetsPath {
		setup.Settle("search_path")
	}
	suite.Names = folder.Names(suite.Shapes)
	suite.LeftOutPercent = leftOutPercent(suite, coverage)
	suite.Report = report(o.folder, suite, coverage, &header)
	// A signal has ended a pipe's writer, and what came before is wanted.
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}
	if err := suite.Write(ctx, o.folder); err != nil {
		return err
	}
	_, err = io.WriteString(env.Stdout, suite.Report)
	for _, warning := range warnings(coverage, setup, suite) {
		env.Warnf("%s", warning)
	}
	return err
}

// reasonForNoTrace says why the log's sessions cannot be replayed, if they cannot.
func reasonForNoTrace(o *options, follower *session.Follower, databases []string) string {
	isTraced := func(who session.Identity) bool {
		return o.filter.TakesSession(who) && (who.Database == "" || slices.Contains(databases, who.Database))
	}
	_, jumpedBack := follower.JumpedBack()
	switch {
	case o.noTrace:
		return "it was captured with --no-trace"
	case follower.SampledByTransaction(isTraced):
		return "the log was sampled by transaction (log_transaction_sample_rate), so its sessions lack most of what their statements depend on; " +
			"run the mix with --suite, or log with log_min_duration_statement=0"
	case jumpedBack:
		return "the log's time goes back, so the order of its statements is unknown; name rotated files oldest first"
	}
	return ""
}

// read gives all entries of the files to the follower, and finishes it.
func read(env *cli.Env, names []string, reader *pglog.Reader, follower *session.Follower) error {
	files, err := input.Open(names, env.Stdin)
	if err != nil {
		return err
	}
	defer input.Close(files)
	for _, file := range files {
		switch err := reader.Read(file.Name, file); {
		case errors.Is(err, pglog.ErrCutOff):
			env.Warnf("%v", err)
		case errors.Is(err, pglog.ErrPrefix):
			return &cli.Error{Err: err, Hint: "Give the server's log_line_prefix with --prefix, as in --prefix '%t [%p]: user=%u,db=%d '."}
		case err != nil:
			return err
		}
	}
	if err := reader.Close(); err != nil {
		return err
	}
	if err := follower.Finish(); err != nil {
		return err
	}
	if unplaced := reader.Unplaced(); unplaced.Lines > 0 {
		env.Warnf("%s: this line could not be placed in an entry (%d in all); a transaction that such a line may belong to is left out", unplaced.First, unplaced.Lines)
	}
	if place, did := follower.JumpedBack(); did {
		env.Warnf("%s: the time goes back, so transactions that were open here are left out; name rotated files oldest first", place)
	}
	return nil
}
