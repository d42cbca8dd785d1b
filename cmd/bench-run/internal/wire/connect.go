// Package wire speaks PostgreSQL's query protocol over a connection that
// pgconn has opened. It sends the messages that libpq would, and scans replies
// in place, without allocating.
package wire

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A Conn is one session. Its Socket must be attached to the task that uses it.
type Conn struct {
	Socket *sched.Socket

	stream   net.Conn       // the socket, or TLS over it
	origin   *pgconn.PgConn // kept for cancel requests
	onNotice pgconn.NoticeHandler
	status   byte // from the latest ReadyForQuery

	out    []byte
	in     []byte
	unread []byte // the part of in that has been received and not yet scanned
	skip   int    // bytes of an unwanted row that are still to come
}

// Connect opens a session, lets setUp use it, and hands its socket to the driver. It
// blocks. This is the only use of Hijack, which is outside pgx's compatibility promise.
func Connect(ctx context.Context, config *pgconnect.Config, driver sched.Driver, setUp func(*pgconn.PgConn) error) (*Conn, error) {
	var socket *sched.Socket
	config = config.Copy()
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		socket = &sched.Socket{Conn: conn}
		return socket, nil
	}
	origin, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := setUp(origin); err != nil {
		_ = origin.Close(ctx)
		return nil, err
	}
	var hijacked *pgconn.HijackedConn
	if err = origin.SyncConn(ctx); err == nil {
		hijacked, err = origin.Hijack()
	}
	if err == nil {
		err = driver.Adopt(socket)
	}
	if err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("could not take over the connection: %w", err)
	}
	stream := hijacked.Conn
	if stream == socket { // without TLS, which saves a call in each direction
		stream = socket.Conn
	}
	return &Conn{Socket: socket, stream: stream, origin: origin, onNotice: config.OnNotice,
		status: hijacked.TxStatus, in: make([]byte, initialBuffer)}, nil
}

// Cancel asks the server to cancel the running statement. It blocks until the
// server has taken the request, so that it cannot hit a later statement.
func (c *Conn) Cancel(ctx context.Context) error {
	return errors.Join(c.origin.CancelRequest(ctx), ctx.Err())
}

// Close sends what is queued and ends the session politely. It does not wait for the server.
func (c *Conn) Close() {
	c.out = append(c.out, 'X', 0, 0, 0, 4)
	_ = c.Flush() // the server may be gone already
	_ = c.stream.Close()
}

// Drop ends a session that is in the middle of an exchange.
func (c *Conn) Drop() { _ = c.Socket.Close() }
