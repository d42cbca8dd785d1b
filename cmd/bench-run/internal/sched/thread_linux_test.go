package sched

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A collection stops every thread, and the runtime does not know that this one
// is asleep. If its signal did not end the wait, the wait would run to its limit.
func TestTheGarbageCollectorDoesNotWaitForASleepingLoop(t *testing.T) {
	const limit = 20 * time.Second
	poller, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(poller)
	var collected atomic.Bool
	var collector sync.WaitGroup
	defer collector.Wait()
	collector.Go(func() {
		time.Sleep(time.Millisecond) // for the wait to begin
		runtime.GC()
		collected.Store(true)
	})
	for !collected.Load() {
		start := time.Now()
		if _, err := epollWait(poller, make([]unix.EpollEvent, 1), limit); err != nil || time.Since(start) >= limit {
			t.Fatalf("the wait ended after %v, with error %v", time.Since(start), err)
		}
	}
}
