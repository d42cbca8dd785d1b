package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A trickle delivers its bytes in pieces of random size, between missed deadlines.
type trickle struct {
	net.Conn
	rest   []byte
	random *rand.Rand
}

func (c *trickle) Read(p []byte) (int, error) {
	if len(c.rest) == 0 {
		return 0, io.EOF
	}
	if c.random.IntN(4) == 0 {
		return 0, os.ErrDeadlineExceeded
	}
	n := copy(p, c.rest[:min(len(c.rest), 1+c.random.IntN(1<<c.random.IntN(18)))])
	c.rest = c.rest[n:]
	return n, nil
}

func TestRepliesReadAlikeHoweverTheyAreCut(t *testing.T) {
	large := bytes.Repeat([]byte("x"), 300000)
	var reply []byte
	for _, message := range []pgproto3.BackendMessage{
		&pgproto3.BindComplete{},
		&pgproto3.RowDescription{Fields: []pgproto3.FieldDescription{{Name: []byte("a")}, {Name: []byte("b")}}},
		&pgproto3.DataRow{Values: [][]byte{nil, large}},
		&pgproto3.NoticeResponse{Message: "note"},
		&pgproto3.CommandComplete{CommandTag: []byte("SELECT 1")},
		&pgproto3.ErrorResponse{Code: "40001"},
		&pgproto3.ReadyForQuery{TxStatus: 'E'},
	} {
		reply, _ = message.Encode(reply)
	}
	for seed := range uint64(200) {
		var got []string
		c := &Conn{in: make([]byte, initialBuffer), status: 'I', stream: &trickle{rest: reply, random: rand.New(rand.NewPCG(seed, 0))},
			onNotice: func(_ *pgconn.PgConn, notice *pgconn.Notice) { got = append(got, notice.Message) }}
		wantRows, want := seed%2 == 0, "note C 40001 Z"
		var description []byte
		for !slices.Contains(got, "Z") {
			switch kind, body, err := c.Receive(wantRows); {
			case errors.Is(err, os.ErrDeadlineExceeded):
			case err != nil:
				t.Fatalf("seed %d: %v", seed, err)
			case kind == RowDescription:
				description = slices.Clone(body)
			case kind == DataRow:
				for name, text := range Columns(description, body) {
					got = append(got, fmt.Sprintf("%s=%d", name, bytes.Count(text, []byte("x"))))
				}
			case kind == ErrorResponse:
				got = append(got, c.DecodeError(body).Code)
			default:
				got = append(got, string(kind))
			}
		}
		if wantRows {
			want = "a=0 b=300000 " + want
		} else if len(c.in) > bulkBuffer {
			t.Errorf("seed %d: an unwanted row grew the buffer to %d bytes", seed, len(c.in))
		}
		if strings.Join(got, " ") != want || !c.InTransaction() {
			t.Errorf("seed %d: got %q, want %s", seed, got, want)
		}
	}
}

func TestAnotherProtocolIsRefused(t *testing.T) {
	c := &Conn{in: make([]byte, initialBuffer), unread: []byte("HTTP/1.1 400 Bad Request")}
	if _, _, err := c.Receive(false); err == nil || !strings.Contains(err.Error(), "lost synchronization") {
		t.Errorf("got %v", err)
	}
}
