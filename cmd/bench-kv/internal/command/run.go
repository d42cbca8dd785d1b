package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// ballastSize is added to the heap, untouched. Without it a small heap would be
// collected hundreds of times a second for the garbage that Lua makes, and the
// engines written in Go would pay for that.
const ballastSize = 32 << 20

// benchmark checks all that can be checked, and only then starts to measure.
func benchmark(ctx context.Context, env *cli.Env, c *config.Config) (err error) {
	ballast := make([]byte, ballastSize)
	defer runtime.KeepAlive(ballast)

	runner := &grid.Runner{}
	if runner.Setups, err = c.Setups(); err != nil {
		return err
	}
	workloads, err := grid.Interruptible(ctx, func() ([]*workload.Workload, error) { return openWorkloads(env, c.Scripts()) })
	if err != nil {
		return err
	}
	if err := env.CheckOutputs(c.Outputs(), inputs(c, workloads)); err != nil {
		return err
	}
	// Planning may call a workload's load, which nothing can cancel.
	runner.Plan, err = grid.Interruptible(ctx, func() (*grid.Plan, error) { return grid.NewPlan(c, runner.Setups, workloads) })
	if err != nil {
		return err
	}
	if c.Persistent() {
		if runner.Dir, err = datadir.Create(c.DataDir); err != nil {
			return fmt.Errorf("cannot use --data-dir: %w", err)
		}
		defer func() { err = cmp.Or(err, runner.Dir.Remove()) }()
	}
	reporter, err := report.Start(env, c, runner.Setups, workloads)
	if err != nil {
		return err
	}
	for _, warning := range c.Warnings {
		reporter.Warn(warning)
	}
	if runner.Dir != nil && !runner.Dir.OnDisk() {
		reporter.Warn(c.DataDir + " is on a RAM filesystem, so no disk is measured; give --data-dir a folder on the disk that you will use")
	}
	for _, size := range runner.Plan.Sizes {
		env.Infof("%s", size)
	}
	if announcement := runner.Plan.Announcement; announcement != "" {
		env.Infof("%s", announcement)
	}
	runner.Producer = load.NewProducer(ctx, env, "bench-kv", c.Load)
	return measure(env, runner, reporter, func() []string { return workload.Unread(c.GivenDefines(), workloads) })
}

// inputs returns the files that the benchmark is made from.
func inputs(c *config.Config, workloads []*workload.Workload) []string {
	paths := c.Inputs()
	for _, w := range workloads {
		paths = append(paths, w.Path)
		paths = append(paths, w.Modules...)
	}
	return paths
}

func openWorkloads(env *cli.Env, names []string) (workloads []*workload.Workload, err error) {
	workloads = make([]*workload.Workload, len(names))
	for i, name := range names {
		if workloads[i], err = workload.Open(name, env.Stdin, env.Stderr); err != nil {
			return nil, err
		}
	}
	return workloads, nil
}

// measure runs the grid and reports whatever was measured, also after a fault.
func measure(env *cli.Env, runner *grid.Runner, reporter *report.Reporter, unread func() []string) error {
	producer := runner.Producer
	runner.Progress = grid.NewProgress(env, producer)
	runner.Timeline = reporter.Timeline()
	if stdout, ok := env.Stdout.(*os.File); ok {
		runner.Outputs = append(runner.Outputs, stdout)
	}
	if folder := reporter.Folder; folder != nil {
		producer.Archive(folder)
		runner.Outputs = append(runner.Outputs, folder.Stream)
	}
	results, runErr := runner.Run()
	streamErr := producer.Close()
	if runErr == nil && streamErr == nil { // or else a workload may not have had its turn
		for _, warning := range unread() {
			reporter.Warn(warning)
		}
	}
	reportErr := reporter.Finish(results, producer.Console())
	for _, line := range runner.Plan.Referee.Conclusion() {
		env.Infof("%s", line)
	}
	err := cmp.Or(runErr, reportErr, streamErr)
	if err == nil || cli.IsClosedPipe(err) { // a reader that has left costs no file
		err = cmp.Or(err, reporter.Plot())
	}
	if err != nil {
		return err
	}
	if slices.ContainsFunc(results.Searches, func(search grid.Search) bool { return search.Capacity.Unfinished }) {
		return cli.Errorf(cli.ExitIncomplete, "the search did not finish")
	}
	if slices.ContainsFunc(results.Searches, func(search grid.Search) bool { return search.Capacity.Rate == 0 }) {
		return cli.Errorf(cli.ExitFailed, "no rate meets the objective")
	}
	return nil
}
