package sched

import (
	"errors"
	"io"
	"net"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const readEvents = unix.EPOLLIN | unix.EPOLLRDHUP

// An fdConn is a socket that Go's poller no longer knows, and so is not woken
// for. Its reads suspend the coroutine that it is attached to.
type fdConn struct {
	fd            int
	local, remote net.Addr
	task          *coroutine

	// Events are edge-triggered, so these remember them. A short read has
	// emptied the socket, unless the peer has hung up and the end is still to read.
	readable, hungUp bool
	unsent           []byte
	watchingWrites   bool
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
	return original.Close()
}

// transfer calls sendto or recvfrom. The socket does not block, so the Go
// scheduler need not be told.
func (c *fdConn) transfer(call uintptr, p []byte, flags uintptr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(c.fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

// send returns the part of p that the socket had no room for. After a failure
// that is nothing: reading on finds what the peer said last, and then the failure.
func (c *fdConn) send(p []byte) []byte {
	n, errno := c.transfer(unix.SYS_SENDTO, p, unix.MSG_NOSIGNAL)
	if errno != 0 && errno != unix.EAGAIN {
		_ = unix.Shutdown(c.fd, unix.SHUT_RD) // so that no read waits for an answer
		return nil
	}
	return p[n:]
}

func (c *fdConn) Write(p []byte) (int, error) {
	rest := p
	if len(c.unsent) == 0 {
		rest = c.send(p)
	}
	c.unsent = append(c.unsent, rest...)
	return len(p), nil
}

func (c *fdConn) Read(p []byte) (int, error) {
	for {
		if len(c.unsent) > 0 || c.watchingWrites {
			if err := c.sendQueued(); err != nil {
				return 0, err
			}
		}
		if c.readable {
			switch n, errno := c.transfer(unix.SYS_RECVFROM, p, 0); {
			case n > 0:
				c.readable = n == len(p) || c.hungUp
				return n, nil
			case errno == 0:
				return 0, io.EOF
			case errno != unix.EAGAIN:
				return 0, errno
			}
			c.readable, c.hungUp = false, false
		}
		if c.task.woken >= c.task.deadline {
			return 0, os.ErrDeadlineExceeded
		}
		c.task.wait(forSocket, c.task.deadline)
	}
}

// sendQueued sends more, and has the loop watch for room only while it is
// needed: a Unix socket would report it after every round trip.
func (c *fdConn) sendQueued() error {
	if len(c.unsent) > 0 {
		c.unsent = c.send(c.unsent)
	}
	if blocked := len(c.unsent) > 0; blocked != c.watchingWrites {
		events := uint32(readEvents)
		if c.watchingWrites = blocked; blocked {
			events |= unix.EPOLLOUT
		}
		return c.task.loop.watch(unix.EPOLL_CTL_MOD, c.fd, c.task.index, events)
	}
	return nil
}

func (c *fdConn) Close() error {
	fd := c.fd
	c.fd = -1
	return unix.Close(fd)
}

func (c *fdConn) LocalAddr() net.Addr  { return c.local }
func (c *fdConn) RemoteAddr() net.Addr { return c.remote }

// Deadlines are the task's.
func (c *fdConn) SetDeadline(time.Time) error      { return nil }
func (c *fdConn) SetReadDeadline(time.Time) error  { return nil }
func (c *fdConn) SetWriteDeadline(time.Time) error { return nil }
