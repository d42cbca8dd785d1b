package sched

import (
	"context"
	"errors"
	"net"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/benchpipe/benchpipe/pkg/load"
)

type portable struct{}

func (portable) Name() string { return "portable" }

func (portable) Adopt(socket *Socket) error {
	raw, err := rawConn(socket)
	if err != nil {
		return err
	}
	conn := &queuedConn{Conn: socket.Conn, raw: raw}
	conn.writeOnce = conn.writeDescriptor
	socket.Conn = conn
	return nil
}

func rawConn(socket *Socket) (syscall.RawConn, error) {
	conn, ok := socket.Conn.(syscall.Conn)
	if !ok {
		return nil, errors.New("the connection is not a socket")
	}
	return conn.SyscallConn()
}

func (portable) Run(ctx context.Context, clock func() time.Duration, bodies []func(Task)) (time.Duration, error) {
	var turn sync.Mutex // held by the task that is executing
	var running sync.WaitGroup
	for _, body := range bodies {
		task := &goroutineTask{ctx: ctx, clock: clock, turn: &turn, deadline: Never, wakeUp: make(chan struct{}, 1)}
		turn.Lock() // taken here, so that the tasks start in order
		running.Go(func() {
			defer turn.Unlock()
			defer context.AfterFunc(ctx, task.interrupt)()
			body(task)
			task.conn = nil
		})
	}
	running.Wait()
	return Never, nil // Go's scheduler does not say
}

type goroutineTask struct {
	ctx      context.Context
	clock    func() time.Duration
	turn     *sync.Mutex
	deadline time.Duration
	conn     *queuedConn
	wakeUp   chan struct{}
}

func (t *goroutineTask) interrupt() {
	t.turn.Lock()
	defer t.turn.Unlock()
	t.SetDeadline(min(t.deadline, t.clock()+interruptDelay))
}

func (t *goroutineTask) Attach(socket *Socket) error {
	t.conn = socket.Conn.(*queuedConn)
	t.conn.turn = t.turn
	t.applyDeadline()
	return nil
}

func (t *goroutineTask) SetDeadline(deadline time.Duration) {
	if deadline != t.deadline {
		t.deadline = deadline
		t.applyDeadline()
	}
}

func (t *goroutineTask) applyDeadline() {
	if t.conn == nil {
		return
	}
	var deadline time.Time
	if t.deadline != Never {
		deadline = time.Now().Add(t.deadline - t.clock())
	}
	_ = t.conn.SetReadDeadline(deadline) // fails only once the connection is closed
}

func (t *goroutineTask) Sleep(until time.Duration) bool {
	t.turn.Unlock()
	defer t.turn.Lock()
	return load.Pause(t.ctx, until-t.clock())
}

func (t *goroutineTask) Offload(work func()) {
	t.turn.Unlock()
	defer t.turn.Lock()
	work()
}

func (t *goroutineTask) Yield() { t.Offload(runtime.Gosched) }

func (t *goroutineTask) Park(until time.Duration) bool {
	t.turn.Unlock()
	defer t.turn.Lock()
	timer := time.NewTimer(until - t.clock())
	defer timer.Stop()
	select {
	case <-t.wakeUp:
	case <-timer.C:
	case <-t.ctx.Done():
	}
	return t.ctx.Err() == nil
}

func (t *goroutineTask) Wake() {
	select {
	case t.wakeUp <- struct{}{}:
	default: // It has been woken already.
	}
}

// A queuedConn is a net.Conn whose writes do not block.
type queuedConn struct {
	net.Conn
	raw  syscall.RawConn
	turn *sync.Mutex

	unsent    []byte
	writeOnce func(fd uintptr) bool // writeDescriptor, bound once
	sending   sync.WaitGroup
}

func (c *queuedConn) Write(p []byte) (int, error) {
	// Whoever writes again has read the answers to what was being sent.
	c.sending.Wait()
	c.unsent = append(c.unsent, p...)
	if len(c.unsent) > len(p) {
		return len(p), nil
	}
	return len(p), c.raw.Write(c.writeOnce)
}

// writeDescriptor sends what fits. A failure shows in the next read.
func (c *queuedConn) writeDescriptor(fd uintptr) bool {
	if n, _ := syscall.Write(int(fd), c.unsent); n > 0 {
		c.unsent = c.unsent[:copy(c.unsent, c.unsent[n:])]
	}
	return true
}

func (c *queuedConn) Read(p []byte) (int, error) {
	if unsent := c.unsent; len(unsent) > 0 {
		c.unsent = nil
		c.sending.Go(func() { _, _ = c.Conn.Write(unsent) }) // a failure ends the read too
	}
	c.turn.Unlock()
	defer c.turn.Lock()
	return c.Conn.Read(p)
}
