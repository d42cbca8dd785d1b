//go:build !gc || go1.27 || nolinkname

package sched

import "runtime"

// renewTimeSlice may move the loop to another thread, but works in any Go.
func renewTimeSlice() { runtime.Gosched() }
