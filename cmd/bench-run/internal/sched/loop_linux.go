package sched

import (
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// An epoll event carries a task's index, or one of these.
	timerEvent  = -1
	signalEvent = -2

	// Tasks that only yield are resumed this often between looks at the sockets.
	yieldsPerPoll = 64
	// mostEvents is how many events are served before the requests that they led to are sent.
	mostEvents = 1024
)

type epoll struct{}

func native() Driver { return epoll{} }

func (epoll) Name() string { return "epoll" }

// A loop resumes coroutines when what they wait for has happened.
type loop struct {
	ctx   context.Context
	clock func() time.Duration
	// The timer is a timerfd, which unlike epoll's own time-out has nanosecond
	// resolution and no slack. The signal is an eventfd, for other goroutines.
	poller, timer, signal int

	tasks       []*coroutine
	live        int
	yielded     []*coroutine
	alarms      alarmHeap
	armed       time.Duration // when the timer will go off
	interrupted bool
	idle        time.Duration
	sliceStart  time.Duration // of its time slice in the Go scheduler

	holding bool      // requests back, during a batch of events
	held    []*fdConn // that have some

	lock     sync.Mutex
	returned []*coroutine // whose offloaded work is done
	closed   bool
}

func (epoll) Run(ctx context.Context, clock func() time.Duration, bodies []func(Task)) (time.Duration, error) {
	l := &loop{ctx: ctx, clock: clock, armed: Never, live: len(bodies)}
	defer l.close()
	if err := l.open(); err != nil {
		return 0, fmt.Errorf("could not set up the event loop: %w", err)
	}
	defer context.AfterFunc(ctx, func() { l.post(nil) })()
	for i, body := range bodies {
		l.tasks = append(l.tasks, newCoroutine(l, i, body))
	}
	l.yielded = append(l.yielded, l.tasks...)
	err := l.run()
	return l.idle, err
}

func (l *loop) open() error {
	var errs [3]error
	l.poller, errs[0] = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	l.timer, errs[1] = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	l.signal, errs[2] = unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	// Edge-triggered, so that neither ever has to be read.
	return errors.Join(
		l.watch(unix.EPOLL_CTL_ADD, l.timer, timerEvent, unix.EPOLLIN),
		l.watch(unix.EPOLL_CTL_ADD, l.signal, signalEvent, unix.EPOLLIN))
}

func (l *loop) watch(operation, fd, tag int, events uint32) error {
	return unix.EpollCtl(l.poller, operation, fd, &unix.EpollEvent{Events: events | unix.EPOLLET, Fd: int32(tag)})
}

func (l *loop) close() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.closed = true
	for _, fd := range []int{l.poller, l.timer, l.signal} {
		_ = unix.Close(fd)
	}
}

// post wakes the loop from another goroutine, to resume task unless it is nil.
func (l *loop) post(task *coroutine) {
	l.lock.Lock()
	defer l.lock.Unlock()
	if task != nil {
		l.returned = append(l.returned, task)
	}
	if !l.closed {
		_, _ = unix.Write(l.signal, binary.NativeEndian.AppendUint64(nil, 1)) // the counter cannot fill up
	}
}

func (l *loop) run() error {
	events := make([]unix.EpollEvent, min(len(l.tasks)+2, mostEvents))
	for {
		l.resumeYielded()
		if err := l.ringAlarms(); err != nil || l.live == 0 {
			return err
		}
		if l.serveLoneTask() {
			continue
		}
		n, err := l.poll(events)
		if err != nil {
			return err
		}
		if err := l.serve(events[:n]); err != nil {
			return err
		}
	}
}

// serve works in three passes: it receives the answers, lets the tasks take
// them, and sends their next requests. A send is slow and often hands the core
// to the server, while the other answers would wait with their clocks running.
// The tasks also run faster with no system call between them.
func (l *loop) serve(events []unix.EpollEvent) error {
	for _, event := range events {
		if event.Fd >= 0 {
			l.tasks[event.Fd].conn.notice(event.Events)
		}
	}
	l.holding = len(events) > 1
	for _, event := range events {
		switch event.Fd {
		case timerEvent:
			l.armed = Never
		case signalEvent:
			l.receivePosts()
		default:
			if task := l.tasks[event.Fd]; task.waiting == forSocket {
				task.resume()
			}
		}
	}
	held := l.held
	l.holding = false
	l.held = held[:0]
	for _, conn := range held {
		if conn.held {
			if err := conn.sendQueued(); err != nil {
				return fmt.Errorf("epoll_ctl: %w", err)
			}
		}
	}
	return nil
}

func (l *loop) poll(events []unix.EpollEvent) (int, error) {
	before := l.clock()
	l.keepThread(before)
	if len(l.yielded) > 0 {
		return epollWait(l.poller, events, 0)
	}
	// With a limit, the kernel starts and cancels a timer for every wait. While our
	// own is set, that one ends the wait soon enough.
	limit := longestWait
	if l.armed != Never {
		limit = noLimit
	}
	n, err := epollWait(l.poller, events, limit)
	l.idle += l.clock() - before
	return n, err
}

// keepThread renews the time slice before the Go runtime would evict the loop.
func (l *loop) keepThread(now time.Duration) {
	if now-l.sliceStart > sliceLength {
		l.sliceStart = now
		renewTimeSlice()
	}
}

func (l *loop) resumeYielded() {
	for resumed := 0; resumed < yieldsPerPoll && len(l.yielded) > 0; {
		round := len(l.yielded)
		for i := range round {
			l.yielded[i].resume()
		}
		l.yielded = l.yielded[:copy(l.yielded, l.yielded[round:])]
		resumed += round
	}
}

// ringAlarms resumes the tasks whose time has come and sets the timer for the
// next, but at most longestWait ahead. It costs nothing while the timer is
// already set to go off by then.
func (l *loop) ringAlarms() error {
	for rung := 0; len(l.alarms) > 0 && l.alarms[0].alarm < l.armed; rung++ {
		task := l.alarms[0]
		now := l.clock()
		// The count keeps tasks that sleep for an instant from starving the sockets.
		if task.alarm > now || rung > len(l.tasks) {
			l.armed = min(task.alarm, now+longestWait)
			wait := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(max(l.armed-now, 1)))}
			return unix.TimerfdSettime(l.timer, 0, &wait, nil)
		}
		heap.Pop(&l.alarms)
		task.wake(now)
	}
	return nil
}

func (l *loop) receivePosts() {
	l.lock.Lock()
	returned := l.returned
	l.returned = nil
	l.lock.Unlock()
	if !l.interrupted && l.ctx.Err() != nil {
		l.interrupted = true
		now := l.clock()
		for _, task := range l.tasks {
			task.deadline = min(task.deadline, now+interruptDelay)
			task.wake(now)
		}
	}
	for _, task := range returned {
		task.resume()
	}
}
