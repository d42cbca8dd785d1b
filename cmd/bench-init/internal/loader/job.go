package loader

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
)

// runJob runs a job's statements. If the server refuses FREEZE, it starts again
// without, as do all later jobs.
func (p *pool) runJob(ctx context.Context, conn *pgconn.PgConn, job plan.Job) error {
	for _, statement := range job {
		if statement.Unfrozen != "" && p.noFreeze.Load() {
			statement.SQL, statement.Unfrozen = statement.Unfrozen, ""
		}
		err := p.send(ctx, conn, statement)
		if failure, ok := errors.AsType[*QueryError](err); ok && statement.Origin != "" {
			failure.Origin = statement.Origin
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && statement.Unfrozen != "" && refusesFreeze(refusal) {
			if _, lost := query(ctx, conn, "rollback"); lost != nil {
				return err
			}
			if !p.noFreeze.Swap(true) {
				p.onNoFreeze(refusal.Message)
			}
			return p.runJob(ctx, conn, job)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refusesFreeze tells a server that lacks the option from one that objects to
// the rows. Servers that only speak the protocol agree on no SQLSTATE for it.
func refusesFreeze(refusal *pgconn.PgError) bool {
	const notSupported, syntaxError = "0A000", "42601"
	return refusal.Where == "" &&
		(refusal.Code == notSupported || refusal.Code == syntaxError || strings.Contains(strings.ToLower(refusal.Message), "freeze"))
}

func (p *pool) send(ctx context.Context, conn *pgconn.PgConn, statement plan.Statement) error {
	if statement.Task != plan.NoTask {
		return p.doTask(ctx, statement.Task)
	}
	if statement.Rows == nil {
		_, err := query(ctx, conn, statement.SQL)
		return err
	}
	table, sent := statement.Rows.Table, int64(0)
	data := dataset.NewReader(*statement.Rows, statement.Format, func(rows int64) {
		sent += rows
		p.meter.Add(table.Family, table.Tuples(), rows)
	})
	_, err := conn.CopyFrom(ctx, data, statement.SQL)
	if err != nil {
		p.meter.Add(table.Family, table.Tuples(), -sent)
	}
	return cmp.Or(data.Err(), explain(ctx, conn, statement.SQL, err))
}
