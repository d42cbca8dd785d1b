package replay

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// countTables returns the rows of the tables that the trace searches. With them,
// a comparison notices a side that has other data.
func (w *Work) countTables(ctx context.Context, conn *pgconn.PgConn) []stream.Table {
	var uses sqlscan.Uses
	for _, table := range w.header.Searched {
		uses.Reads = append(uses.Reads, sqlscan.Name{Schema: table.Schema, Name: table.Name})
	}
	return server.TakeCensus(ctx, conn, "", []sqlscan.Uses{uses}).Tables
}
