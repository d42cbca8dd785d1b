package server

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const samplingInterval = 100 * time.Millisecond

// A Profiler finds where the server spends a run's time, by statement and by
// wait event, on a connection of its own.
type Profiler struct {
	config *pgconnect.Config
	conn   *pgconn.PgConn
	view   *statementsView // nil if there is no pg_stat_statements
	warn   func(warning.Warning)

	// These belong to the present run.
	before   *snapshot // nil if unknown
	waits    *waitSamples
	cost     SamplingCost
	stop     chan struct{} // nil until sampling begins
	sampling sync.WaitGroup
}

// A SamplingCost is how often waits were sampled, and how long the answers took.
type SamplingCost struct {
	Samples int
	Busy    time.Duration // spent waiting for the answers
	Elapsed time.Duration // the length of the runs
}

// Add takes in the cost of another run.
func (c *SamplingCost) Add(more SamplingCost) {
	c.Samples += more.Samples
	c.Busy += more.Busy
	c.Elapsed += more.Elapsed
}

func (c *SamplingCost) String() string {
	return fmt.Sprintf("cost of sampling waits: %d queries of %.2f ms, which kept one session busy for at most %.2f%% of the time",
		c.Samples, 1000*c.Busy.Seconds()/float64(c.Samples), 100*c.Busy.Seconds()/c.Elapsed.Seconds())
}

// NewProfiler connects a profiler. The caller must Close it.
func NewProfiler(ctx context.Context, config *pgconnect.Config, warn func(warning.Warning)) (*Profiler, error) {
	conn, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("could not connect the statements probe: %w", err)
	}
	p := &Profiler{config: config, conn: conn, warn: warn}
	if p.view, err = findStatementsView(ctx, conn); err != nil && ctx.Err() == nil {
		warn(warning.New(warning.ProbeLimited, "statements", "only waits are recorded in database %s, and no statements: %s", config.Database, err))
	}
	if p.view != nil && p.view.countsTwice {
		p.view = nil
		warn(warning.New(warning.ProbeLimited, "statements", "only waits are recorded in database %s, and no statements: "+
			"before its version 1.9, pg_stat_statements counts the time in functions twice unless pg_stat_statements.track is top", config.Database))
	}
	return p, nil
}

// BackendID returns the server's id of the profiler's process.
func (p *Profiler) BackendID() int { return int(p.conn.PID()) }

// Close closes the profiler's connection.
func (p *Profiler) Close() { hangUp(p.conn) }

// reconnect replaces a lost connection. It may lead to another server, whose counters are its own.
func (p *Profiler) reconnect(ctx context.Context) {
	if p.conn.IsClosed() {
		p.before = nil
		if conn, err := pgconnect.Connect(ctx, p.config); err == nil {
			p.conn = conn
		}
	}
}

// Begin notes the counters before a run. Waits are sampled once the run has
// read the probe that it returns, and until End. That probe gives the active
// sessions from the same samples, so that they agree with the run's waits.
func (p *Profiler) Begin(ctx context.Context) load.Probe {
	ctx, cancel := context.WithTimeout(ctx, readingLimit)
	defer cancel()
	p.reconnect(ctx)
	p.before = nil
	p.waits = newWaitSamples()
	p.cost = SamplingCost{}
	p.stop = nil
	if p.view != nil {
		p.before, _ = p.view.read(ctx, p.conn) // End says so if this failed.
	}
	return load.Probe{Source: stream.SourceServer, Read: func(_ context.Context, run *load.Run) map[string]float64 {
		if p.stop == nil {
			p.stop = make(chan struct{})
			p.sampling.Go(func() { p.sample(run.Context()) })
		}
		return p.waits.recentSessions()
	}}
}

// sample varies its pauses, so as not to keep step with anything periodic.
func (p *Profiler) sample(ctx context.Context) {
	for {
		select {
		case <-p.stop:
			return
		case <-time.After(samplingInterval/2 + rand.N(samplingInterval)):
			p.sampleOnce(ctx)
		}
	}
}

func (p *Profiler) sampleOnce(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, readingLimit)
	defer cancel()
	p.reconnect(ctx)
	asked := time.Now()
	rows, err := query(ctx, p.conn, Marked(waitsSQL))
	if err != nil {
		return
	}
	p.cost.Add(SamplingCost{Samples: 1, Busy: time.Since(asked)})
	p.waits.add(rows)
}

// End adds the statements and the waits to a run's result.
func (p *Profiler) End(run *load.Run, result *load.Result) SamplingCost {
	close(p.stop)
	p.sampling.Wait()
	p.cost.Elapsed = result.Elapsed + result.Overtime
	result.Details.Waits = p.waits.seconds(p.cost.Elapsed)
	run.Sample(stream.SourceGenerator, map[string]float64{"wait_samples": float64(p.cost.Samples), "wait_sampling_seconds": p.cost.Busy.Seconds()})
	if p.view == nil || run.Context().Err() != nil {
		return p.cost
	}
	ctx, cancel := context.WithTimeout(run.Context(), readingLimit)
	defer cancel()
	after, err := p.view.read(ctx, p.conn)
	if p.before == nil || err != nil {
		run.Warn(warning.New(warning.StatementsMissing, "",
			"pg_stat_statements could not be read both before and after the run on one connection, so it has no statements"))
		return p.cost
	}
	gains, whole := after.counters.since(p.before.counters)
	result.Details.Statements = gains
	if slices.ContainsFunc(gains, func(s stream.Statement) bool { return s.Query == hiddenStatements }) {
		p.warn(warning.New(warning.ProbeLimited, "other roles",
			"the statements of other roles are recorded as one, and the waits of other users not at all: grant pg_monitor to %s", p.config.User))
	}
	if !whole || after.epoch != p.before.epoch {
		run.Warn(warning.New(warning.StatementsLost, "",
			"pg_stat_statements was reset, or evicted entries for want of pg_stat_statements.max, during the run; "+
				"its statements' figures may be too low, and name no cause"))
	}
	return p.cost
}

// hangUp closes a connection, and does not wait long for a server that is gone.
func hangUp(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx)
}
