package mix

import (
	"context"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
)

// Nudge sends a query on each of the clients' sessions, between runs.
func (c *clients) Nudge(ctx context.Context, sql string) error {
	return client.Nudge(ctx, c.setup.Driver, c.pool.clients, sql)
}
