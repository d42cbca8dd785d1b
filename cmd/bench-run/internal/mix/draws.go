package mix

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
)

// draws are the random numbers and sequences of one database, which go on from
// each set-up to the next. Every database has its own, so that all get the same.
type draws struct {
	latest *pool // nil before the first set-up
}

// isInUse reports whether an earlier set-up of the database is still open.
func (d *draws) isInUse() bool { return d.latest != nil && !d.latest.isClosed }

// handTo lets a new pool go on where the latest has stopped.
func (d *draws) handTo(next *pool) {
	if d.latest != nil {
		next.resume(d.latest)
	}
	d.latest = next
}

// BeforeTurn keeps interleaved runs on one database from drawing the same keys.
// It makes them an [experiment.TurnTaker].
func (c *clients) BeforeTurn() {
	if c.draws != nil {
		c.pool.takeDraws(c.draws.latest)
		c.draws.latest = c.pool
	}
}

// drawsByDatabase gives two targets that lead to one database, say with and
// without a pooler, the same draws. The second would otherwise insert the
// first's keys again, and find its rows in the cache.
type drawsByDatabase struct {
	severalTargets bool
	byTarget       map[*experiment.Target]*draws
	byIdentity     map[server.Identity]*draws
}

func newDrawsByDatabase(severalTargets bool) *drawsByDatabase {
	return &drawsByDatabase{
		severalTargets: severalTargets,
		byTarget:       map[*experiment.Target]*draws{},
		byIdentity:     map[server.Identity]*draws{},
	}
}

// find returns the draws of a target, given a connection to it.
func (all *drawsByDatabase) find(ctx context.Context, target *experiment.Target, conn *pgconn.PgConn) *draws {
	if known := all.byTarget[target]; known != nil {
		return known
	}
	found := &draws{}
	if all.severalTargets {
		// A server that only speaks the protocol has no identity, and counts as distinct.
		if identity, err := server.Identify(ctx, conn); err == nil {
			if shared := all.byIdentity[identity]; shared != nil {
				found = shared
			}
			all.byIdentity[identity] = found
		}
	}
	all.byTarget[target] = found
	return found
}
