package mix

import (
	"context"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// clients are the [experiment.Clients] of a mix.
type clients struct {
	work     *Work
	database *experiment.Database
	setup    *client.Setup
	pool     *pool
	draws    *draws // nil in a copy

	survey survey
	// overrides are the settings that the sessions have lost since they began to run.
	overrides *overrides
	// sessionsChecked is set once the first sessions have been read back.
	sessionsChecked bool

	tables server.Dataset
	// warnings about the database are added to each of its measurements.
	warnings []warning.Warning
	// check verifies the data after a run. It is nil without --check.
	check func(ctx context.Context) (server.Verdict, error)
	// connecting is the time spent on it so far. A warm-up connects for the run that follows.
	connecting time.Duration
}

// Connect returns the load that meets a demand.
func (c *clients) Connect(ctx context.Context, demand experiment.Demand) (experiment.Load, error) {
	o := c.work.options
	// Within a round the sequences go on, or a run would find the rows of the
	// one before in the cache, and insert its keys again.
	if demand.Seed != c.pool.seed {
		c.pool.reseed(demand.Seed)
	}
	if demand.Phase == stream.PhaseRun {
		c.pool.startLogging()
	}
	m := &report.Measurement{State: client.NewRunState(c.setup.Workload)}
	m.State.Duration = demand.Duration
	m.State.Transactions = int64(demand.Transactions)
	if o.InPasses { // The demand is for passes.
		m.State.Transactions *= int64(len(c.setup.Workload.Scripts))
	}
	_, m.Clients = o.Load.Share(demand.Clients)
	m.Threads = min(o.Threads, m.Clients)

	if !o.ConnectEachTime {
		started := time.Now()
		failedID, err := c.pool.connect(ctx, m.Clients, m.Threads)
		c.connecting += time.Since(started)
		m.Connecting = c.connecting
		// Once the benchmark is under way, an outage is the clients' to wait out.
		waitsOut := o.Reconnect && c.work.everConnected
		if err != nil && !waitsOut {
			return nil, c.work.persona.ClientError(err, failedID)
		}
		c.work.everConnected = true
	}
	if err := c.checkSessions(ctx); err != nil {
		return nil, err
	}
	return &scriptLoad{clients: c, demand: demand, measurement: m}, nil
}

// Close closes the connections and the files of -l.
func (c *clients) Close() error {
	c.setup.Rows = nil // The pool is kept for its draws, but its data sets may go.
	return c.pool.close()
}

// checkVariables tells of names that are probably slips, and refuses those that
// would be sent as NULL.
func (c *clients) checkVariables() error {
	given := []string{"scale", "client_id", "random_seed", "default_seed"}
	for _, variable := range c.database.Variables {
		given = append(given, variable.Name)
	}
	workload := c.setup.Workload
	if err := script.RefuseUnset(workload.AllScripts(), c.setup.Mode, &workload.Symbols, c.setup.Rows, given); err != nil {
		return err
	}
	for _, text := range script.Unset(workload.AllScripts(), c.setup.Mode, &workload.Symbols, c.setup.Rows, given) {
		c.work.advice.Warn(warning.Warning{Text: text})
	}
	for _, text := range script.ClashingPicks(workload.AllScripts(), c.setup.Mode, c.setup.Rows) {
		c.work.advice.Warn(warning.Warning{Text: text})
	}
	return nil
}
