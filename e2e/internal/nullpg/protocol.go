// Package nullpg is a PostgreSQL server that does no work: it lets anyone in and
// answers every statement at once with one row. What a benchmark measures
// against it is the client.
package nullpg

import (
	"encoding/binary"
	"strings"
)

func message(kind byte, fields ...string) string {
	body := strings.Join(fields, "")
	return string(binary.BigEndian.AppendUint32([]byte{kind}, uint32(4+len(body)))) + body
}

func parameter(name, value string) string { return message('S', name, "\x00", value, "\x00") }

// The replies, encoded once. The row is one int4 column holding 0.
var (
	ready          = message('Z', "I")
	rowDescription = message('T', "\x00\x01", "n\x00", "\x00\x00\x00\x00", "\x00\x00", "\x00\x00\x00\x17", "\x00\x04", "\xff\xff\xff\xff", "\x00\x00")
	oneRow         = message('D', "\x00\x01", "\x00\x00\x00\x01", "0") + message('C', "SELECT 1\x00")
	welcome        = message('R', "\x00\x00\x00\x00") + parameter("server_version", "18.0") +
		parameter("server_encoding", "UTF8") + parameter("client_encoding", "UTF8") +
		parameter("standard_conforming_strings", "on") + parameter("integer_datetimes", "on") +
		message('K', "\x00\x00\x00\x01", "\x00\x00\x00\x01") + ready
	noParameters = message('t', "\x00\x00")

	replies = [256]string{
		'Q': rowDescription + oneRow + ready, // simple query
		'P': message('1'),                    // parse
		'B': message('2'),                    // bind
		'D': rowDescription,                  // describe
		'E': oneRow,                          // execute
		'C': message('3'),                    // close
		'S': ready,                           // sync
	}
)

// The codes that take the place of a protocol version in a first message.
const (
	cancelRequest = 80877102
	tlsRequest    = 80877103
	gssRequest    = 80877104
)

// A session is the protocol state of one connection.
type session struct {
	started bool
	over    bool
	partial []byte // the beginning of a message whose end has not come
}

// respond appends the replies to all messages that input completes.
func (s *session) respond(input, output []byte) []byte {
	if len(s.partial) > 0 {
		input = append(s.partial, input...)
	}
	for !s.over {
		size := s.nextSize(input)
		if size == 0 {
			break
		}
		output = s.answer(input[:size], output)
		input = input[size:]
	}
	s.partial = append(s.partial[:0], input...)
	return output
}

// nextSize returns the size of the first message, or 0 if it is not all there.
func (s *session) nextSize(input []byte) int {
	typeBytes, shortest := 1, 5
	if !s.started {
		typeBytes, shortest = 0, 8
	}
	if len(input) < shortest {
		return 0
	}
	size := typeBytes + int(binary.BigEndian.Uint32(input[typeBytes:]))
	if s.over = size < shortest; s.over || size > len(input) {
		return 0
	}
	return size
}

func (s *session) answer(request, output []byte) []byte {
	if s.started {
		s.over = request[0] == 'X'
		if request[0] == 'D' && len(request) > 5 && request[5] == 'S' {
			output = append(output, noParameters...)
		}
		return append(output, replies[request[0]]...)
	}
	switch binary.BigEndian.Uint32(request[4:]) {
	case tlsRequest, gssRequest:
		return append(output, 'N')
	case cancelRequest:
		s.over = true
		return output
	}
	s.started = true
	return append(output, welcome...)
}
