package command

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/txlog"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// A pool holds as many clients and threads as the largest run needs.
type pool struct {
	clients []*client.Client
	threads []*client.Thread
	logs    []*txlog.File // by thread, with -l

	ids       []int       // by client
	variables []*expr.Env // likewise
	seed      uint64

	connecting time.Duration // so far; a warm-up does it for the run that follows
}

// newPool makes this shard's clients and threads.
func newPool(o *options.Options, setup *client.Setup, symbols *expr.Symbols) (*pool, error) {
	p := &pool{ids: o.ClientIDs()}
	for range p.ids {
		p.variables = append(p.variables, expr.NewEnv(symbols, random.Source{}, setup.Env.Stderr))
	}
	defaultSeed, samplers := p.reseed(o, o.Seed)
	for i, variables := range p.variables {
		variables.Sequence, variables.Stride = int64(p.ids[i]+1), int64(slices.Max(o.Clients))
		variables.SetInt("client_id", int64(p.ids[i]))
		variables.SetInt("default_seed", defaultSeed) // for all rounds, so that the same rows stay hot
		if err := setVariables(variables, o.Variables); err != nil {
			return nil, err
		}
		p.clients = append(p.clients, client.New(setup, p.ids[i], variables))
	}
	for thread := 0; o.Logging && thread < len(samplers); thread++ {
		log, err := txlog.Create(o.Log, thread, samplers[thread])
		if err != nil {
			return nil, err
		}
		p.logs = append(p.logs, log)
	}
	return p, nil
}

// resume goes on with the random numbers and sequences of an earlier pool, if any.
func (p *pool) resume(o *options.Options, earlier *pool) {
	if earlier == nil {
		return
	}
	p.reseed(o, earlier.seed)
	p.threads = earlier.threads
	for i, variables := range p.variables {
		variables.Random, variables.Sequence = earlier.variables[i].Random, earlier.variables[i].Sequence
	}
}

// define sets the variables that may differ from run to run.
func (p *pool) define(o *options.Options, scale int, varied []options.Variable) error {
	for _, variables := range p.variables {
		if !o.Defines("scale") {
			variables.SetInt("scale", int64(scale))
		}
		if err := setVariables(variables, varied); err != nil {
			return err
		}
	}
	return nil
}

func setVariables(variables *expr.Env, given []options.Variable) error {
	for _, variable := range given {
		if err := variables.SetText("", []byte(variable.Name), []byte(variable.Value)); err != nil {
			return err
		}
	}
	return nil
}

// reseed gives the clients and threads new generators, drawn from a master in
// pgbench's order: clients, :default_seed, threads.
func (p *pool) reseed(o *options.Options, seed uint64) (defaultSeed int64, samplers []random.Source) {
	total, master := slices.Max(o.Clients), random.New(seed)
	earlier, count := o.Load.Share(total)
	p.seed, p.threads = seed, nil
	for id := range total {
		source := random.New(master.Uint64())
		if i, ours := slices.BinarySearch(p.ids, id); ours {
			if p.variables[i].Random = source; !o.Defines("random_seed") {
				p.variables[i].SetInt("random_seed", int64(seed))
			}
		}
	}
	if !o.Defines("default_seed") {
		defaultSeed = int64(master.Uint64())
	}
	// Earlier shards have at most one thread for each of their clients.
	for thread := range earlier + min(o.Threads, count) {
		choice, throttle, sampler := random.New(master.Uint64()), random.New(master.Uint64()), random.New(master.Uint64())
		if thread >= earlier {
			p.threads, samplers = append(p.threads, client.NewThread(choice, throttle)), append(samplers, sampler)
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

func (p *pool) disconnect() {
	for _, c := range p.clients {
		c.Disconnect()
	}
}

func (p *pool) closeLogs() error {
	var errs []error
	for _, log := range p.logs {
		errs = append(errs, log.Close())
	}
	return errors.Join(errs...)
}
