package pgconnect

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"
)

// A sessionError says how a session fails target_session_attrs.
type sessionError string

func (e sessionError) Error() string { return string(e) }

func checkSession(ctx context.Context, conn *pgconn.PgConn, wanted string) error {
	if wanted == "" || wanted == "any" {
		return nil
	}
	standby, readOnly, err := sessionState(ctx, conn)
	switch {
	case err != nil:
		return err
	case wanted == "read-write" && readOnly:
		return sessionError("session is read-only")
	case wanted == "read-only" && !readOnly:
		return sessionError("session is not read-only")
	case wanted == "primary" && standby:
		return sessionError("server is in hot standby mode")
	case wanted == "standby" && !standby:
		return sessionError("server is not in hot standby mode")
	}
	return nil
}

// sessionState costs a query only before PostgreSQL 14, which began to
// announce both facts at start-up.
func sessionState(ctx context.Context, conn *pgconn.PgConn) (standby, readOnly bool, err error) {
	inStandby, byDefault := conn.ParameterStatus("in_hot_standby"), conn.ParameterStatus("default_transaction_read_only")
	if inStandby != "" && byDefault != "" {
		return inStandby == "on", inStandby == "on" || byDefault == "on", nil
	}
	const query = "select pg_catalog.pg_is_in_recovery(), pg_catalog.current_setting('transaction_read_only')"
	results, err := conn.Exec(ctx, query).ReadAll()
	if err != nil {
		return false, false, err
	}
	if len(results) != 1 || len(results[0].Rows) != 1 || len(results[0].Rows[0]) != 2 {
		return false, false, sessionError("server did not say whether it is a standby")
	}
	row := results[0].Rows[0]
	return string(row[0]) == "t", string(row[1]) == "on", nil
}
