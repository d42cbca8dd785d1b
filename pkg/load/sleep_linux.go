package load

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// sleepPrecisely sleeps for d or less.
func sleepPrecisely(d time.Duration) {
	// The timer slack, 50 µs by default, belongs to the thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, 1, 0, 0, 0) // without it the sleep is only less exact
	length := unix.NsecToTimespec(int64(d))
	_ = unix.Nanosleep(&length, nil) // after a signal the caller sleeps again
}
