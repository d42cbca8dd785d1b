package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"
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

// The kinds of message that Receive deals with itself.
const (
	noticeResponse  = 'N'
	parameterStatus = 'S'
)

// The statuses in a ReadyForQuery, apart from that of a failed block.
const (
	idle    = 'I'
	inBlock = 'T'
)

// conformingStrings is the setting that decides what a backslash means in a string.
const conformingStrings = "standard_conforming_strings"

const (
	headerSize = 5       // a message's kind and length
	maxMessage = 1 << 30 // the server's own limit
)

// A connection that fills its buffer gets one of the next size. The first is small
// because buffers of a page each would all start in the same few sets of the
// processor's cache, and many clients would evict each other's answers.
const (
	initialBuffer = 512
	mediumBuffer  = 4 << 10
	bulkBuffer    = 64 << 10
)

// Receive returns the next message that bears on a result. The body is valid
// until the next call. Unless rows are wanted, they and their descriptions are
// dropped as they arrive, whatever their size. After a missed deadline,
// Receive can be called again.
func (c *Conn) Receive(wantRows bool) (kind byte, body []byte, err error) {
	for {
		kind, body, err = c.nextMessage(wantRows)
		if err != nil {
			return 0, nil, err
		}
		switch kind {
		case ReadyForQuery:
			if len(body) != 1 {
				return 0, nil, errMalformed
			}
			c.status = body[0]
			if c.guard != nil {
				c.guard.takeReady()
			}
			return kind, body, nil
		case CommandComplete, EmptyQuery:
			if c.guard == nil || !c.guard.takeResult() {
				return kind, body, nil
			}
		case RowDescription, DataRow, ErrorResponse, CopyIn, CopyOut, CopyBoth:
			return kind, body, nil
		case noticeResponse:
			c.passNotice(body)
		case parameterStatus:
			if value, found := bytes.CutPrefix(body, []byte(conformingStrings+"\x00")); found {
				c.backslashEscapes = string(value) == "off\x00"
			}
		}
	}
}

// nextMessage returns the next whole message of any kind, but for unwanted rows.
func (c *Conn) nextMessage(wantRows bool) (kind byte, body []byte, err error) {
	for {
		if c.skip > 0 {
			skipped := min(c.skip, len(c.unread))
			c.unread = c.unread[skipped:]
			c.skip -= skipped
		}
		size := headerSize
		if len(c.unread) >= headerSize {
			kind = c.unread[0]
			size = 1 + int(binary.BigEndian.Uint32(c.unread[1:]))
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
		body = c.unread[headerSize:size]
		c.unread = c.unread[size:]
		return kind, body, nil
	}
}

// passNotice hands a notice on, unless it is the warning that a guard's BEGIN
// found a block open.
func (c *Conn) passNotice(body []byte) {
	notice := c.DecodeError(body)
	if c.guard != nil && c.guard.isNext() && notice.Code == pgerrcode.ActiveSQLTransaction {
		return
	}
	c.onNotice(nil, (*pgconn.Notice)(notice))
}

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
	if isFull := len(c.unread) == len(c.in); isFull && len(c.in) < mediumBuffer {
		c.in = make([]byte, mediumBuffer)
	} else if isFull && len(c.in) < bulkBuffer {
		c.in = make([]byte, bulkBuffer)
	}
	if n > 0 {
		return nil // a lasting error comes again
	}
	return err
}

// InTransaction reports whether a transaction block is open, failed or not.
func (c *Conn) InTransaction() bool { return c.status != idle }

// Columns yields the name and the text of each column, given the bodies of a
// RowDescription and a DataRow. NULL is nil.
func Columns(description, row []byte) iter.Seq2[[]byte, []byte] {
	const countSize, lengthSize, attributesSize = 2, 4, 18
	return func(yield func(name, text []byte) bool) {
		names := after(description, countSize)
		values := after(row, countSize)
		for len(values) >= lengthSize {
			name, attributes, _ := bytes.Cut(names, []byte{0})
			var text []byte
			if length := int(int32(binary.BigEndian.Uint32(values))); length >= 0 {
				text = values[lengthSize:min(lengthSize+length, len(values))]
			}
			if !yield(name, text) {
				return
			}
			names = after(attributes, attributesSize)
			values = values[lengthSize+len(text):]
		}
	}
}

// RowCount returns the number that ends the body of a CommandComplete, or 0.
// It runs for every statement, and so looks at nothing but that number.
func RowCount(tag []byte) (count int64) {
	last := len(tag) - 1
	if last >= 0 && tag[last] == 0 {
		last--
	}
	place := int64(1)
	for i := last; i >= 0 && '0' <= tag[i] && tag[i] <= '9'; i-- {
		count += place * int64(tag[i]-'0')
		place *= 10
	}
	return count
}

// after returns what follows the first n bytes, even of a message that is too short.
func after(b []byte, n int) []byte { return b[min(n, len(b)):] }
