package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// The kinds of message that Receive returns.
const (
	RowDescription  = 'T'
	DataRow         = 'D'
	CommandComplete = 'C'
	EmptyQuery      = 'I'
	ErrorResponse   = 'E'
	CopyIn          = 'G'
	CopyOut         = 'H'
	CopyBoth        = 'W'
	ReadyForQuery   = 'Z'
)

const (
	headerSize    = 5
	initialBuffer = 4 << 10
	bulkBuffer    = 64 << 10 // for connections that fill the initial one
	maxMessage    = 1 << 30  // the server's own limit
)

// Receive returns the next message that bears on a result. The body is valid
// until the next call. Unless rows are wanted, they and their descriptions are
// dropped as they arrive, whatever their size. After a missed deadline,
// Receive can be called again.
func (c *Conn) Receive(wantRows bool) (kind byte, body []byte, err error) {
	for {
		if c.skip > 0 {
			skipped := min(c.skip, len(c.unread))
			c.unread, c.skip = c.unread[skipped:], c.skip-skipped
		}
		size := headerSize
		if len(c.unread) >= headerSize {
			kind, size = c.unread[0], 1+int(binary.BigEndian.Uint32(c.unread[1:]))
			if size < headerSize || size > maxMessage {
				return 0, nil, fmt.Errorf("lost synchronization with server: got message type %q, length %d", kind, size-1)
			}
			if !wantRows && (kind == DataRow || kind == RowDescription) {
				c.skip = size
				continue
			}
		}
		if len(c.unread) < size {
			if err := c.fill(size); err != nil {
				return 0, nil, err
			}
			continue
		}
		body, c.unread = c.unread[headerSize:size], c.unread[size:]
		switch kind {
		case ReadyForQuery:
			if len(body) != 1 {
				return 0, nil, errMalformed
			}
			c.status = body[0]
			return kind, body, nil
		case RowDescription, DataRow, CommandComplete, EmptyQuery, ErrorResponse, CopyIn, CopyOut, CopyBoth:
			return kind, body, nil
		case 'N':
			c.onNotice(nil, (*pgconn.Notice)(DecodeError(body)))
		}
	}
}

var errMalformed = errors.New("the server sent a malformed message")

// fill reads more, into a buffer that has room for a message of the given size.
func (c *Conn) fill(size int) error {
	if size > len(c.in) {
		c.in = make([]byte, size)
	}
	kept := len(c.unread)
	if cap(c.unread) != len(c.in) { // not yet at the front
		copy(c.in, c.unread)
	}
	n, err := c.stream.Read(c.in[kept:])
	c.unread = c.in[:kept+n]
	if len(c.unread) == len(c.in) && len(c.in) < bulkBuffer {
		c.in = make([]byte, bulkBuffer)
	}
	if n > 0 {
		return nil // a lasting error comes again
	}
	return err
}

// InTransaction reports whether a transaction block is open, failed or not.
func (c *Conn) InTransaction() bool { return c.status != 'I' }

// DecodeError reads the body of an ErrorResponse or a notice.
func DecodeError(body []byte) *pgconn.PgError {
	var message pgproto3.ErrorResponse
	if err := message.Decode(body); err != nil {
		return &pgconn.PgError{Severity: "FATAL", Message: errMalformed.Error()}
	}
	return pgconn.ErrorResponseToPgError(&message)
}

// Columns yields the name and the text of each column, given the bodies of a
// RowDescription and a DataRow. NULL is nil.
func Columns(description, row []byte) iter.Seq2[[]byte, []byte] {
	const countSize, lengthSize, attributesSize = 2, 4, 18
	return func(yield func(name, text []byte) bool) {
		names, values := after(description, countSize), after(row, countSize)
		for len(values) >= lengthSize {
			name, attributes, _ := bytes.Cut(names, []byte{0})
			var text []byte
			if length := int(int32(binary.BigEndian.Uint32(values))); length >= 0 {
				text = values[lengthSize:min(lengthSize+length, len(values))]
			}
			if !yield(name, text) {
				return
			}
			names, values = after(attributes, attributesSize), values[lengthSize+len(text):]
		}
	}
}

// RowCount returns the number that ends the body of a CommandComplete, or 0.
func RowCount(tag []byte) (count int64) {
	for _, c := range bytes.TrimSuffix(tag, []byte{0}) {
		if count = 10*count + int64(c-'0'); c < '0' || c > '9' {
			count = 0
		}
	}
	return count
}

func after(b []byte, n int) []byte { return b[min(n, len(b)):] }
