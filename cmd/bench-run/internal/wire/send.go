package wire

import (
	"encoding/binary"
	"unsafe"
)

// Query queues a simple query.
func (c *Conn) Query(sql []byte) {
	start := c.beginMessage('Q')
	if c.guard == nil {
		c.out = append(c.out, sql...)
	} else {
		c.appendGuarded(Borrow(sql))
	}
	c.out = append(c.out, 0)
	c.endMessage(start)
}

// Borrow returns a buffer as a string without copying it. The string is valid
// until the buffer changes. A Conn keeps none of the SQL that it is given.
func Borrow(sql []byte) string { return unsafe.String(unsafe.SliceData(sql), len(sql)) }

// A Statement is SQL for the extended protocol.
type Statement struct {
	Name     string // empty for the unnamed statement
	SQL      string
	Prepared bool // the server knows it by its name already
	// Types are the OIDs of the first parameters. The server infers the others, and those that are 0.
	Types []uint32
}

// Prepare queues the preparing of a statement, with the types of as many parameters as are given.
func (c *Conn) Prepare(name, sql string, types ...uint32) {
	start := c.beginMessage('P')
	c.appendString(name)
	c.appendString(sql)
	c.out = binary.BigEndian.AppendUint16(c.out, uint16(len(types)))
	for _, oid := range types {
		c.out = binary.BigEndian.AppendUint32(c.out, oid)
	}
	c.endMessage(start)
}

// CloseStatement queues the dropping of a prepared statement, which need not exist.
func (c *Conn) CloseStatement(name string) {
	start := c.beginMessage('C')
	c.out = append(c.out, 'S') // a statement, and not a portal
	c.appendString(name)
	c.endMessage(start)
}

// Execute queues a statement, with its preparing if it needs that. Parameters
// and results are in text. param returns each value, or false for NULL.
func (c *Conn) Execute(statement Statement, params int, param func(int) ([]byte, bool)) {
	if c.guard == nil {
		c.execute(statement, params, param)
	} else {
		c.executeGuarded(statement, params, param)
	}
}

// execute queues Parse if need be, and then Bind, Describe and Execute.
func (c *Conn) execute(statement Statement, params int, param func(int) ([]byte, bool)) {
	const (
		nullLength      = 0xFFFFFFFF
		textParams      = "\x00\x00"
		textResults     = "\x00\x01\x00\x00"
		describePortal  = "D\x00\x00\x00\x06P\x00"
		executeToTheEnd = "E\x00\x00\x00\x09\x00\x00\x00\x00\x00"
	)
	if !statement.Prepared {
		c.Prepare(statement.Name, statement.SQL, statement.Types...)
	}
	start := c.beginMessage('B')
	c.appendString("") // the unnamed portal
	c.appendString(statement.Name)
	c.out = append(c.out, textParams...)
	c.out = binary.BigEndian.AppendUint16(c.out, uint16(params))
	for i := range params {
		if value, present := param(i); present {
			c.out = binary.BigEndian.AppendUint32(c.out, uint32(len(value)))
			c.out = append(c.out, value...)
		} else {
			c.out = binary.BigEndian.AppendUint32(c.out, nullLength)
		}
	}
	c.out = append(c.out, textResults...)
	c.endMessage(start)
	c.out = append(c.out, describePortal+executeToTheEnd...)
}

// Sync queues a Sync, which ends an implicit transaction and asks for a ReadyForQuery.
func (c *Conn) Sync() {
	c.out = append(c.out, 'S', 0, 0, 0, 4)
	if c.guard != nil {
		c.guard.awaited = append(c.guard.awaited, readyForQuery)
	}
}

// Queued returns the number of bytes that wait for Flush.
func (c *Conn) Queued() int { return len(c.out) }

// Flush sends what is queued. It does not block.
func (c *Conn) Flush() error {
	_, err := c.stream.Write(c.out)
	c.out = c.out[:0]
	return err
}

// beginMessage starts a message and returns where its length goes.
func (c *Conn) beginMessage(kind byte) int {
	c.out = append(c.out, kind, 0, 0, 0, 0)
	return len(c.out) - 4
}

// endMessage fills in the length of the message that was begun at start.
func (c *Conn) endMessage(start int) {
	binary.BigEndian.PutUint32(c.out[start:], uint32(len(c.out)-start))
}

// appendString appends a string as the protocol has them, with a zero at its end.
func (c *Conn) appendString(text string) {
	c.out = append(c.out, text...)
	c.out = append(c.out, 0)
}
