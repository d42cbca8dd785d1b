package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// A statement waits lockPatience for a lock, or ownLockPatience if the pass is alone.
	lockPatience    = 5 * time.Second
	ownLockPatience = 100 * time.Millisecond
	// A tie-break may take tieBreakFactor times as long as its statement, and leastTieBreak more.
	tieBreakFactor = 5
	leastTieBreak  = 2 * time.Second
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

// Run runs a command, and returns a row for each of its statements, without
// values unless it Captures. ok is false if the server refused one of them. An
// error means that the pass cannot go on.
func (s *Session) Run(ctx context.Context, command Command) (rows []Row, ok bool, err error) {
	backslashEscapes := s.conn.ParameterStatus("standard_conforming_strings") == "off"
	id := stream.StatementID{Name: command.Name, Command: command.Number}
	for rest := command.SQL; rest != ""; {
		r := request{values: command.Values, types: command.Types, prepared: command.Prepared}
		r.sql, rest = sqlscan.CutStatement(rest, backslashEscapes)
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

// runStatement makes a call, and records it unless the statement has had enough.
func (s *Session) runStatement(ctx context.Context, id stream.StatementID, r request, captures bool) (*call, error) {
	pass := s.pass
	record := pass.record(id)
	record.isControl = r.kind.isControl()
	parsed := parse(r.sql)
	pass.sent++
	c := &call{place: place{s.transaction, s.occurrences[id]}, number: pass.sent, syntax: parsed.traits}
	s.occurrences[id]++
	if captures {
		c.captured = &Row{}
	}
	if s.sandbox != nil {
		if err := s.sandbox.beginTurn(ctx); err != nil {
			return nil, err
		}
		if parsed.writes || parsed.locks {
			if err := s.allowWrites(ctx, id.Name); err != nil {
				return nil, err
			}
		}
	}
	if !pass.hasRoomFor(id) {
		_, err := s.execute(ctx, id, r, c)
		return c, err
	}

	if r.kind == plannable && s.conn.TxStatus() != failedBlock {
		if err := s.explain(ctx, id, r, parsed); err != nil {
			return nil, err
		}
	}
	started := time.Now()
	columnTypes, err := s.execute(ctx, id, r, c)
	if err != nil {
		return nil, err
	}
	if parsed.breakable && c.answer.sqlState == "" && !record.skipsTieBreak {
		if err := s.breakTies(ctx, record, r, parsed, c, columnTypes, time.Since(started)); err != nil {
			return nil, err
		}
	}
	pass.add(record, r, c)
	return c, nil
}

// add records a call.
func (p *Pass) add(record *statement, r request, c *call) {
	// Only a statement that succeeded is sure to have no value outside its literals.
	if record.text == "" && c.answer.sqlState == "" {
		record.text = r.withoutValues()
	}
	c.syntax.sums = c.syntax.sums || record.aggregates
	c.syntax.readsCatalog = c.syntax.readsCatalog || record.readsCatalog || c.syntax.asksIdentity && len(record.tables) == 0
	sql := r.withValues()
	if p.keep(len(sql) + c.answer.evidence.size()) {
		c.sql = sql
	} else {
		c.answer.evidence = nil
	}
	record.calls = append(record.calls, c)
	record.byPlace[c.place] = c
	p.recorded++
}

// allowWrites makes the sandbox writable, unless it is or must not be.
func (s *Session) allowWrites(ctx context.Context, name string) error {
	if !s.sandbox.mayWrite || s.sandbox.writable {
		return nil
	}
	// The server may reset its counts of scans when the transaction ends.
	if err := s.CreditScans(ctx, name); err != nil {
		return err
	}
	if err := s.sandbox.allowWrites(ctx); err != nil {
		return err
	}
	return s.ForgetScans(ctx)
}

// execute gives a call its answer, and returns the types of its columns.
func (s *Session) execute(ctx context.Context, id stream.StatementID, r request, c *call) ([]uint32, error) {
	box := s.sandbox
	c.answer = answer{evidence: &evidence{}}
	var columnTypes []uint32
	var err error
	switch {
	case r.kind == copying:
		// The work has no data to send, and pgconn would wait for it.
		c.answer.fail(&pgconn.PgError{Code: pgerrcode.FeatureNotSupported, Message: "--verify does not run COPY"})
	case box != nil && r.kind >= setsMode:
		err = box.control(ctx, r)
	case sqlscan.Is(r.firstWord(), "deallocate"):
		// It may name a statement that the client prepared and we did not. No rollback undoes it.
		err = aside(ctx, s.conn, "", func() error { return exec(ctx, s.conn, r.sql) })
		if refusal(s.conn, err) != nil {
			err = nil
		}
	default:
		digest := &digester{answer: c.answer, gathers: c.syntax.gathers}
		err = digest.read(r.send(ctx, s.conn, r.sql), s.pass.ignored, c.captured)
		c.answer = digest.answer
		columnTypes = digest.types
		if err == nil && sqlscan.Is(r.firstWord(), "set", "reset", "discard") {
			err = exec(ctx, s.conn, s.settings) // Without its limits, the pass could wait for ever.
		}
	}
	if refused := refusal(s.conn, err); refused != nil {
		c.answer.fail(refused)
	} else if err != nil {
		return nil, err
	}
	switch {
	case box == nil:
	case s.conn.TxStatus() == idle:
		return nil, errors.New("it ended the transaction that was to undo it")
	case box.refusedWrite(&c.answer):
		if err := s.allowWrites(ctx, id.Name); err != nil {
			return nil, err
		}
		return s.execute(ctx, id, r, c)
	case c.answer.sqlState == pgerrcode.InvalidTransactionTermination && !box.inBlock:
		c.answer.sqlState = cannotRollBack
	case box.mayWrite && !box.writable:
		box.earlier = append(box.earlier, r)
	}
	return columnTypes, nil
}

// fail replaces an answer with an error. How many rows came before it is chance.
func (a *answer) fail(refused *pgconn.PgError) {
	*a = answer{sqlState: refused.Code, message: pgconnect.FormatError(refused, ""), evidence: &evidence{}}
}

// read digests a result, and puts its last row into last unless that is nil.
func (d *digester) read(result *pgconn.ResultReader, ignored map[tableColumn]bool, last *Row) error {
	if last != nil {
		*last = Row{}
	}
	for _, field := range result.FieldDescriptions() {
		columnType := field.DataTypeOID
		if ignored[tableColumn{field.TableOID, field.TableAttributeNumber}] {
			columnType = ignoredType
		}
		d.types = append(d.types, columnType)
		if last != nil {
			last.Columns = append(last.Columns, field.Name)
		}
	}
	for result.NextRow() {
		d.add(result.Values())
		if last != nil {
			last.Values = nil
			for _, value := range result.Values() {
				last.Values = append(last.Values, slices.Clone(value))
			}
		}
	}
	tag, err := result.Close()
	d.rows = max(d.rows, tag.RowsAffected())
	if last != nil {
		last.Count = d.rows
	}
	return err
}

// breakTies runs a query again with an order that leaves the server no choice.
func (s *Session) breakTies(ctx context.Context, record *statement, r request, parsed *syntax, c *call, columnTypes []uint32, took time.Duration) error {
	settings := fmt.Sprintf("SET LOCAL statement_timeout = %d;", (leastTieBreak + tieBreakFactor*took).Milliseconds())
	if !parsed.locks {
		settings += "SET LOCAL transaction_read_only = on" // It must not draw from a sequence.
	}
	digest := &digester{gathers: parsed.gathers}
	sql := parsed.withTiesBroken(sortableColumns(columnTypes))
	err := aside(ctx, s.conn, settings, func() error { return digest.read(r.send(ctx, s.conn, sql), s.pass.ignored, nil) })
	switch {
	case err == nil:
		c.tieBroken = new(digest.answer)
	case refusal(s.conn, err) != nil:
		record.skipsTieBreak = true
	default:
		return err
	}
	return nil
}

// sortableColumns returns the numbers of the columns that have an order. Text
// comes last, since two servers may collate it differently.
func sortableColumns(types []uint32) []int {
	var plain, texts []int
	for i, columnType := range types {
		switch columnType {
		case ignoredType, pgtype.JSONOID, pgtype.JSONArrayOID, pgtype.XMLOID, pgtype.PointOID, pgtype.PolygonOID, pgtype.BoxOID:
		case pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID:
			texts = append(texts, i+1)
		default:
			plain = append(plain, i+1)
		}
	}
	return append(plain, texts...)
}
