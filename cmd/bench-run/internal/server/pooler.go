package server

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// VerifySessionInit refuses a script that sets sessions up if a pooler switches
// the server's sessions between transactions. Its settings would then be missing
// from some of our transactions, and be left behind for the pool's other clients.
// So call this before the script runs anywhere. conn is an idle connection that
// was opened with config, and sessionInit may be nil.
func VerifySessionInit(ctx context.Context, conn *pgconn.PgConn, config *pgconnect.Config, sessionInit *script.Script) error {
	if sessionInit == nil {
		return nil
	}
	for i := range sessionInit.Commands {
		command := &sessionInit.Commands[i]
		if !needsOwnSession(command) {
			continue
		}
		if !switchesSessions(ctx, conn, config) {
			return context.Cause(ctx)
		}
		return &cli.Error{
			Err: fmt.Errorf("%s:%d: this session set-up cannot hold, because a pooler switches server connections between transactions",
				sessionInit.Name, command.Line),
			Hint: "Connect to the server itself or to a pool in session mode. Or remove the command, " +
				"and give its setting to a role (ALTER ROLE ... SET) or to each transaction (SET LOCAL).",
		}
	}
	return nil
}

// needsOwnSession reports whether a command may leave something in its session
// that a pooler does not carry along.
func needsOwnSession(command *script.Command) bool {
	if command.Kind != script.SQL {
		return false
	}
	for statement := range sqlscan.Statements(command.Text) {
		if changesSession(statement, command.Capture != script.Discard) {
			return true
		}
	}
	return false
}

// changesSession judges one statement. captured says that its result becomes variables.
func changesSession(statement string, captured bool) bool {
	first, rest := sqlscan.CutToken(statement)
	switch {
	case first == "", sqlscan.Is(first, "show", "begin", "start", "commit", "end", "insert", "update", "delete"):
		return false
	case sqlscan.Is(first, "set"):
		name, afterName := sqlscan.CutToken(rest)
		if sqlscan.Is(name, "session") {
			name, _ = sqlscan.CutToken(afterName)
		}
		// PgBouncer restores these for each client. "time" is of SET TIME ZONE.
		return !sqlscan.Is(strings.Trim(name, `"`),
			"application_name", "client_encoding", "datestyle", "standard_conforming_strings", "timezone", "time")
	case sqlscan.Is(first, "select", "with", "values"):
		// A query whose result is not used is there for what it does.
		return !captured || sqlscan.Has(rest, "set_config", "temp", "temporary", "pg_advisory_lock", "pg_try_advisory_lock")
	default:
		return true
	}
}

// switchesSessions reports whether conn leads to a pooler that lends a server's
// session for less than the life of the connection.
//
// A pooler makes up the process id that it gives at login, so a true one shows
// that there is none. Otherwise two connections take turns. A pool that lends
// the session used last gives both the same one, and a pool that takes sessions
// in turn, or has other clients, soon gives conn another.
func switchesSessions(ctx context.Context, conn *pgconn.PgConn, config *pgconnect.Config) bool {
	const turns, patience = 20, 2 * time.Second
	first, err := identifySession(ctx, conn)
	if err != nil || first.pid == strconv.FormatUint(uint64(conn.PID()), 10) {
		return false // A server that cannot say only speaks PostgreSQL's protocol.
	}

	// A full pool in session mode keeps the second connection waiting.
	otherCtx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	other, otherErr := pgconnect.Connect(otherCtx, config)
	if otherErr == nil {
		defer hangUp(other)
	}
	for turn := range turns {
		if current, err := identifySession(ctx, conn); err == nil && current != first {
			return true
		}
		// Only every other turn, so as not to keep step with a pool of two.
		if otherErr == nil && turn%2 == 1 {
			var others backend
			others, otherErr = identifySession(otherCtx, other)
			if others == first {
				return true
			}
		}
	}
	return false
}

// A backend is one session of one server. Several servers may stand behind an address.
type backend struct {
	pid         string
	serverStart string
}

func identifySession(ctx context.Context, conn *pgconn.PgConn) (backend, error) {
	const sql = "select pg_catalog.pg_backend_pid(), extract(epoch from pg_catalog.pg_postmaster_start_time())"
	rows, err := query(ctx, conn, Marked(sql))
	if err != nil {
		return backend{}, err
	}
	if len(rows) != 1 || len(rows[0]) != 2 {
		return backend{}, fmt.Errorf("unexpected answer to %q", sql)
	}
	return backend{pid: rows[0][0], serverStart: rows[0][1]}, nil
}
