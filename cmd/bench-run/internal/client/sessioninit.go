package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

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
	for next, seeking := 0, false; next < len(s.Commands); {
		command, err := &s.Commands[next], ctx.Err()
		switch next++; {
		case err != nil:
		case command.Kind == script.SQL:
			err = w.initWithSQL(ctx, conn, command, variables)
		case command.Kind == script.Set:
			err = command.Assign(variables)
		case command.Kind == script.Assert:
			var failure string
			if failure, err = s.Check(command, variables, &w.Symbols); failure != "" {
				return cli.Errorf(cli.ExitFailed, "%s", failure)
			}
		default:
			next, seeking, err = command.Branch(variables, seeking)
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

func (w *Workload) initWithSQL(ctx context.Context, conn *pgconn.PgConn, command *script.Command, variables *expr.Env) error {
	results := conn.Exec(ctx, string(command.AppendSQL(nil, variables)))
	var last *pgconn.Result
	var storing error
	for results.NextResult() {
		if last = results.ResultReader().Read(); command.Capture == script.Aset {
			storing = errors.Join(storing, storeLastRow(command, last, variables))
		}
	}
	if err := results.Close(); err != nil {
		return w.Explain(err, command, variables)
	}
	if last == nil {
		last = &pgconn.Result{}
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
	return storing
}

func storeLastRow(command *script.Command, result *pgconn.Result, variables *expr.Env) error {
	for i := 0; len(result.Rows) > 0 && i < len(result.FieldDescriptions); i++ {
		if err := command.Store(variables, []byte(result.FieldDescriptions[i].Name), result.Rows[len(result.Rows)-1][i]); err != nil {
			return err
		}
	}
	return nil
}

// Explain words the failure of a command that was sent in simple mode, outside the measurement.
func (w *Workload) Explain(err error, command *script.Command, variables *expr.Env) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = errors.New(pgconnect.FormatError(refusal, ""))
		if hint := command.QuotingHint(script.Simple, variables, &w.Symbols); hint != "" {
			return fmt.Errorf("%w (%s)", err, hint)
		}
	}
	return err
}
