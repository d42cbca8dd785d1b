package verify

import (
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

// A tie-break may take tieBreakFactor times as long as its statement, and leastTieBreak more.
const (
	tieBreakFactor = 5
	leastTieBreak  = 2 * time.Second
)

// runStatement makes a call, and records it unless the statement has had enough.
func (s *Session) runStatement(ctx context.Context, id stream.StatementID, r request, captures bool) (*call, error) {
	pass := s.pass
	record := pass.record(id)
	record.isControl = r.kind.isControl()
	parsed := parse(r.sql)
	pass.sent++
	c := &call{place: place{s.transaction, s.occurrences[id]}, number: pass.sent, syntax: parsed.traits}
	s.occurrences[id]++
	if first := pass.standIn(id, c); first != nil {
		return first, nil
	}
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
	record.spent += time.Since(started)
	record.anyTimedOut = record.anyTimedOut || c.answer.sqlState == pgerrcode.QueryCanceled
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
	if record.limits && c.syntax.choice == "" { // It is in a view, or in a statement that was prepared by SQL.
		c.syntax.choice = stream.CauseLimit
		c.syntax.innerChoice = true
	}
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
		if record := s.pass.find(id); len(digest.names) > len(record.columns) {
			record.columns = digest.names
		}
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
		d.names = append(d.names, field.Name)
	}
	if last != nil {
		last.Columns = slices.Clone(d.names)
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
