package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// A statement waits lockPatience for a lock, or ownLockPatience if the pass is alone.
	lockPatience    = 5 * time.Second
	ownLockPatience = 100 * time.Millisecond
)

// A Session is a connection of a pass.
type Session struct {
	pass    *Pass
	conn    *pgconn.PgConn
	sandbox *sandbox // nil if the pass commits

	// settings are the commands that give the session its limits.
	settings      string
	planCacheMode string
	transaction   int
	// scans are the latest counts that the server gave.
	scans map[relationName]string
	// occurrences counts the calls of each statement in the current transaction.
	occurrences map[stream.StatementID]int
}

// A Command is one message of the work's to the server.
type Command struct {
	Name   string // of its script
	Number int    // within that, from 1
	// SQL may hold several statements, unless there are Values.
	SQL    string
	Values [][]byte // nil is NULL
	Types  []uint32 // of the first values; 0 leaves one to the server
	// Prepared means that the measured runs prepare it.
	Prepared bool
	// Captures means that the work needs the last row of each result.
	Captures bool
}

// A Row is the last row of a result.
type Row struct {
	Columns []string
	Values  [][]byte // nil if the result has no rows
	Count   int64    // of the rows that the statement returned or changed
}

// Open makes a session of a connection that has been set up, and that the session
// closes in turn. With readOnly, the server refuses every write.
func (p *Pass) Open(ctx context.Context, conn *pgconn.PgConn, readOnly bool) (*Session, error) {
	s := &Session{pass: p, conn: conn, occurrences: map[stream.StatementID]int{}}
	if err := s.open(ctx, readOnly); err != nil {
		s.Close(ctx)
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return s, nil
}

func (s *Session) open(ctx context.Context, readOnly bool) error {
	side := s.pass.side
	scope := "LOCAL"
	if side.Disposable {
		scope = "SESSION"
	}
	patience := lockPatience
	if s.pass.IsAlone {
		patience = ownLockPatience
	}
	s.settings = fmt.Sprintf("SET %s lock_timeout = %d;", scope, patience.Milliseconds())
	if side.Timeout > 0 {
		s.settings += fmt.Sprintf("SET %s statement_timeout = %d;", scope, max(side.Timeout.Milliseconds(), 1))
	}
	if side.Disposable && readOnly {
		s.settings += "SET default_transaction_read_only = on;"
	}
	var err error
	if side.Disposable {
		err = exec(ctx, s.conn, s.settings)
	} else {
		s.sandbox = &sandbox{conn: s.conn, settings: s.settings, warn: side.Warn, mayWrite: !readOnly}
		err = s.sandbox.open(ctx)
	}
	if err != nil {
		return err
	}
	mode, err := queryAside(ctx, s.conn, "SHOW plan_cache_mode")
	if err == nil && len(mode) == 1 {
		s.planCacheMode = mode[0][0]
	}
	if isFirst := s.pass.indexes.relations == nil; !isFirst {
		return nil
	}
	if side.Disposable && !readOnly {
		if err := s.stopAutovacuum(ctx); err != nil {
			return err
		}
	}
	return s.readRelations(ctx)
}

// stopAutovacuum keeps a copy's statistics as they are. They would otherwise change
// at another moment in each pass, and the plans with them.
func (s *Session) stopAutovacuum(ctx context.Context) error {
	tables, err := queryAside(ctx, s.conn, `select c.oid::pg_catalog.regclass from `+userRelations+`
		where c.relkind = 'r' and pg_catalog.pg_has_role(c.relowner, 'usage')`)
	if err != nil {
		return fmt.Errorf("cannot list the tables: %w", err)
	}
	for _, table := range tables {
		// The lock may be that of a worker, which gives way after deadlock_timeout.
		sql := fmt.Sprintf("SET LOCAL lock_timeout = %d; ALTER TABLE %s SET (autovacuum_enabled = off)", lockPatience.Milliseconds(), table[0])
		if err := exec(ctx, s.conn, sql); err != nil && refusal(s.conn, err) == nil {
			return err
		}
	}
	return nil
}

// Close ends the session, and with it any transaction. It waits until the server
// has let go of the locks, or has been asked to cancel an interrupted statement.
func (s *Session) Close(ctx context.Context) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if !s.conn.IsClosed() && s.conn.TxStatus() != idle {
		_ = exec(ctx, s.conn, "ROLLBACK") // Hanging up does the same, only later.
	}
	_ = s.conn.Close(ctx)
	select {
	case <-s.conn.CleanupDone():
	case <-ctx.Done():
	}
}

// Begin starts a transaction of the work. All passes must begin the same ones, in the same order.
func (s *Session) Begin() {
	s.pass.transactions++
	s.transaction = s.pass.transactions
	clear(s.occurrences)
}

// End ends a transaction of the work. Unless the pass commits, that undoes it.
func (s *Session) End(ctx context.Context) error {
	if s.sandbox != nil {
		return s.sandbox.endTurn(ctx)
	}
	if s.conn.TxStatus() != idle {
		return exec(ctx, s.conn, "ROLLBACK")
	}
	return nil
}

// Reset gives a setting the value with which the session connected.
func (s *Session) Reset(ctx context.Context, setting string) error {
	if s.conn.TxStatus() == failedBlock {
		return nil // The rollback will undo the change.
	}
	return exec(ctx, s.conn, `RESET "`+setting+`"`)
}

// Run runs a command, and returns a row for each of its statements, without
// values unless it Captures. ok is false if the server refused one of them. An
// error means that the pass cannot go on.
func (s *Session) Run(ctx context.Context, command Command) (rows []Row, ok bool, err error) {
	backslashEscapes := s.conn.ParameterStatus("standard_conforming_strings") == "off"
	id := stream.StatementID{Name: command.Name, Command: command.Number}
	for rest := command.SQL; rest != ""; {
		r := request{values: command.Values, types: command.Types, prepared: command.Prepared}
		r.sql, rest = sqlscan.CutStatement(rest, backslashEscapes)
		r.hasUnclearStrings = backslashEscapes && strings.Contains(r.sql, `\`)
		if r.kind = kindOf(r.sql); r.kind == blank {
			continue
		}
		c, err := s.runStatement(ctx, id, r, command.Captures)
		if err != nil {
			return nil, false, cmp.Or(context.Cause(ctx), fmt.Errorf("command %d of %s: %w", id.Command, id.Name, err))
		}
		if c.answer.sqlState != "" {
			return nil, false, nil
		}
		rows = append(rows, s.rowFor(id, c))
		id.Part++
	}
	return rows, true, nil
}

// rowFor returns what the work is to take for a call's result. A query's is that
// of the first pass, so that all sides go on with the same values. A write's own
// is needed, since it may name a row that it has just made.
func (s *Session) rowFor(id stream.StatementID, c *call) Row {
	if s.pass.Follows() && !c.syntax.writes {
		if first := s.pass.base.find(id).byPlace[c.place]; first != nil && first.captured != nil {
			return *first.captured
		}
	}
	if c.captured != nil {
		return *c.captured
	}
	return Row{Count: c.answer.rows}
}
