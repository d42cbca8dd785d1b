package sched

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	readEvents = unix.EPOLLIN | unix.EPOLLRDHUP
	// A longer write is part of a pipeline, which the server can start on.
	longestHeld = 4 << 10
)

// An fdConn is a socket that Go's poller no longer knows, and so is not woken
// for. Its reads suspend the coroutine that it is attached to.
type fdConn struct {
	fd     int
	local  net.Addr
	remote net.Addr
	task   *coroutine

	// Events are edge-triggered, so these remember them. A short read has
	// emptied the socket, unless the peer has hung up and the end is still to read.
	readable bool
	hungUp   bool

	unsent         []byte
	held           bool // unsent waits for the loop, not for room
	watchingWrites bool // epoll reports when there is room

	// Of the Read in progress:
	into     []byte
	received int
	failure  error
}

func (epoll) Adopt(socket *Socket) error {
	raw, err := rawConn(socket)
	if err != nil {
		return err
	}
	conn := &fdConn{local: socket.LocalAddr(), remote: socket.RemoteAddr()}
	var dupErr error
	err = raw.Control(func(fd uintptr) { conn.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err = errors.Join(err, dupErr); err != nil {
		return err
	}
	original := socket.Conn
	socket.Conn = conn
	return errors.Join(original.Close(), allowWaiting(conn.fd))
}

// transfer calls sendto or recvfrom. It does not tell the Go scheduler, since the
// call either does not wait, or waits as [epollWait] does.
func (c *fdConn) transfer(call uintptr, p []byte, flags uintptr) (int, unix.Errno) {
	n, _, errno := syscall.RawSyscall6(call, uintptr(c.fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

// send returns the part of p that the socket had no room for. After a failure
// that is nothing: reading on finds what the peer said last, and then the failure.
func (c *fdConn) send(p []byte) []byte {
	n, errno := c.transfer(unix.SYS_SENDTO, p, unix.MSG_NOSIGNAL|unix.MSG_DONTWAIT)
	if errno != 0 && errno != unix.EAGAIN {
		_ = unix.Shutdown(c.fd, unix.SHUT_RD) // so that no read waits for an answer
		return nil
	}
	return p[n:]
}

func (c *fdConn) Write(p []byte) (int, error) {
	switch {
	case c.held:
		c.unsent = append(c.unsent, p...)
		return len(p), c.sendQueued()
	case len(c.unsent) > 0:
		c.unsent = append(c.unsent, p...)
	case c.task != nil && c.task.loop.holding && len(p) <= longestHeld:
		c.unsent = append(c.unsent, p...)
		c.held = true
		c.task.loop.held = append(c.task.loop.held, c)
	default:
		c.unsent = append(c.unsent, c.send(p)...)
	}
	return len(p), nil
}

func (c *fdConn) Read(p []byte) (int, error) {
	c.into = p
	c.received = 0
	c.failure = nil
	for {
		if !c.held && (len(c.unsent) > 0 || c.watchingWrites) {
			if err := c.sendQueued(); err != nil {
				return c.received, err
			}
		}
		if c.readable {
			c.receive(unix.MSG_DONTWAIT)
		}
		if c.isReadOver() {
			return c.received, c.failure
		}
		if c.task.woken >= c.task.deadline {
			return 0, os.ErrDeadlineExceeded
		}
		c.task.wait(forSocket, c.task.deadline)
	}
}

// notice takes note of epoll's events, and receives for a Read that waits.
func (c *fdConn) notice(events uint32) {
	const hangup = unix.EPOLLRDHUP | unix.EPOLLHUP | unix.EPOLLERR
	c.readable = c.readable || events&(unix.EPOLLIN|hangup) != 0
	c.hungUp = c.hungUp || events&hangup != 0
	if c.readable && c.task.waiting == forSocket {
		c.receive(unix.MSG_DONTWAIT)
	}
}

func (c *fdConn) isReadOver() bool { return c.received > 0 || c.failure != nil }

// receive tries to finish the Read in progress.
func (c *fdConn) receive(flags uintptr) {
	if c.isReadOver() {
		return
	}
	switch n, errno := c.transfer(unix.SYS_RECVFROM, c.into, flags); {
	case n > 0:
		c.received = n
		c.readable = n == len(c.into) || c.hungUp
	case errno == 0:
		c.failure = io.EOF
	case errno == unix.EAGAIN:
		c.readable = false
		c.hungUp = false
	case errno == unix.EINTR: // A signal has ended a wait.
	default:
		c.failure = errno
	}
}

// sendQueued sends more, and has the loop watch for room only while it is
// needed: a Unix socket would report it after every round trip.
func (c *fdConn) sendQueued() error {
	c.held = false
	if len(c.unsent) > 0 {
		if rest := c.send(c.unsent); len(rest) > 0 {
			c.unsent = rest
		} else {
			c.unsent = c.unsent[:0]
		}
	}
	if blocked := len(c.unsent) > 0; blocked != c.watchingWrites {
		events := uint32(readEvents)
		c.watchingWrites = blocked
		if blocked {
			events |= unix.EPOLLOUT
		}
		return c.task.loop.watch(unix.EPOLL_CTL_MOD, c.fd, c.task.index, events)
	}
	return nil
}

func (c *fdConn) Close() error {
	if c.held {
		c.send(c.unsent)
	}
	fd := c.fd
	c.fd = -1
	c.held = false
	return unix.Close(fd)
}

func (c *fdConn) LocalAddr() net.Addr  { return c.local }
func (c *fdConn) RemoteAddr() net.Addr { return c.remote }

// Deadlines are the task's.
func (c *fdConn) SetDeadline(time.Time) error      { return nil }
func (c *fdConn) SetReadDeadline(time.Time) error  { return nil }
func (c *fdConn) SetWriteDeadline(time.Time) error { return nil }
