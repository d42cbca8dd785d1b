package replay

import (
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// surveyedEvents is how much of a trace's beginning says which tables it reads.
const surveyedEvents = 5000

// countTables returns the rows of the tables that the trace reads. With them, a
// comparison notices a side that has other data.
func (w *Work) countTables(ctx context.Context, conn *pgconn.PgConn) ([]stream.Table, error) {
	if w.reads == nil {
		reads, err := findReads(w.options.Replay.Folder)
		if err != nil {
			return nil, err
		}
		w.reads = &reads
	}
	return server.TakeCensus(ctx, conn, "", []sqlscan.Uses{*w.reads}).Tables, nil
}

func findReads(folder string) (sqlscan.Uses, error) {
	reader, err := trace.OpenFolder(folder)
	if err != nil {
		return sqlscan.Uses{}, err
	}
	defer reader.Close()
	var uses sqlscan.Uses
	seen := map[sqlscan.Name]bool{}
	for range surveyedEvents {
		event, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return sqlscan.Uses{}, err
		}
		for _, access := range event.Accesses {
			name := sqlscan.Name{Schema: access.Schema, Name: access.Table}
			switch access.Mode {
			case trace.Read, trace.Lock, trace.Update, trace.Delete:
				if !seen[name] {
					seen[name] = true
					uses.Reads = append(uses.Reads, name)
				}
			default:
			}
		}
	}
	return uses, nil
}
