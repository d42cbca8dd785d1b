// Package wiretest plays a PostgreSQL server on loopback, for tests.
package wiretest

import (
	"fmt"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// A Reply is the answer to one statement: a row, an error or a lost connection.
type Reply struct {
	Row    []string // every column is called n; nil for no row
	Code   string   // an SQLSTATE
	HangUp bool
}

// Listen serves until the test ends, and returns a connection string. Each
// connection calls answer from its own goroutine.
func Listen(t *testing.T, answer func(sql string) Reply) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn, answer)
		}
	}()
	return fmt.Sprint("host=127.0.0.1 sslmode=disable port=", listener.Addr().(*net.TCPAddr).Port)
}

func serve(conn net.Conn, answer func(string) Reply) {
	defer conn.Close()
	backend, status := pgproto3.NewBackend(conn, conn), byte('I')
	message, err := backend.ReceiveStartupMessage()
	for backend.Send(&pgproto3.AuthenticationOk{}); err == nil; message, err = backend.Receive() {
		var sql string // of the extended protocol stays unknown
		if query, ok := message.(*pgproto3.Query); ok {
			sql = query.String
		}
		switch sql {
		case "begin;":
			status = 'T'
		case "commit;", "ROLLBACK":
			status = 'I'
		}
		switch message.(type) {
		case *pgproto3.Query, *pgproto3.Execute:
			reply := answer(sql)
			if reply.HangUp {
				return
			}
			reply.send(backend)
		}
		switch message.(type) {
		case *pgproto3.StartupMessage, *pgproto3.Query, *pgproto3.Sync:
			backend.Send(&pgproto3.ReadyForQuery{TxStatus: status})
			_ = backend.Flush() // the next Receive fails too
		}
	}
}

func (r Reply) send(backend *pgproto3.Backend) {
	if r.Code != "" {
		backend.Send(&pgproto3.ErrorResponse{Severity: "ERROR", Code: r.Code, Message: "refused with " + r.Code})
		return
	}
	if r.Row != nil {
		description, row := &pgproto3.RowDescription{}, &pgproto3.DataRow{}
		for _, text := range r.Row {
			description.Fields = append(description.Fields, pgproto3.FieldDescription{Name: []byte("n")})
			row.Values = append(row.Values, []byte(text))
		}
		backend.Send(description)
		backend.Send(row)
	}
	backend.Send(&pgproto3.CommandComplete{CommandTag: []byte("SELECT 1")})
}
