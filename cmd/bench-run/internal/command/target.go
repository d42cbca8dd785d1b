package command

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A target is a database that gets load.
type target struct {
	name    string // empty without --target
	config  *pgconnect.Config
	draws   *draws              // nil before its first run
	untried []map[string]string // settings that could not be read back before the first run

	profiler     *server.Profiler    // nil unless one is connected
	samplingCost server.SamplingCost // of all its runs
}

// draws are a database's random numbers and sequences. Each database has its
// own, so that all get the same.
type draws struct {
	latest *pool // nil before the first run
}

// findDraws gives two targets that lead to one database, say with and without
// a pooler, the same draws to go on with: the second would otherwise insert the
// first's keys again, and find its rows in the cache.
func (s *session) findDraws(ctx context.Context, conn *pgconn.PgConn) *draws {
	own := &draws{}
	if len(s.options.Targets) < 2 {
		return own
	}
	id, err := server.Identify(ctx, conn)
	if err != nil { // it only speaks the protocol
		return own
	}
	s.draws[id] = cmp.Or(s.draws[id], own)
	return s.draws[id]
}

func (t *target) String() string { return t.name }

// prefix begins a message about the target.
func (t *target) prefix() string {
	if t.name == "" {
		return ""
	}
	return "target " + t.name + ": "
}

// blame puts the target's name before an error.
func (t *target) blame(err error) error {
	if t.name == "" {
		return err
	}
	return explained(fmt.Errorf("%s%w", t.prefix(), err))
}

// newTargets returns those of --target, or else the one database.
func newTargets(env *cli.Env, o *options.Options) (targets []*target, err error) {
	named := o.Targets
	if len(named) == 0 {
		named = []options.NamedTarget{{Connection: o.Target.Database}}
	}
	for _, given := range named {
		t, address := &target{name: given.Name}, o.Target
		address.Database = given.Connection
		if t.config, err = address.Config(env.Program); err != nil {
			return nil, t.blame(err)
		}
		t.config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { env.Printf("%s\n", pgconnect.FormatNotice(notice)) }
		if o.Reconnect {
			t.config.ConnectTimeout = cmp.Or(t.config.ConnectTimeout, client.ConnectLimit)
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// aim turns the session to a point's target, settings and protocol.
func (s *session) aim(at point) {
	s.target, s.setup.Mode, s.setup.Workload = at.target, at.mode, s.workloads[at.mode]
	s.setup.Connection = server.WithSettings(at.target.config, at.settings)
	// Our own work must find the clients' tables, but not obey, say, their statement_timeout.
	shared := maps.Clone(at.settings)
	maps.DeleteFunc(shared, func(name, _ string) bool { return name != "search_path" && name != "role" })
	s.ownConnection = server.WithSettings(at.target.config, shared)
}

// greet notes which server a connection has reached, and says so.
func (s *session) greet(conn *pgconn.PgConn) {
	s.serverVersion = conn.ParameterStatus("server_version")
	_, s.tls = conn.Conn().(*tls.Conn)
	if greeting := s.greeting(); !s.told[greeting] {
		s.told[greeting] = true
		s.announce(greeting)
	}
}
