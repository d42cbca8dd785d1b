package server

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/load"
)

// A Nudge sends a query on each of the clients' idle sessions.
type Nudge func(ctx context.Context, sql string) error

// publishCounts makes the clients' sessions publish what they have counted. On
// its own, a session that falls idle keeps its last second to itself: for 10 s,
// or before PostgreSQL 15 until its next query.
func publishCounts(ctx context.Context, version int, nudge Nudge) error {
	if version >= 15 {
		return nudge(ctx, Marked(`select pg_stat_force_next_flush()`))
	}
	// An older session reports to the collector at most every 500 ms, and readers
	// accept a report of the collector's that is as old.
	const interval = 550 * time.Millisecond
	load.Pause(ctx, interval)
	err := nudge(ctx, Marked(`select pg_stat_get_snapshot_timestamp()`))
	load.Pause(ctx, interval)
	return err
}

// blocksSQL leaves out the system catalogs, which the probes and each new
// session read, and which would swamp a slow load. Their ids are below 16384.
const blocksSQL = `select oid, concat_ws(' ', fetched, fetched - pg_stat_get_blocks_hit(oid))
	from pg_class, pg_stat_get_blocks_fetched(oid) fetched where oid >= 16384 and fetched > 0`

// A blockCount is how many blocks were asked for, and how many of those had to be read.
type blockCount struct{ fetched, read int64 }

// blockCounts are those of a database's tables, indexes and sequences, by id.
type blockCounts map[string]blockCount

func readBlockCounts(ctx context.Context, conn *pgconn.PgConn) (blockCounts, error) {
	rows, err := query(ctx, conn, Marked(blocksSQL))
	if err != nil {
		return nil, err
	}
	counts := blockCounts{}
	for _, row := range rows {
		var count blockCount
		if _, err := fmt.Sscan(row[1], &count.fetched, &count.read); err != nil {
			return nil, fmt.Errorf("unexpected block counts %q: %w", row[1], err)
		}
		counts[row[0]] = count
	}
	return counts, nil
}

// since returns what all gained together, or false if a count was reset or its table dropped.
func (c blockCounts) since(before blockCounts) (gain blockCount, whole bool) {
	for id, then := range before {
		if c[id].fetched < then.fetched {
			return blockCount{}, false
		}
	}
	for id, now := range c {
		gain.fetched += now.fetched - before[id].fetched
		gain.read += now.read - before[id].read
	}
	return gain, true
}
