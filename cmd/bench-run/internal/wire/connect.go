// Package wire speaks PostgreSQL's query protocol over a connection that
// pgconn has opened. It sends the messages that libpq would, and scans replies
// in place, without allocating. It knows nothing of scripts.
//
// A round trip is: queue with [Conn.Query], or with [Conn.Execute] and
// [Conn.Sync]; send with [Conn.Flush]; and call [Conn.Receive] until each query
// and Sync has had its ReadyForQuery. [StatusOf] says what an error counts as.
// If Receive misses its deadline, [Conn.Cancel] ends the statement.
package wire

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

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
	guard    *guard // nil unless the connection is read-only

	status           byte // of the transaction, from the latest ReadyForQuery
	backslashEscapes bool // standard_conforming_strings is off

	out    []byte // messages that wait for Flush
	in     []byte // the buffer for reading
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
	return &Conn{
		Socket:           socket,
		stream:           stream,
		origin:           origin,
		onNotice:         config.OnNotice,
		status:           hijacked.TxStatus,
		backslashEscapes: hijacked.ParameterStatuses[conformingStrings] == "off",
		in:               make([]byte, initialBuffer),
	}, nil
}

// CancelLimit is how long the server gets to act on a cancel request.
const CancelLimit = time.Second

// Cancel asks the server to cancel the running statement, and gives the task's
// reads [CancelLimit] from now to get the outcome. It waits until the server has
// taken the request, so that it cannot hit a later statement. Other tasks go on.
func (c *Conn) Cancel(task sched.Task, now time.Duration) error {
	task.SetDeadline(now + CancelLimit)
	ctx, stop := context.WithTimeout(context.Background(), CancelLimit)
	defer stop()
	var err error
	task.Offload(func() { err = errors.Join(c.origin.CancelRequest(ctx), ctx.Err()) })
	return err
}

// Close sends what is queued and ends the session politely. It does not wait for the server.
func (c *Conn) Close() {
	c.out = append(c.out, 'X', 0, 0, 0, 4)
	_ = c.Flush() // the server may be gone already
	_ = c.stream.Close()
}

// Drop ends a session that is in the middle of an exchange.
func (c *Conn) Drop() { _ = c.Socket.Close() }
