package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/order"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/session"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A player replays the trace once. It is both the [experiment.Clients] and the
// [experiment.Load] of a set-up, since a replay uses its database up.
type player struct {
	*Work
	database *experiment.Database
	catalog  *order.Catalog
	tables   []stream.Table // as they were at the start
	driver   sched.Driver

	linker   *order.Linker
	lanes    []*lane
	feeder   *feeder
	watchdog *watchdog

	// limit is that of -T, or 0.
	limit  time.Duration
	worker *load.Worker
	// playing counts the lanes that have not ended.
	playing int
	// err is what ended the replay early.
	err error
	// idle is how long the thread had nothing to do.
	idle  time.Duration
	tally tally
}

func newPlayer(w *Work, db *experiment.Database, catalog *order.Catalog) *player {
	count := order.Lanes(w.header)
	p := &player{Work: w, database: db, catalog: catalog, driver: sched.Default(), linker: order.NewLinker(count), playing: count}
	p.tally = newTally(w.header)
	for i := range count {
		p.lanes = append(p.lanes, &lane{player: p, index: i})
	}
	return p
}

// Connect connects the sessions with which the log begins, and reads its first steps.
func (p *player) Connect(ctx context.Context, demand experiment.Demand) (experiment.Load, error) {
	p.limit = demand.Duration
	var err error
	// The feeder comes first, so that it reads while the sessions connect.
	if p.feeder, err = newFeeder(p); err != nil {
		return nil, err
	}
	if p.watchdog, err = newWatchdog(ctx, p); err != nil {
		return nil, err
	}
	if err := p.connectLanes(ctx); err != nil {
		return nil, fmt.Errorf("could not open the %d connections that the replay needs: %w", len(p.lanes), err)
	}
	if p.options.Load.Objective != nil {
		if p.tally.lookout, err = newLookout(ctx, p.database.ForSetup, p.plannedLength()); err != nil {
			return nil, err
		}
	}
	return p, p.feeder.fill()
}

// connectLanes connects several lanes at a time, since each takes a few round trips.
func (p *player) connectLanes(ctx context.Context) error {
	const atOnce = 8
	for lanes := range slices.Chunk(p.lanes, atOnce) {
		errs := make([]error, len(lanes))
		var connecting sync.WaitGroup
		for i, l := range lanes {
			connecting.Go(func() { l.conn, errs[i] = p.connect(ctx) })
		}
		connecting.Wait()
		if err := cmp.Or(errs...); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) connect(ctx context.Context) (*session.Conn, error) {
	return session.Connect(ctx, p.database.ForClients, p.driver, p.header.ReadOnly)
}

// Close ends the sessions and stops reading the trace.
func (p *player) Close() error {
	for _, l := range p.lanes {
		l.disconnect()
	}
	if p.feeder != nil {
		p.feeder.close()
	}
	if p.watchdog != nil {
		p.watchdog.close()
	}
	if p.tally.lookout != nil {
		p.tally.lookout.close()
	}
	return nil
}

// Nudge has nothing to do. The sessions have not begun or have ended, so the
// server's statistics lack nothing of theirs.
func (*player) Nudge(context.Context, string) error { return nil }

// Spec describes the run.
func (p *player) Spec() load.Spec {
	o := p.options
	settings := map[string]string{
		"replay": p.Digest(),
		"io":     p.driver.Name(),
	}
	if o.Timeout > 0 {
		settings["timeout"] = o.Timeout.String()
	}
	spec := load.Spec{Names: p.header.Shapes, Workers: 1, Settings: settings}
	if o.Progress > 0 {
		progress := &report.Progress{Env: p.env, Options: o, Extras: report.AllExtras(), State: &client.RunState{}, Paced: p.isPaced(), Heading: "progress"}
		spec.OnSecond = progress.OnSecond
	}
	return spec
}

// Drive runs all the sessions.
func (p *player) Drive(worker *load.Worker) error {
	p.worker = worker
	if p.tally.lookout != nil {
		p.tally.lookout.start(worker)
	}
	bodies := []func(sched.Task){p.feeder.run, p.watchdog.run}
	for _, l := range p.lanes {
		bodies = append(bodies, l.run)
	}
	var err error
	p.idle, err = p.driver.Run(worker.Context(), worker.Now, bodies)
	return err
}

// abort ends the replay. The sessions depend on each other, so none can go on alone.
func (p *player) abort(err error) {
	if p.err == nil && !p.isStopped() {
		p.err = err
		p.worker.Abort()
		p.worker.Stop()
	}
}

func (p *player) isStopped() bool { return p.worker.Context().Err() != nil }

func (p *player) isPaced() bool { return p.database.Speed != options.MaxSpeed }

// due returns the time of the run that stands for a time of the log. Without pauses that is 0.
func (p *player) due(logged time.Duration) time.Duration {
	const longest = float64(sched.Never / 2)
	return time.Duration(min(float64(logged)/float64(p.database.Speed), longest))
}

// lastStart returns the time from which no transaction starts.
func (p *player) lastStart() time.Duration {
	if p.limit == 0 {
		return sched.Never
	}
	return p.limit
}

// lastEnd returns the time at which any transaction is cancelled.
func (p *player) lastEnd() time.Duration {
	if p.limit == 0 {
		return sched.Never
	}
	return p.limit + min(p.options.Grace, sched.Never/2)
}

// isBacklog reports whether a transaction was still waiting when the replay should have been over.
func (p *player) isBacklog(due, started time.Duration) bool {
	tolerance := 50 * time.Millisecond
	if p.options.Load.Objective != nil {
		// At a high speed a short log is over within that time. Its trial would
		// then pass at a rate that the server never reached.
		tolerance = min(tolerance, p.due(p.header.Duration)/20)
	}
	end := min(p.due(p.header.Duration), p.lastStart()-tolerance)
	return p.isPaced() && due <= end && started >= end+tolerance
}
