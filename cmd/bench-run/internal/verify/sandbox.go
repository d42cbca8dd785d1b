package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A sandbox undoes all that a session does. It is one transaction that is never
// committed, so even a process that is killed leaves nothing behind.
//
// Each transaction of the work is a savepoint that is rolled back, and the work's
// own BEGIN, COMMIT and ROLLBACK act on a second savepoint within that. No other
// statement can end the transaction: the extended protocol takes only one at a
// time, and the server refuses a procedure's COMMIT inside a block.
//
// Sequences ignore a rollback, unless the transaction has altered them, which
// gives them new storage. That locks them against other sessions, so the sandbox
// is read-only until a statement needs to write.
type sandbox struct {
	conn     *pgconn.PgConn
	settings string // SET LOCAL commands
	warn     func(warning.Warning)

	mayWrite bool // the work does not forbid it
	writable bool
	inTurn   bool // the savepoint of a transaction of the work is set
	inBlock  bool // the work has sent BEGIN
	// earlier are the statements of the current turn, until the sandbox is writable.
	earlier []request
}

// cannotRollBack stands for the SQLSTATE of a statement that a sandbox cannot run.
const cannotRollBack = pgerrcode.ActiveSQLTransaction

// mostSequences can be locked at once without straining the server's table of locks.
const mostSequences = 2000

func (b *sandbox) open(ctx context.Context) error {
	return exec(ctx, b.conn, "BEGIN READ ONLY;"+b.settings)
}

// endTurn undoes the current transaction of the work.
func (b *sandbox) endTurn(ctx context.Context) error {
	if !b.inTurn {
		return nil
	}
	b.inTurn = false
	b.inBlock = false
	b.earlier = nil
	return exec(ctx, b.conn, "ROLLBACK TO benchpipe_turn; RELEASE benchpipe_turn")
}

func (b *sandbox) beginTurn(ctx context.Context) error {
	if b.inTurn {
		return nil
	}
	b.inTurn = true
	return exec(ctx, b.conn, "SAVEPOINT benchpipe_turn")
}

// control does what a statement that opens or ends a transaction block stands
// for. It returns the server's error if a COMMIT would have failed.
func (b *sandbox) control(ctx context.Context, r request) error {
	wasInBlock := b.inBlock
	var sql string
	switch {
	case r.kind == setsMode:
		return nil // A savepoint cannot have its own isolation, which one session does not need.
	case r.kind == opensBlock && !wasInBlock:
		b.inBlock = true
		return exec(ctx, b.conn, "SAVEPOINT benchpipe_block")
	case r.kind == opensBlock || !wasInBlock:
		return nil
	case r.kind == rollsBack || b.conn.TxStatus() == failedBlock:
		sql = "ROLLBACK TO benchpipe_block; RELEASE benchpipe_block"
	default:
		// Deferred constraints are checked now, and then become deferred again.
		sql = "SAVEPOINT benchpipe_commit; SET CONSTRAINTS ALL IMMEDIATE; ROLLBACK TO benchpipe_commit; RELEASE benchpipe_block"
	}
	b.inBlock = sqlscan.Has(r.sql, "chain") && !sqlscan.Has(r.sql, "no")
	if b.inBlock {
		sql += "; SAVEPOINT benchpipe_block"
	}
	return exec(ctx, b.conn, sql)
}

// refusedWrite reports whether a statement failed only because the sandbox is still read-only.
func (b *sandbox) refusedWrite(a *answer) bool {
	return a.sqlState == pgerrcode.ReadOnlySQLTransaction && b.mayWrite && !b.writable
}

// allowWrites starts over as a transaction that may write, and repeats what the
// current turn has done so far.
func (b *sandbox) allowWrites(ctx context.Context) error {
	earlier := b.earlier
	b.earlier = nil
	b.writable = true
	b.inTurn = false
	b.inBlock = false
	if err := exec(ctx, b.conn, "ROLLBACK; BEGIN;"+b.settings); err != nil {
		return err
	}
	if err := b.shieldSequences(ctx); err != nil {
		return err
	}
	if err := b.beginTurn(ctx); err != nil {
		return err
	}
	for _, r := range earlier {
		var err error
		if r.kind >= setsMode {
			err = b.control(ctx, r)
		} else if !sqlscan.Is(r.firstWord(), "prepare", "deallocate") && !sqlscan.Has(r.sql, "pg_advisory_lock") {
			// Those three have outlasted the rollback.
			_, err = r.send(ctx, b.conn, r.sql).Close()
		}
		if _, refused := errors.AsType[*pgconn.PgError](err); err != nil && !refused {
			return err
		}
	}
	return nil
}

// sequencesSQL lists the sequences, each with a command that alters it to what it is.
const sequencesSQL = `select c.oid::pg_catalog.regclass, pg_catalog.pg_has_role(c.relowner, 'usage'),
		pg_catalog.format('ALTER SEQUENCE %s INCREMENT BY %s', c.oid::pg_catalog.regclass, s.seqincrement)
	from pg_catalog.pg_sequence s join pg_catalog.pg_class c on c.oid = s.seqrelid
	where c.relpersistence <> 't' and pg_catalog.current_setting('transaction_read_only') = 'off' order by c.oid`

// shieldSequences makes the sequences part of the transaction, and warns of those that it cannot.
func (b *sandbox) shieldSequences(ctx context.Context) error {
	sequences, err := queryAside(ctx, b.conn, sequencesSQL)
	if err != nil {
		return fmt.Errorf("cannot list the sequences: %w", err)
	}
	if len(sequences) > mostSequences {
		return fmt.Errorf("the database has %d sequences, and a rollback can protect at most %d; use --copy", len(sequences), mostSequences)
	}
	var commands, exposed []string
	for _, sequence := range sequences {
		if isOurs := sequence[1] == "t"; isOurs {
			commands = append(commands, sequence[2])
		} else {
			exposed = append(exposed, sequence[0])
		}
	}
	if len(exposed) > 0 {
		b.warn(warning.New(warning.SequencesExposed, "",
			"--verify cannot roll back the %d sequences that this role does not own, such as %s; any numbers that the scripts draw from them stay drawn",
			len(exposed), exposed[0]))
	}
	if err := exec(ctx, b.conn, strings.Join(commands, ";")); err != nil {
		return fmt.Errorf("cannot protect the sequences from the scripts' writes: %w", err)
	}
	return nil
}
