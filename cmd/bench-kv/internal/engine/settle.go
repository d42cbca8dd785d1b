package engine

import (
	"context"
	"time"
)

// Busy reports whether a store has work left to do in the background.
func Busy(store Store) bool {
	settler, ok := store.(Settler)
	return ok && settler.Busy()
}

// Settle flushes a store and waits until it is idle. It returns since when the
// store has been, or the zero time if ctx ended first. An error means that the
// flush failed.
func Settle(ctx context.Context, store Store) (idleSince time.Time, err error) {
	const (
		interval = 5 * time.Millisecond
		// An engine can look idle for a moment between two jobs.
		idleLooks = 10
	)
	settler, ok := store.(Settler)
	if !ok {
		return time.Now(), nil
	}
	if err := settler.Flush(); err != nil {
		return time.Time{}, err
	}
	idleSince = time.Now()
	for idle := 0; idle < idleLooks; {
		select {
		case <-ctx.Done():
			return time.Time{}, nil
		case <-time.After(interval):
		}
		idle++
		if settler.Busy() {
			idle = 0
			idleSince = time.Now()
		}
	}
	return idleSince, nil
}
