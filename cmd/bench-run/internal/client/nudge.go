package client

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
)

// Nudge sends a query on the session of each client that has one, and discards
// the answers. No run may be under way. A session that does not answer is
// dropped, and the next run connects it again.
func Nudge(ctx context.Context, driver sched.Driver, clients []*Client, sql string) error {
	var failures []error // The clients of one Inspect take turns.
	err := Inspect(ctx, driver, clients, func(query func(string) ([][]string, error)) {
		_, err := query(sql)
		if _, isAnswer := errors.AsType[*pgconn.PgError](err); !isAnswer {
			failures = append(failures, err)
		}
	})
	return errors.Join(append(failures, err)...)
}
