package verify

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// These are the states of a session that the server reports.
const (
	idle        = 'I'
	failedBlock = 'E'
)

// A request is one statement with its values.
type request struct {
	sql      string
	kind     kind
	values   [][]byte
	types    []uint32
	prepared bool
	// hasUnclearStrings means that the lexer may not see where its strings end.
	hasUnclearStrings bool
}

func (r request) firstWord() string {
	first, _ := sqlscan.CutToken(r.sql)
	return first
}

// send runs the statement, or one that was made from it, with its values.
func (r request) send(ctx context.Context, conn *pgconn.PgConn, sql string) *pgconn.ResultReader {
	return conn.ExecParams(ctx, sql, r.values, r.types, nil, nil)
}

// literal writes one of the values as SQL.
func (r request) literal(i int) string {
	if r.values[i] == nil {
		return "NULL"
	}
	text := string(r.values[i])
	if strings.Contains(text, `\`) {
		return suite.Literal(text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

// withValues returns the statement as it can be typed into psql.
func (r request) withValues() string {
	var text strings.Builder
	for rest := r.sql; rest != ""; {
		_, length := script.Token(rest)
		token := rest[:length]
		if number, err := strconv.Atoi(token[1:]); token[0] == '$' && err == nil && 1 <= number && number <= len(r.values) {
			token = r.literal(number - 1)
		}
		text.WriteString(token)
		rest = rest[length:]
	}
	return strings.TrimSpace(text.String())
}

// withoutValues returns the statement as the stream may have it.
func (r request) withoutValues() string {
	if r.hasUnclearStrings {
		return ""
	}
	return server.StatementText(r.sql)
}

// exec runs commands of our own.
func exec(ctx context.Context, conn *pgconn.PgConn, sql string) error {
	return conn.Exec(ctx, sql).Close()
}

// refusal returns the error with which the server refused a statement. It returns
// nil after a success, and for an error that ended the session.
func refusal(conn *pgconn.PgConn, err error) *pgconn.PgError {
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && !conn.IsClosed() {
		return refused
	}
	return nil
}

// aside does something whose effects are undone, and whose failure does not spoil
// an open transaction. It returns the error of do, unless a graver one follows.
func aside(ctx context.Context, conn *pgconn.PgConn, settings string, do func() error) error {
	begin := "SAVEPOINT benchpipe_aside;"
	end := "ROLLBACK TO benchpipe_aside; RELEASE benchpipe_aside"
	if conn.TxStatus() == failedBlock {
		return &pgconn.PgError{Code: pgerrcode.InFailedSQLTransaction, Message: "the transaction has failed"}
	}
	if conn.TxStatus() == idle {
		begin = "BEGIN;"
		end = "ROLLBACK"
	}
	err := exec(ctx, conn, begin+settings)
	if err == nil {
		err = do()
	}
	if err != nil && refusal(conn, err) == nil {
		return err
	}
	if endErr := exec(ctx, conn, end); endErr != nil {
		return errors.New("cannot undo a query of the pass: " + endErr.Error())
	}
	return err
}

// queryAside returns the rows of a query of our own, whatever statement_timeout the work has.
func queryAside(ctx context.Context, conn *pgconn.PgConn, sql string) (rows [][]string, err error) {
	err = aside(ctx, conn, "SET LOCAL statement_timeout = 0", func() error {
		result := conn.ExecParams(ctx, sql, nil, nil, nil, nil).Read()
		for _, row := range result.Rows {
			texts := make([]string, len(row))
			for i, value := range row {
				texts[i] = string(value)
			}
			rows = append(rows, texts)
		}
		return result.Err
	})
	return rows, err
}
