package wire

import (
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
)

// A read-only connection sends a guard before each statement that could write.
// The guard makes the current transaction read-only, and leaves nothing in the
// session, so it holds behind a pooler and does not reach the pool's other clients.
//
// The guard shares a simple query, or a Sync, with its statement. So both run in
// one transaction, they take one round trip, and the server skips the statement
// if the guard fails.
const (
	// Unlike SET TRANSACTION, this gives no warning outside a transaction block.
	// Each new transaction resets the setting.
	guardSQL = "SET transaction_read_only = on;"

	// In the extended protocol a procedure may commit, and go on in a new
	// transaction that has no guard. Only a transaction block forbids that.
	openBlockSQL  = "BEGIN READ ONLY"
	closeBlockSQL = "COMMIT"
)

// A statementClass is what a statement means for the guard.
type statementClass uint8

const (
	empty       statementClass = iota // only space and comments
	ordinary                          // may write
	procedure                         // may write, and may end its transaction
	opensBlock                        // writes nothing, and a block is open afterwards
	closesBlock                       // writes nothing, and none is open afterwards
	control                           // writes nothing, but may undo a guard, as SET TRANSACTION does
)

func classify(statement string) statementClass {
	first, rest := sqlscan.CutToken(statement)
	switch {
	case first == "":
		return empty
	case sqlscan.Is(first, "call", "do"):
		return procedure
	case sqlscan.Is(first, "begin", "start"):
		return opensBlock
	case sqlscan.Is(first, "set", "reset", "show", "savepoint", "release", "discard"):
		return control
	case !sqlscan.Is(first, "commit", "end", "rollback", "abort"):
		return ordinary
	case sqlscan.Has(rest, "to"), sqlscan.Has(rest, "chain") && !sqlscan.Has(rest, "no"):
		return control
	case sqlscan.Has(rest, "prepared"):
		return ordinary // It would finish the writes of another session.
	default:
		return closesBlock
	}
}

func (class statementClass) mayWrite() bool { return class == ordinary || class == procedure }

// An answer is one that the server still owes.
type answer uint8

const (
	callersResult answer = iota
	guardsResult
	readyForQuery
)

// A guard is the state of a read-only connection.
type guard struct {
	awaited []answer // in the server's order
	next    int      // the first of awaited that has not come

	// holds says that the latest statement ran under a guard. If its block is
	// still open, the next statement needs none.
	holds bool
	// inBlock says whether a block will be open when all that is queued has
	// run, if none of it fails.
	inBlock bool
	// positions are where the guards stand in the latest simple query, in characters.
	positions []int
}

// SetReadOnly makes the server refuse every write of the statements that are
// queued from now on. Callers see neither the guards' results nor their text.
// A CALL or DO that fails may leave a failed transaction block to roll back.
func (c *Conn) SetReadOnly() { c.guard = &guard{} }

// ReadOnlyQuery returns a simple query with guards, for a connection that is
// not a [Conn]. Each guard adds a result without rows before its statement's.
func ReadOnlyQuery(sql string) string {
	conn := &Conn{guard: &guard{}, status: idle}
	conn.appendGuarded(sql)
	return string(conn.out)
}

// appendGuarded appends the text of a simple query to the output.
func (c *Conn) appendGuarded(sql string) {
	g := c.guard
	g.positions = g.positions[:0]
	characters := 0
	for sql != "" {
		var statement string
		statement, sql = sqlscan.CutStatement(sql, c.backslashEscapes)
		class := classify(statement)
		if g.follow(class, c.status) {
			c.out = append(c.out, guardSQL...)
			g.awaited = append(g.awaited, guardsResult)
			g.positions = append(g.positions, characters)
			characters += len(guardSQL)
		}
		c.out = append(c.out, statement...)
		characters += utf8.RuneCountInString(statement)
		if class != empty {
			g.awaited = append(g.awaited, callersResult)
		}
	}
	g.awaited = append(g.awaited, readyForQuery)
}

// executeGuarded is [Conn.Execute] on a read-only connection.
func (c *Conn) executeGuarded(statement Statement, params int, param func(int) ([]byte, bool)) {
	g := c.guard
	class := classify(statement.SQL)
	needsGuard := g.follow(class, c.status)
	needsBlock := needsGuard && class == procedure
	if needsBlock {
		// Even inside a block, since a pipeline's BEGIN may have been skipped.
		c.executeGuard(openBlockSQL)
	} else if needsGuard {
		c.executeGuard(guardSQL)
	}
	c.execute(statement, params, param)
	g.awaited = append(g.awaited, callersResult)
	if needsBlock && !g.inBlock {
		c.executeGuard(closeBlockSQL)
	}
}

func (c *Conn) executeGuard(sql string) {
	c.execute(Statement{SQL: sql}, 0, nil)
	c.guard.awaited = append(c.guard.awaited, guardsResult)
}

// follow notes that a statement is being queued, and reports whether it needs a
// guard. The status is that of the latest ReadyForQuery.
func (g *guard) follow(class statementClass, status byte) (needsGuard bool) {
	if class == empty {
		return false
	}
	statusIsCurrent := len(g.awaited) == 0
	if statusIsCurrent {
		g.inBlock = status != idle
	}
	isGuarded := g.holds && statusIsCurrent && status == inBlock
	g.holds = class.mayWrite()
	if class == opensBlock || class == closesBlock {
		g.inBlock = class == opensBlock
	}
	return class.mayWrite() && !isGuarded
}

// isNext reports whether the next result is a guard's.
func (g *guard) isNext() bool { return g.next < len(g.awaited) && g.awaited[g.next] == guardsResult }

// takeResult notes the end of a result, and reports whether it was a guard's.
func (g *guard) takeResult() (wasGuard bool) {
	wasGuard = g.isNext()
	if g.next < len(g.awaited) && g.awaited[g.next] != readyForQuery {
		g.next++
	}
	return wasGuard
}

// takeReady notes a ReadyForQuery. The results that an error skipped never come.
func (g *guard) takeReady() {
	for g.next < len(g.awaited) {
		g.next++
		if g.awaited[g.next-1] == readyForQuery {
			break
		}
	}
	if g.next == len(g.awaited) {
		g.awaited = g.awaited[:0]
		g.next = 0
		g.positions = g.positions[:0]
	}
}

// originalPosition turns an error's position in a guarded query into that in
// the caller's text. Positions count from 1, and 0 is none.
func (g *guard) originalPosition(position int32) int32 {
	original := position
	for _, start := range g.positions {
		if int(position) > start+len(guardSQL) {
			original -= int32(len(guardSQL))
		}
	}
	return original
}
