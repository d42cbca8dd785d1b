package sched

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// A loop with one task has only one socket to watch. It waits in the receiving
// call itself, which takes a system call out of every measured round trip.

// longestReceive is when such a call gives up, so that epoll takes over. Until
// then the loop sees neither its timer nor an interrupt.
const longestReceive = 10 * time.Millisecond

// allowWaiting makes a socket's calls wait, unless they pass MSG_DONTWAIT.
func allowWaiting(fd int) error {
	limit := unix.NsecToTimeval(int64(longestReceive))
	return errors.Join(unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &limit), unix.SetNonblock(fd, false))
}

// serveLoneTask waits for the answer to the loop's only task, and resumes it.
// It reports false if the loop must poll instead.
func (l *loop) serveLoneTask() bool {
	task := l.tasks[0]
	if len(l.tasks) > 1 || task.waiting != forSocket || task.conn.watchingWrites || l.ctx.Err() != nil {
		return false
	}
	before := l.clock()
	// The kernel rounds the limit up to its ticks, which can be as long again.
	if task.deadline-before < 3*longestReceive {
		return false
	}
	l.keepThread(before)
	task.conn.receive(0)
	l.idle += l.clock() - before
	if !task.conn.isReadOver() {
		return false
	}
	task.resume()
	return true
}
