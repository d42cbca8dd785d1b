package server

import (
	"context"

	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// CountWriters returns a count that rises with each transaction that writes or
// locks a row, in any database of the server. It takes no transaction id itself.
func CountWriters(ctx context.Context, config *pgconnect.Config) (count int64, err error) {
	conn, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	// A standby's count follows its primary's, and none of its own sessions can write.
	const sql = `select case when pg_is_in_recovery() then 0 else txid_snapshot_xmax(txid_current_snapshot()) end`
	err = integers(ctx, conn, Marked(sql), &count)
	return count, err
}
