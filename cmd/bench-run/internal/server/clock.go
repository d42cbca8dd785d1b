package server

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// CompareClock estimates how far this host's clock is ahead of the server's.
// The server read its own at some point of a round trip, so the quickest of a
// few gives the closest bound.
func CompareClock(ctx context.Context, conn *pgconn.PgConn) (*stream.Clock, error) {
	const tries = 5
	var best *stream.Clock
	for range tries {
		var micros int64
		sent := time.Now()
		if err := integers(ctx, conn, Marked("select (extract(epoch from clock_timestamp()) * 1000000)::bigint"), &micros); err != nil {
			return nil, fmt.Errorf("could not read the server's clock: %w", err)
		}
		half := time.Since(sent) / 2
		if best == nil || half.Microseconds() < best.UncertaintyMicros {
			best = &stream.Clock{OffsetMicros: sent.Add(half).UnixMicro() - micros, UncertaintyMicros: half.Microseconds()}
		}
	}
	return best, nil
}
