package server

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// walSQL asks where WAL is being inserted. Where it has been written lags under
// asynchronous commit. A standby inserts none.
const walSQL = `select pg_wal_lsn_diff(pg_current_wal_insert_lsn(), '0/0') where not pg_is_in_recovery()`

// A Meter finds what a run costs the server for each transaction, from readings
// before and after it, on a connection of its own.
type Meter struct {
	config *pgconnect.Config
	warn   func(warning.Warning)

	// These describe the server that conn has reached.
	conn       *pgconn.PgConn
	isPooled   bool   // a pooler stands between
	postmaster int    // its process id on this host, or 0
	kcache     string // the query for pg_stat_kcache, if that has to do instead
}

// NewMeter connects a meter. The caller must Close it.
func NewMeter(ctx context.Context, config *pgconnect.Config, warn func(warning.Warning)) (*Meter, error) {
	m := &Meter{config: config, warn: warn}
	if err := m.connect(ctx); err != nil {
		return nil, fmt.Errorf("could not connect the server probe: %w", err)
	}
	return m, nil
}

// Close closes the meter's connection.
func (m *Meter) Close() { hangUp(m.conn) }

// UsesKcache reports whether processor time comes from pg_stat_kcache, which
// counts less than the server's processes use.
func (m *Meter) UsesKcache() bool { return m.kcache != "" }

// connect also finds out where the server's processor time can be read.
func (m *Meter) connect(ctx context.Context) error {
	conn, err := pgconnect.Connect(ctx, m.config)
	if err != nil {
		return err
	}
	var backendID int64
	if err := integers(ctx, conn, Marked(`select pg_backend_pid(), 0`), &backendID, new(int64)); err != nil {
		hangUp(conn)
		return err
	}
	m.conn = conn
	m.isPooled = backendID != int64(conn.PID())
	m.postmaster = findPostmaster(ctx, conn, int(backendID))
	m.kcache = ""
	if m.postmaster == 0 {
		m.kcache = kcacheSQL(ctx, conn)
	}
	if m.postmaster == 0 && m.kcache == "" && ctx.Err() == nil {
		m.leaveOut(figure.CPUPerTxn, errors.New("that takes a server on this Linux host with update_process_title on, or the extension pg_stat_kcache"))
	}
	return nil
}

func (m *Meter) leaveOut(what string, why error) {
	m.warn(warning.New(warning.ProbeLimited, what, "the server probe goes without %s: %s", what, why))
}

// A Metering is the measurement of one run's cost.
type Metering struct {
	meter    *Meter
	nudge    Nudge // nil if the clients' sessions cannot be reached
	probeIDs []int
	before   usage
	after    usage
}

// usage is what a server has used up to one moment. What could not be read is nil.
type usage struct {
	at        time.Time
	walBytes  *float64
	blocks    blockCounts
	isCurrent bool // the blocks include all that the clients' sessions have counted
	processes *processorUse
	kcache    statementSeconds
	host      hostTime
}

// Begin takes the readings before a run. The clients must be connected and idle.
// probeIDs are the backends of the other probes, whose work is no cost of the run.
func (m *Meter) Begin(ctx context.Context, nudge Nudge, probeIDs []int) *Metering {
	// The server may have been restarted since the last run.
	limited, cancel := context.WithTimeout(ctx, readingLimit)
	defer cancel()
	if m.conn.Ping(limited) != nil {
		_ = m.connect(limited) // The clients report the outage, and the run has no cost.
	}
	metering := &Metering{meter: m, nudge: nudge, probeIDs: append(probeIDs, int(m.conn.PID()))}
	isCurrent := metering.publish(ctx)
	metering.readBlocks(ctx, &metering.before, isCurrent)
	metering.readRest(ctx, &metering.before)
	return metering
}

// Probe returns one that takes the first readings again if the run has waited
// for its start, as under --start-at.
func (m *Metering) Probe() load.Probe {
	const longestWait = 3 * time.Second
	isFirst := true
	return load.Probe{Read: func(ctx context.Context, _ *load.Run) map[string]float64 {
		if isFirst && time.Since(m.before.at) > longestWait {
			isCurrent := m.before.isCurrent
			m.before = usage{}
			m.readRest(ctx, &m.before)
			m.readBlocks(ctx, &m.before, isCurrent)
		}
		isFirst = false
		return nil
	}}
}

// publish reports whether the clients' sessions have published their counts.
// Through a pooler, the nudge need not reach the sessions that did the work.
func (m *Metering) publish(ctx context.Context) bool {
	return m.nudge != nil && !m.meter.isPooled && publishCounts(ctx, pgconnect.MajorVersion(m.meter.conn), m.nudge) == nil
}

