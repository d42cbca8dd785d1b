package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// readingLimit ends a reading that hangs, so that the next can try a new connection.
const readingLimit = 5 * time.Second

// A Probe samples the server's statistics on a connection of its own.
type Probe struct {
	// Settings are the server's settings that differ from the defaults.
	Settings map[string]string
	// Defaults are the values of all its other settings.
	Defaults map[string]string

	warn   func(warning.Warning)
	config *pgconnect.Config
	conn   *pgconn.PgConn  // closed while the server is away
	failed map[string]bool // the topics that the server refuses for good

	// These are of the latest reading.
	run          *load.Run
	previous     map[string]float64 // nil before a run's first
	checkpointer checkpointer
}

// NewProbe connects a probe. The caller must Close it.
func NewProbe(ctx context.Context, config *pgconnect.Config, warn func(warning.Warning)) (*Probe, error) {
	conn, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("could not connect the server probe: %w", err)
	}
	p := &Probe{warn: warn, config: config, conn: conn, failed: map[string]bool{}}
	p.Settings = p.readTexts(ctx, reading{"settings", settingsSQL})
	p.Defaults = p.readTexts(ctx, reading{"settings", defaultsSQL})
	if rows, _ := query(ctx, conn, Marked(privilegeSQL)); len(rows) == 1 && slices.Contains(rows[0], "f") {
		warn(warning.New(warning.ProbeLimited, "other sessions",
			"the server probe cannot see autovacuum workers, the lag of standbys or other users' waits: grant pg_monitor to %s", config.User))
	}
	return p, nil
}

// Close closes the probe's connection.
func (p *Probe) Close() { hangUp(p.conn) }

// BackendID returns the server's id of the probe's process.
func (p *Probe) BackendID() int { return int(p.conn.PID()) }

// Read is the probe's [load.Probe] function.
func (p *Probe) Read(ctx context.Context, run *load.Run) map[string]float64 {
	return p.readMetrics(ctx, run, true)
}

// WithSessionsOf returns the probe with the active sessions of a profiler, which
// has more samples of them. Both go into one reading, since readers take one
// without sessions to mean that there were none.
func (p *Probe) WithSessionsOf(profiler load.Probe) load.Probe {
	return load.Probe{Source: stream.SourceServer, Read: func(ctx context.Context, run *load.Run) map[string]float64 {
		sessions := profiler.Read(ctx, run)
		metrics := p.readMetrics(ctx, run, false)
		if metrics != nil {
			maps.Copy(metrics, sessions)
		}
		return metrics
	}}
}

func (p *Probe) readMetrics(ctx context.Context, run *load.Run, withSessions bool) map[string]float64 {
	ctx, cancel := context.WithTimeout(ctx, readingLimit)
	defer cancel()
	if run != p.run {
		p.run = run
		p.previous = nil
	}
	if p.conn.IsClosed() {
		conn, err := pgconnect.Connect(ctx, p.config)
		if err != nil {
			return nil // the clients report the outage
		}
		p.conn = conn
		p.previous = nil // It may be another server.
	}
	metrics := map[string]float64{}
	add := func(prefix string, r reading) {
		for name, text := range p.readTexts(ctx, r) {
			if value, err := strconv.ParseFloat(text, 64); err == nil {
				metrics[prefix+name] = value
			}
		}
	}
	for _, r := range readings(pgconnect.MajorVersion(p.conn)) {
		add("", r)
	}
	if withSessions {
		add(sessionsPrefix, reading{"wait events", waitsSQL})
	}
	if p.conn.IsClosed() {
		return nil
	}
	p.watchCheckpoints(ctx, metrics)
	p.zeroEndedWaits(metrics)
	p.previous = metrics
	return metrics
}

// zeroEndedWaits adds the waits that only the previous reading had. A wait that
// is over is zero, and not unknown.
func (p *Probe) zeroEndedWaits(metrics map[string]float64) {
	for name := range p.previous {
		if _, present := metrics[name]; !present && strings.HasPrefix(name, sessionsPrefix) {
			metrics[name] = 0
		}
	}
}

// read returns the rows of a reading. One that the server refuses for good
// costs a warning and is not tried again.
func (p *Probe) read(ctx context.Context, r reading) [][]string {
	if p.failed[r.topic] {
		return nil
	}
	rows, err := query(ctx, p.conn, Marked(r.sql))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && isPermanent(refusal) {
		p.failed[r.topic] = true
		p.warn(warning.New(warning.ProbeLimited, r.topic, "the server probe goes without %s: %s", r.topic, refusal.Message))
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return len(row) != 2 })
}

// readTexts returns the values of a reading by name.
func (p *Probe) readTexts(ctx context.Context, r reading) map[string]string {
	values := map[string]string{}
	for _, row := range p.read(ctx, r) {
		values[row[0]] = row[1]
	}
	return values
}

// isPermanent reports whether an error is of a missing object or privilege, or
// of an unsupported feature.
func isPermanent(refusal *pgconn.PgError) bool {
	return strings.HasPrefix(refusal.Code, "42") || strings.HasPrefix(refusal.Code, "0A")
}
