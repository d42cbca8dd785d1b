package wire

import "encoding/binary"

// begin starts a message and returns where its length goes.
func (c *Conn) begin(kind byte) int {
	c.out = append(c.out, kind, 0, 0, 0, 0)
	return len(c.out) - 4
}

func (c *Conn) end(start int) {
	binary.BigEndian.PutUint32(c.out[start:], uint32(len(c.out)-start))
}

// Query queues a simple query.
func (c *Conn) Query(sql []byte) {
	start := c.begin('Q')
	c.out = append(append(c.out, sql...), 0)
	c.end(start)
}

// Parse queues the preparing of a statement, with no parameter types declared.
func (c *Conn) Parse(statement, sql string) { parse(c, statement, sql) }

// ParseBytes is [Conn.Parse] for SQL that has just been put together.
func (c *Conn) ParseBytes(statement string, sql []byte) { parse(c, statement, sql) }

func parse[T string | []byte](c *Conn, statement string, sql T) {
	start := c.begin('P')
	c.out = append(append(c.out, statement...), 0)
	c.out = append(append(c.out, sql...), 0, 0, 0)
	c.end(start)
}

// CloseStatement queues the dropping of a prepared statement, which need not exist.
func (c *Conn) CloseStatement(statement string) {
	start := c.begin('C')
	c.out = append(append(append(c.out, 'S'), statement...), 0)
	c.end(start)
}

// Execute queues Bind, Describe and Execute for a prepared statement, with
// parameters and results in text. param returns each value, or false for NULL.
func (c *Conn) Execute(statement string, params int, param func(int) ([]byte, bool)) {
	const (
		null            = 0xFFFFFFFF
		textResults     = "\x00\x01\x00\x00"
		describePortal  = "D\x00\x00\x00\x06P\x00"
		executeToTheEnd = "E\x00\x00\x00\x09\x00\x00\x00\x00\x00"
	)
	start := c.begin('B')
	c.out = append(append(append(c.out, 0), statement...), 0, 0, 0)
	c.out = binary.BigEndian.AppendUint16(c.out, uint16(params))
	for i := range params {
		if value, set := param(i); set {
			c.out = append(binary.BigEndian.AppendUint32(c.out, uint32(len(value))), value...)
		} else {
			c.out = binary.BigEndian.AppendUint32(c.out, null)
		}
	}
	c.out = append(c.out, textResults...)
	c.end(start)
	c.out = append(c.out, describePortal+executeToTheEnd...)
}

// Sync queues a Sync.
func (c *Conn) Sync() { c.out = append(c.out, 'S', 0, 0, 0, 4) }

// Queued returns the number of bytes that wait for Flush.
func (c *Conn) Queued() int { return len(c.out) }

// Flush sends what is queued. It does not block.
func (c *Conn) Flush() error {
	_, err := c.stream.Write(c.out)
	c.out = c.out[:0]
	return err
}
