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

	variables []*expr.Env // by client
	seed      uint64
}

// generators are the sources of random numbers of one shard.
type generators struct {
	clients     []random.Source
	defaultSeed int64
	threads     []threadGenerators
}

type threadGenerators struct{ choice, throttle, sampler random.Source }

// drawGenerators follows pgbench's order: clients, :default_seed, threads.
func drawGenerators(o *options.Options, seed uint64) (g generators) {
	total, master := slices.Max(o.Clients), random.New(seed)
	next := func() random.Source { return random.New(master.Uint64()) }
	for range total {
		g.clients = append(g.clients, next())
	}
	firstID, count := o.Load.Share(total)
	if g.clients = g.clients[firstID : firstID+count]; !o.Defines("default_seed") {
		g.defaultSeed = int64(master.Uint64())
	}
	// Earlier shards have at most one thread for each of their clients.
	for range firstID + min(o.Threads, count) {
		g.threads = append(g.threads, threadGenerators{next(), next(), next()})
	}
	g.threads = g.threads[firstID:]
	return g
}

// newPool makes this shard's clients and threads.
func newPool(o *options.Options, setup *client.Setup, scale int) (*pool, error) {
	firstID, _ := o.Load.Share(slices.Max(o.Clients))
	p, g := &pool{seed: o.Seed}, drawGenerators(o, o.Seed)
	for i, source := range g.clients {
		variables := expr.NewEnv(&setup.Workload.Symbols, source, setup.Env.Stderr)
		variables.SetInt("scale", int64(scale))
		variables.SetInt("client_id", int64(firstID+i))
		variables.SetInt("default_seed", g.defaultSeed)
		variables.SetInt("random_seed", int64(o.Seed))
		for _, variable := range o.Variables {
			if err := variables.SetText("", []byte(variable.Name), []byte(variable.Value)); err != nil {
				return nil, err
			}
		}
		p.clients, p.variables = append(p.clients, client.New(setup, firstID+i, variables)), append(p.variables, variables)
	}
	for thread, sources := range g.threads {
		p.threads = append(p.threads, client.NewThread(sources.choice, sources.throttle))
		if o.Logging {
			log, err := txlog.Create(o.Log, thread, sources.sampler)
			if err != nil {
				return nil, err
			}
			p.logs = append(p.logs, log)
		}
	}
	return p, nil
}

// reseed starts a new round's sequences. Within a round they go on, or a run
// would find the rows of the one before in the cache, and insert its keys
// again. :default_seed stays, so that the same rows stay hot.
func (p *pool) reseed(o *options.Options, seed uint64) {
	if seed == p.seed {
		return
	}
	p.seed = seed
	g := drawGenerators(o, seed)
	for i, variables := range p.variables {
		if variables.Random = g.clients[i]; !o.Defines("random_seed") {
			variables.SetInt("random_seed", int64(seed))
		}
	}
	for i, sources := range g.threads {
		p.threads[i] = client.NewThread(sources.choice, sources.throttle)
	}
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
