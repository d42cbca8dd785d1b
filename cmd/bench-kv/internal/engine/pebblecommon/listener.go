package pebblecommon

import (
	"fmt"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// A Listener passes Pebble's events and its log on to the host. Pebble's default
// logger writes to stderr, and can exit.
type Listener struct {
	Host engine.Host

	// Of the stall in progress. Pebble holds its own lock around both its ends.
	reason string
	began  time.Time
}

// StallBegins notes a stall.
func (l *Listener) StallBegins(reason string) {
	l.reason = reason
	l.began = time.Now()
}

// StallEnds reports it.
func (l *Listener) StallEnds() { l.Host.Stalled(l.reason, time.Since(l.began)) }

// Infof drops the message.
func (*Listener) Infof(string, ...any) {}

// Errorf drops the message. What harms the store also comes as a background error.
func (*Listener) Errorf(string, ...any) {}

// Fatalf must not return, because Pebble cannot go on.
func (l *Listener) Fatalf(format string, args ...any) {
	l.Host.Failed(fmt.Errorf(format, args...))
	select {}
}
