// Package sched runs many clients, written as straight-line code, as one
// thread of work. The tasks of one Run never execute at the same time: one
// gives way only where it waits, so they share state without locks.
//
// There are two drivers. On Linux the tasks are coroutines of an epoll loop,
// which costs one send and one receive per round trip and wakes on time. The
// portable driver gives each task a goroutine over a plain net.Conn.
package sched

import (
	"context"
	"math"
	"net"
	"os"
	"time"
)

// Never is a deadline that does not come.
const Never = time.Duration(math.MaxInt64)

// interruptDelay is how long reads go on after an interrupt. Most
// transactions in flight finish within it and need no cancelling.
const interruptDelay = 100 * time.Millisecond

// A Driver is one way of scheduling tasks.
type Driver interface {
	// Name is what the driver is called in the settings of a run.
	Name() string
	// Adopt takes over a socket whose handshake is done. From then on its
	// writes never block: what the peer has no room for is queued and sent
	// while a read waits, so that a large pipeline cannot deadlock.
	Adopt(socket *Socket) error
	// Run runs the bodies to their ends and returns how long it had nothing to
	// do. Times are those of the clock. When ctx ends, the tasks are
	// interrupted: sleeps end and deadlines move close.
	Run(ctx context.Context, clock func() time.Duration, bodies []func(Task)) (idle time.Duration, err error)
}

// A Task is a body's means of waiting.
type Task interface {
	// Attach makes an adopted socket the one that this task reads.
	Attach(socket *Socket) error
	// SetDeadline sets the time from which a read that has to wait fails with
	// os.ErrDeadlineExceeded. The socket stays usable.
	SetDeadline(t time.Duration)
	// Sleep waits until t, and reports false if the task was interrupted.
	Sleep(t time.Duration) bool
	// Offload runs blocking work while the other tasks go on.
	Offload(work func())
	// Yield lets the other tasks run.
	Yield()
	// Park waits until t or until Wake is called, and reports false if the task was
	// interrupted. It may return early, so callers check what they waited for.
	Park(t time.Duration) bool
	// Wake ends the task's Park, if it is in one. Another task of the Run calls it.
	Wake()
}

// A Socket is a connection whose implementation a Driver can replace. It goes
// beneath TLS, which therefore works unchanged on either driver.
type Socket struct{ net.Conn }

// Default returns the best driver for this system, or the portable one if
// BENCHPIPE_IO is "portable".
func Default() Driver {
	if os.Getenv("BENCHPIPE_IO") == "portable" {
		return portable{}
	}
	return native()
}
