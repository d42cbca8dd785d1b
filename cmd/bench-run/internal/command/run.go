package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"syscall"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/mix"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

func run(ctx context.Context, env *cli.Env, p persona, o *options.Options, operands []string) error {
	if _, err := o.Resolve(operands); err != nil {
		return err
	}
	if err := env.CheckOutputs(nil, o.InputFiles()); err != nil {
		return err
	}
	_, mostClients := o.Load.Share(slices.Max(o.Clients))
	if err := checkFileLimit(mostClients + o.Background.MostClients()); err != nil {
		return err
	}
	o.Load.Grace = max(o.Grace, 1) // There, 0 would mean the default.
	producer := load.NewProducer(ctx, env, "bench-run", o.Load)
	err := perform(env, p, o, producer)
	// A signal or a failed output is the cause of whatever else went wrong.
	return cmp.Or(producer.Close(), err)
}

// perform chooses the work, and takes it through the experiment.
func perform(env *cli.Env, p persona, o *options.Options, producer *load.Producer) error {
	ctx := producer.Context()
	work, err := chooseWork(env, p, o, producer)
	if err != nil {
		return err
	}
	e, err := experiment.New(env, p.experiment, o, producer, work)
	if err != nil {
		return err
	}
	if o.Background != nil {
		beside, err := mix.New(ctx, env, p.mix, o.Background.Options, producer.Console())
		if err != nil {
			return fmt.Errorf("--background: %w", err)
		}
		e.SetBackground(beside)
	}
	return e.Perform(ctx)
}

func chooseWork(env *cli.Env, p persona, o *options.Options, producer *load.Producer) (experiment.Work, error) {
	if o.Replay != nil {
		return replay.New(env, o), nil
	}
	work, err := mix.New(producer.Context(), env, p.mix, o, producer.Console())
	if err != nil {
		return nil, err
	}
	work.Streaming = producer.Streaming()
	return work, nil
}

// checkFileLimit refuses more clients than the process may have files. Go has
// already raised the soft limit to the hard one.
func checkFileLimit(clients int) error {
	var limit syscall.Rlimit
	if needed := clients + 3; syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && uint64(needed) > limit.Max {
		return &cli.Error{Err: fmt.Errorf("need at least %d open files, but system limit is %d", needed, limit.Max),
			Hint: "Reduce number of clients, or use limit/ulimit to increase the system limit."}
	}
	return nil
}
