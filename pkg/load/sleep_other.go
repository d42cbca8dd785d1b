//go:build !linux

package load

import "time"

// sleepPrecisely sleeps for d. Go's timers are exact where they rest on kqueue.
func sleepPrecisely(d time.Duration) { time.Sleep(d) }
