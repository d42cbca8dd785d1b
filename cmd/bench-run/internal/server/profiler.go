package server

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	samplingInterval = 100 * time.Millisecond

	// A session that is idle in a transaction waits for its client, and that is part of the latency.
	waitsSQL = `select coalesce(wait_event_type || '/' || wait_event, 'CPU'), count(*) from pg_stat_activity
		where datname = current_database() and backend_type = 'client backend' and state <> 'idle'
		and strpos(query, '` + ownMark + `') = 0 group by 1`
)

// A Profiler finds where the server spends a run's time, by statement and by
// wait event, on a connection of its own.
type Profiler struct {
	config *pgconnect.Config
	conn   *pgconn.PgConn
	view   string // empty if there is no pg_stat_statements

	// These belong to the present run.
	before   counters           // nil if unknown
	sessions map[string]float64 // seen in all samples together, by wait event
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
	p := &Profiler{config: config, conn: conn}
	if view, err := statementsView(ctx, conn); err == nil {
		p.view = view
	} else if ctx.Err() == nil {
		warn(warning.New(warning.ProbeLimited, "statements", "only waits are recorded in database %s, and no statements: %s", config.Database, err))
	}
	return p, nil
}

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
// read the probe that it returns, and until End.
func (p *Profiler) Begin(ctx context.Context) load.Probe {
	ctx, cancel := context.WithTimeout(ctx, readingLimit)
	defer cancel()
	p.reconnect(ctx)
	p.before = nil
	p.sessions = map[string]float64{}
	p.cost = SamplingCost{}
	p.stop = nil
	if p.view != "" {
		if before, err := readCounters(ctx, p.conn, p.view); err == nil {
			p.before = before
		}
	}
	return load.Probe{Read: func(_ context.Context, run *load.Run) map[string]float64 {
		if p.stop == nil {
			p.stop = make(chan struct{})
			p.sampling.Go(func() { p.sample(run.Context()) })
		}
		return nil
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
	rows, err := query(ctx, p.conn, marked(waitsSQL))
	if err != nil {
		return
	}
	p.cost.Add(SamplingCost{Samples: 1, Busy: time.Since(asked)})
	for _, row := range rows {
		count, _ := strconv.ParseFloat(row[1], 64) // count(*) is a number
		p.sessions[row[0]] += count
	}
}

// End adds the statements and the waits to a run's result.
func (p *Profiler) End(run *load.Run, result *load.Result) SamplingCost {
	close(p.stop)
	p.sampling.Wait()
	p.cost.Elapsed = result.Elapsed + result.Overtime
	result.Details.Waits = map[string]float64{}
	for event, seen := range p.sessions {
		result.Details.Waits[event] = seen / float64(p.cost.Samples) * p.cost.Elapsed.Seconds()
	}
	run.Sample(stream.SourceGenerator, map[string]float64{"wait_samples": float64(p.cost.Samples), "wait_sampling_seconds": p.cost.Busy.Seconds()})
	if p.view == "" || run.Context().Err() != nil {
		return p.cost
	}
	ctx, cancel := context.WithTimeout(run.Context(), readingLimit)
	defer cancel()
	after, err := readCounters(ctx, p.conn, p.view)
	if p.before == nil || err != nil {
		run.Warn(warning.New(warning.StatementsMissing, "",
			"pg_stat_statements could not be read both before and after the run on one connection, so it has no statements"))
		return p.cost
	}
	gains, whole := after.since(p.before)
	result.Details.Statements = gains
	if !whole {
		run.Warn(warning.New(warning.StatementsLost, "",
			"pg_stat_statements was reset or dropped entries during the run, so its statements' figures are too low"))
	}
	return p.cost
}

// hangUp closes a connection, and does not wait long for a server that is gone.
func hangUp(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx)
}
