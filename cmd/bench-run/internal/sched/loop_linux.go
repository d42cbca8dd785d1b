package sched

import (
	"container/heap"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// An epoll event carries a task's index, or one of these.
	timerEvent  = -1
	signalEvent = -2

	// Tasks that only yield are resumed this often between looks at the sockets.
	yieldsPerPoll = 64
	// longestWait lets the runtime in even where GODEBUG turns preemption off.
	longestWait = 100 * time.Millisecond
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
	events := make([]unix.EpollEvent, min(len(l.tasks)+2, 256))
	for {
		l.resumeYielded()
		if err := l.ringAlarms(); err != nil || l.live == 0 {
			return err
		}
		n, err := l.poll(events)
		if err != nil {
			return err
		}
		for _, event := range events[:n] {
			switch event.Fd {
			case timerEvent:
				l.armed = Never
			case signalEvent:
				l.receivePosts()
			default:
				l.tasks[event.Fd].socketReady(event.Events)
			}
		}
	}
}

func (l *loop) poll(events []unix.EpollEvent) (int, error) {
	if len(l.yielded) > 0 {
		return l.await(events, 0)
	}
	before := l.clock()
	n, err := l.await(events, longestWait)
	l.idle += l.clock() - before
	return n, err
}

// await is epoll_wait, hidden from the Go scheduler. That would take a waiting
// loop's processor away every 10 ms, which moves the loop to another thread and
// makes the runtime's monitor wake thousands of times a second, on cores that
// the server may need. The garbage collector can still interrupt the wait, by
// the signal that preempts any goroutine.
func (l *loop) await(events []unix.EpollEvent, limit time.Duration) (int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(l.poller),
		uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), uintptr(limit.Milliseconds()), 0, 0)
	switch errno {
	case 0:
		return int(n), nil
	case unix.EINTR:
		return 0, nil
	default:
		return 0, fmt.Errorf("epoll_wait: %w", errno)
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
// next. It costs nothing while the timer is already set for that one.
func (l *loop) ringAlarms() error {
	for rung := 0; len(l.alarms) > 0 && l.alarms[0].alarm < l.armed; rung++ {
		task, now := l.alarms[0], l.clock()
		// The count keeps tasks that sleep for an instant from starving the sockets.
		if task.alarm > now || rung > len(l.tasks) {
			l.armed = task.alarm
			wait := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(max(task.alarm-now, 1)))}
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

// An alarmHeap orders tasks by their alarms.
type alarmHeap []*coroutine

func (h alarmHeap) Len() int           { return len(h) }
func (h alarmHeap) Less(i, j int) bool { return h[i].alarm < h[j].alarm }

func (h alarmHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex, h[j].heapIndex = i, j
}

func (h *alarmHeap) Push(x any) {
	task := x.(*coroutine)
	task.heapIndex = len(*h)
	*h = append(*h, task)
}

func (h *alarmHeap) Pop() any {
	last := len(*h) - 1
	task := (*h)[last]
	task.alarm, *h = Never, (*h)[:last]
	return task
}
