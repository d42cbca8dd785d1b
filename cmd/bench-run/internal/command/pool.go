package command

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/expr"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/random"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/txlog"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// A pool holds as many clients and threads as the largest run needs.
type pool struct {
	clients []*client.Client
	threads []*client.Thread
	logs    []*txlog.File // by thread, with -l
}

// newPool makes this shard's clients and threads. Their generators are drawn
// from the master in pgbench's order: clients, :default_seed, threads.
func newPool(o *options.Options, setup *client.Setup, scale int) (*pool, error) {
	total := slices.Max(o.Clients)
	firstID, count := o.Load.Share(total)
	p := &pool{}
	master := random.New(o.Seed)
	var environments []*expr.Env
	for id := range total {
		if source := random.New(master.Uint64()); id >= firstID && id < firstID+count {
			environments = append(environments, expr.NewEnv(&setup.Workload.Symbols, source, setup.Env.Stderr))
		}
	}
	var defaultSeed int64
	if !o.Defines("default_seed") {
		defaultSeed = int64(master.Uint64())
	}
	for i, variables := range environments {
		variables.SetInt("scale", int64(scale))
		variables.SetInt("client_id", int64(firstID+i))
		variables.SetInt("default_seed", defaultSeed)
		variables.SetInt("random_seed", int64(o.Seed))
		for _, variable := range o.Variables {
			if err := variables.SetText("", []byte(variable.Name), []byte(variable.Value)); err != nil {
				return nil, err
			}
		}
		p.clients = append(p.clients, client.New(setup, firstID+i, variables))
	}
	// Earlier shards have at most one thread for each of their clients.
	const generatorsPerThread = 3
	for range generatorsPerThread * firstID {
		master.Uint64()
	}
	for thread := range min(o.Threads, count) {
		choice, throttle, sampler := random.New(master.Uint64()), random.New(master.Uint64()), random.New(master.Uint64())
		p.threads = append(p.threads, client.NewThread(choice, throttle))
		if o.Logging {
			log, err := txlog.Create(o.Log, thread, sampler)
			if err != nil {
				return nil, err
			}
			p.logs = append(p.logs, log)
		}
	}
	return p, nil
}

// group returns the clients of one thread, when so many of each are in use.
func (p *pool) group(clients, threads, thread int) []*client.Client {
	first, count := load.Split(clients, threads, thread)
	return p.clients[first : first+count]
}

// connect connects the clients that are about to run, each thread's in turn.
// With an error it returns the id of the client that failed.
func (p *pool) connect(ctx context.Context, clients, threads int) (failedID int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var connecting sync.WaitGroup
	var firstFailure sync.Once
	for thread := range threads {
		connecting.Go(func() {
			for _, c := range p.group(clients, threads, thread) {
				if failure := c.Connect(ctx); failure != nil {
					firstFailure.Do(func() { failedID, err = c.ID(), failure })
					cancel()
					return
				}
			}
		})
	}
	connecting.Wait()
	return failedID, err
}

// startLogging sends the transactions of the following runs to the log files.
func (p *pool) startLogging() {
	for thread, log := range p.logs {
		p.threads[thread].Log = log
	}
}

func (p *pool) close() error {
	for _, c := range p.clients {
		c.Disconnect()
	}
	var errs []error
	for _, log := range p.logs {
		errs = append(errs, log.Close())
	}
	return errors.Join(errs...)
}
