package sched

import (
	"fmt"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file keeps a loop on its thread. Left to itself, the Go runtime evicts a
// loop every 10 ms, as it looks like one goroutine that never gives way. The
// loop then goes on in another thread, which the kernel must place anew, and
// the runtime's monitor wakes thousands of times a second. Where the server
// shares the cores, that costs a tenth of the throughput.

const (
	// sliceLength is well within the runtime's 10 ms.
	sliceLength = 3 * time.Millisecond
	// longestWait lets the runtime in even where GODEBUG turns preemption off.
	longestWait = 100 * time.Millisecond
	// noLimit makes epollWait wait for an event, however long that takes.
	noLimit = -time.Millisecond
)

// epollWait waits without telling the Go scheduler. The garbage collector can
// still interrupt it, by the signal that preempts any goroutine.
func epollWait(poller int, events []unix.EpollEvent, limit time.Duration) (int, error) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(poller),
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