func (m *Metering) readBlocks(ctx context.Context, into *usage, isCurrent bool) {
	ctx, cancel := context.WithTimeout(ctx, readingLimit)
	defer cancel()
	into.blocks, _ = readBlockCounts(ctx, m.meter.conn) // nil says that it failed
	into.isCurrent = isCurrent
}

// readRest reads the counters that do not lag.
func (m *Metering) readRest(ctx context.Context, into *usage) {
	ctx, cancel := context.WithTimeout(ctx, readingLimit)
	defer cancel()
	meter := m.meter
	if rows, _ := query(ctx, meter.conn, Marked(walSQL)); len(rows) == 1 {
		if position, err := strconv.ParseFloat(rows[0][0], 64); err == nil {
			into.walBytes = &position
		}
	}
	if meter.kcache != "" {
		into.kcache, _ = readStatementSeconds(ctx, meter.conn, meter.kcache) // nil says that it failed
	}
	if meter.postmaster != 0 {
		if use, err := readProcessorUse(meter.postmaster, m.probeIDs); err == nil {
			into.processes = &use
		}
	}
	into.host = readHostTime(ctx)
	into.at = time.Now()
}

// Stop takes the readings that further queries would spoil. Call it as soon as the run is over.
func (m *Metering) Stop(run *load.Run) {
	if ctx := run.Context(); ctx.Err() == nil {
		m.readRest(ctx, &m.after)
	}
}

// Report adds the cost to the result of a run, after Stop. It sends a query on the clients' sessions.
func (m *Metering) Report(run *load.Run, result *load.Result) {
	ctx := run.Context()
	succeeded := float64(result.Total.OK())
	if ctx.Err() != nil || succeeded == 0 || result.Stuck > 0 {
		return
	}
	m.readBlocks(ctx, &m.after, m.publish(ctx))
	if m.meter.conn.IsClosed() {
		m.meter.leaveOut("a run's cost", errors.New("it lost its connection"))
		return
	}
	result.Details.Cost = map[string]float64{}
	for name, total := range m.totals(result.Elapsed) {
		result.Details.Cost[name] = total / succeeded
	}
	m.watchNeighbours(run, result)
}

// totals returns what the run used, by the name of the figure per transaction.
func (m *Metering) totals(elapsed time.Duration) map[string]float64 {
	before := m.before
	after := m.after
	totals := map[string]float64{}
	if before.walBytes != nil && after.walBytes != nil {
		totals[figure.WALBytesPerTxn] = *after.walBytes - *before.walBytes
	}
	if blocks, err := blocksBetween(before, after, elapsed); err != nil {
		m.meter.leaveOut(figure.BlocksPerTxn+" and "+figure.ReadsPerTxn, err)
	} else {
		totals[figure.BlocksPerTxn] = float64(blocks.fetched)
		totals[figure.ReadsPerTxn] = float64(blocks.read)
	}
	switch {
	case before.processes != nil && after.processes != nil:
		totals[figure.CPUPerTxn] = 1000 * after.processes.since(*before.processes).Seconds()
	case before.kcache != nil && after.kcache != nil:
		if seconds, err := after.kcache.since(before.kcache); err != nil {
			m.meter.leaveOut(figure.CPUPerTxn, err)
		} else {
			totals[figure.CPUPerTxn] = 1000 * seconds
		}
	}
	return totals
}

func blocksBetween(before, after usage, elapsed time.Duration) (blockCount, error) {
	// Counts that lag by a second are then off by under 2%.
	const longEnough = time.Minute
	gain, whole := after.blocks.since(before.blocks)
	switch {
	case before.blocks == nil || after.blocks == nil:
		return gain, errors.New("the counts could not be read")
	case !whole:
		return gain, errors.New("the counts were reset, or a table was dropped, during the run")
	case (!before.isCurrent || !after.isCurrent) && elapsed < longEnough:
		return gain, errors.New("the sessions could not be made to publish their counts, as with a pooler or shards, so it takes a run of a minute")
	}
	return gain, nil
}

// watchNeighbours says if other processes took this host's processors, where
// they can be told from the server and from other shards.
func (m *Metering) watchNeighbours(run *load.Run, result *load.Result) {
	after := m.after
	ours := result.CPU
	switch {
	case isShared(&result.Header):
		return
	case m.before.processes != nil && after.processes != nil:
		ours += after.processes.total - m.before.processes.total
	case mayBeLocal(m.meter.conn):
		return
	}
	reportNeighbours(run, neighboursShare(m.before.host, after.host, ours))
}

func isShared(header *stream.Run) bool { return header.Shard != nil && header.Shard.Count > 1 }
