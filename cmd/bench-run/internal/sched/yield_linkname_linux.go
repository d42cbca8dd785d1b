// Only a Go release whose runtime has been checked gets this file. To add one,
// read its goyield, raise the limit here and in yield_linux.go, and measure.

//go:build gc && !go1.27 && !nolinkname

package sched

import _ "unsafe" // for go:linkname

// renewTimeSlice is runtime.Gosched without waking another thread to compete
// for the goroutine. The runtime pledges to keep it (go.dev/issue/67401).
//
//go:linkname renewTimeSlice runtime.goyield
func renewTimeSlice()
