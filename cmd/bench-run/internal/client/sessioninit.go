package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wire"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// InitSession runs the workload's SessionInit, if it has one, on a connection
// that no client has taken over yet. It blocks.
func (w *Workload) InitSession(ctx context.Context, conn *pgconn.PgConn, variables *expr.Env) error {
	s := w.SessionInit
	if s == nil {
		return nil
	}
	seeking := false // the state of a conditional, as in [script.Command.Branch]
	for next := 0; next < len(s.Commands); {
		command := &s.Commands[next]
		next++
		var err error
		switch {
		case ctx.Err() != nil:
			err = ctx.Err()
		case command.Kind == script.SQL:
			err = w.initWithSQL(ctx, conn, command, variables)
		case command.Kind == script.Set:
			err = command.Assign(variables)
		case command.Kind == script.Assert:
			var failure string
			failure, err = s.Check(command, variables, &w.Symbols)
			if failure != "" {
				return &cli.Error{Status: cli.ExitFailed, Err: &redact.Error{Full: failure, Recordable: recordableAssertion(s, command)}}
			}
		default:
			next, seeking, err = command.Branch(variables, seeking)
		}
		if _, mayQuoteVariable := errors.AsType[*script.RunError](err); mayQuoteVariable {
			err = &redact.Error{Full: err.Error(), Recordable: "the meta command failed"}
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", s.Name, command.Line, err)
		}
	}
	if conn.TxStatus() != 'I' {
		return fmt.Errorf("%s: the script that sets sessions up leaves a transaction open", s.Name)
	}
	return nil
}

// SetupSQL returns the simple query for a command that runs outside the
// measurement. Under ReadOnly, results without rows come before the command's own.
func (w *Workload) SetupSQL(command *script.Command, variables *expr.Env) string {
	sql := string(command.AppendSQL(nil, variables))
	if w.ReadOnly {
		return wire.ReadOnlyQuery(sql)
	}
	return sql
}

func (w *Workload) initWithSQL(ctx context.Context, conn *pgconn.PgConn, command *script.Command, variables *expr.Env) error {
	results := conn.Exec(ctx, w.SetupSQL(command, variables))
	last := &pgconn.Result{}
	var storeErr error
	for results.NextResult() {
		last = results.ResultReader().Read()
		if command.Capture == script.Aset {
			storeErr = errors.Join(storeErr, storeLastRow(command, last, variables))
		}
	}
	if err := results.Close(); err != nil {
		return w.Explain(err, command, variables)
	}
	if command.Capture == script.Gset && len(last.Rows) != 1 {
		return fmt.Errorf("expected one row, got %d", len(last.Rows))
	}
	if w.countsRows {
		variables.Report(w.rowCount, last.CommandTag.RowsAffected())
	}
	if command.Capture == script.Gset {
		return storeLastRow(command, last, variables)
	}
	return storeErr
}

func storeLastRow(command *script.Command, result *pgconn.Result, variables *expr.Env) error {
	if len(result.Rows) == 0 {
		return nil
	}
	row := result.Rows[len(result.Rows)-1]
	for i, field := range result.FieldDescriptions {
		if err := command.Store(variables, []byte(field.Name), row[i]); err != nil {
			return err
		}
	}
	return nil
}

// Explain words the failure of a command that was sent in simple mode, outside the measurement.
func (w *Workload) Explain(err error, command *script.Command, variables *expr.Env) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if !refused {
		return err
	}
	err = &redact.Error{Full: pgconnect.FormatError(refusal, ""), Recordable: redact.ServerError(refusal)}
	if hint := command.QuotingHint(script.Simple, variables, &w.Symbols); hint != "" {
		return fmt.Errorf("%w (%s)", err, hint)
	}
	return err
}
