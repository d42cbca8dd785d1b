package server

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"
)

// An Identity tells a database from all others, whichever way leads to it. A
// system identifier would not: copies and replicas share theirs.
type Identity struct{ serverStartMicros, database int64 }

// Identify returns the identity of the database that a connection has reached.
func Identify(ctx context.Context, conn *pgconn.PgConn) (id Identity, err error) {
	const sql = `select (extract(epoch from pg_postmaster_start_time()) * 1000000)::bigint, oid
		from pg_database where datname = current_database()`
	err = integers(ctx, conn, Marked(sql), &id.serverStartMicros, &id.database)
	return id, err
}
