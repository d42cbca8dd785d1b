package sched

import (
	"container/heap"
	"iter"
	"time"

	"golang.org/x/sys/unix"
)

// A wait is what a suspended coroutine waits for.
type wait uint8

const (
	forLoop   wait = iota // its turn, or offloaded work; also when it runs or has ended
	forSocket             // or for its deadline
	forTime
	forWake // or for a time
)

// A coroutine is a Task of an epoll loop.
type coroutine struct {
	loop    *loop
	index   int
	next    func() (struct{}, bool)
	suspend func(struct{}) bool
	waiting wait

	conn     *fdConn
	deadline time.Duration
	woken    time.Duration // when the loop last woke it because of the time
	// The alarm is when to wake it. It is only ever moved earlier, so that a
	// deadline that is put off at every transaction costs nothing; a coroutine
	// that wakes too early waits again.
	alarm     time.Duration
	heapIndex int
}

func newCoroutine(l *loop, index int, body func(Task)) *coroutine {
	c := &coroutine{loop: l, index: index, deadline: Never, alarm: Never}
	c.next, _ = iter.Pull(func(suspend func(struct{}) bool) {
		c.suspend = suspend
		body(c)
	})
	return c
}

func (c *coroutine) resume() {
	c.waiting = forLoop
	if _, live := c.next(); !live {
		c.loop.live--
	}
}

func (c *coroutine) wake(now time.Duration) {
	c.woken = now
	if c.waiting != forLoop {
		c.resume()
	}
}

// wait suspends the coroutine until what it waits for happens, or until t.
func (c *coroutine) wait(what wait, t time.Duration) {
	if t < c.alarm {
		queued := c.alarm != Never
		c.alarm = t
		if queued {
			heap.Fix(&c.loop.alarms, c.heapIndex)
		} else {
			heap.Push(&c.loop.alarms, c)
		}
	}
	c.waiting = what
	c.suspend(struct{}{})
}

func (c *coroutine) Attach(socket *Socket) error {
	c.conn = socket.Conn.(*fdConn)
	c.conn.task = c
	c.conn.watchingWrites = false
	return c.loop.watch(unix.EPOLL_CTL_ADD, c.conn.fd, c.index, readEvents)
}

func (c *coroutine) SetDeadline(t time.Duration) { c.deadline = t }

func (c *coroutine) Sleep(t time.Duration) bool {
	for c.woken < t && !c.loop.interrupted {
		c.wait(forTime, t)
	}
	return !c.loop.interrupted
}

func (c *coroutine) Offload(work func()) {
	go func() {
		work()
		c.loop.post(c)
	}()
	c.wait(forLoop, Never)
}

func (c *coroutine) Park(t time.Duration) bool {
	if !c.loop.interrupted {
		c.wait(forWake, t)
	}
	return !c.loop.interrupted
}

func (c *coroutine) Wake() {
	if c.waiting == forWake {
		c.waiting = forLoop
		c.loop.yielded = append(c.loop.yielded, c)
	}
}

func (c *coroutine) Yield() {
	c.loop.yielded = append(c.loop.yielded, c)
	c.wait(forLoop, Never)
}
