package mix

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/txlog"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// A pool holds as many clients and threads as the largest run needs.
type pool struct {
	options  *options.Options
	seed     uint64
	isClosed bool

	// These three have an entry for each client.
	clients   []*client.Client
	ids       []int
	variables []*expr.Env

	threads []*client.Thread
	logs    []*txlog.File // one for each thread, with -l
}

// newPool makes this shard's clients and threads. The given variables override
// the automatic ones, such as the scale.
func newPool(o *options.Options, setup *client.Setup, symbols *expr.Symbols, scale int, given []options.Variable) (*pool, error) {
	p := &pool{options: o, ids: o.ClientIDs()}
	for range p.ids {
		p.variables = append(p.variables, expr.NewEnv(symbols, random.Source{}, setup.Env.Stderr))
	}
	defaultSeed, samplers := p.reseed(o.Seed)
	for i, variables := range p.variables {
		variables.Sequence = int64(p.ids[i] + 1)
		variables.Stride = int64(slices.Max(o.Clients))
		variables.SetInt("scale", int64(scale))
		variables.SetInt("client_id", int64(p.ids[i]))
		// This seed holds for all rounds, so that the same rows stay hot.
		variables.SetInt("default_seed", defaultSeed)
		for _, variable := range given {
			if err := variables.SetText("", []byte(variable.Name), []byte(variable.Value)); err != nil {
				return nil, err
			}
		}
		p.clients = append(p.clients, client.New(setup, p.ids[i], variables))
	}
	if !o.Logging {
		return p, nil
	}
	for thread, sampler := range samplers {
		log, err := txlog.Create(o.Log, thread, sampler)
		if err != nil {
			return nil, err
		}
		p.logs = append(p.logs, log)
	}
	return p, nil
}

// resume goes on with the random numbers and sequences of an earlier pool.
func (p *pool) resume(earlier *pool) {
	p.reseed(earlier.seed)
	for i, thread := range earlier.threads {
		p.threads[i] = thread.Fork() // The earlier pool may still be in use.
	}
	p.takeDraws(earlier)
}

// takeDraws lets the clients go on with the keys that those of another pool would draw next.
func (p *pool) takeDraws(earlier *pool) {
	for i, variables := range p.variables {
		variables.Random = earlier.variables[i].Random
		variables.Sequence = earlier.variables[i].Sequence
	}
}

// reseed gives the clients and threads new generators, drawn from a master in
// pgbench's order: clients, :default_seed, threads. The samplers choose what
// each thread logs under --sampling-rate.
func (p *pool) reseed(seed uint64) (defaultSeed int64, samplers []random.Source) {
	o := p.options
	p.seed = seed
	master := random.New(seed)
	allClients := slices.Max(o.Clients)
	for id := range allClients {
		source := random.New(master.Uint64())
		i, ours := slices.BinarySearch(p.ids, id)
		if !ours {
			continue
		}
		p.variables[i].Random = source
		if !o.Defines("random_seed") {
			p.variables[i].SetInt("random_seed", int64(seed))
		}
	}
	if !o.Defines("default_seed") {
		defaultSeed = int64(master.Uint64())
	}
	// Earlier shards have at most one thread for each of their clients.
	earlierClients, ourClients := o.Load.Share(allClients)
	p.threads = nil
	for thread := range earlierClients + min(o.Threads, ourClients) {
		choice := random.New(master.Uint64())
		throttle := random.New(master.Uint64())
		sampler := random.New(master.Uint64())
		if thread >= earlierClients {
			p.threads = append(p.threads, client.NewThread(choice, throttle))
			samplers = append(samplers, sampler)
		}
	}
	return defaultSeed, samplers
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
					firstFailure.Do(func() {
						failedID = c.ID()
						err = failure
					})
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
	p.isClosed = true
	for _, c := range p.clients {
		c.Disconnect()
	}
	var errs []error
	for _, log := range p.logs {
		errs = append(errs, log.Close())
	}
	return errors.Join(errs...)
}
