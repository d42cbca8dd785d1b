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

// Settle flushes a store and waits until it is idle, or until ctx ends. It
// reports which, and an error only if the flush failed.
func Settle(ctx context.Context, store Store) (settled bool, err error) {
	// An engine can look idle for a moment between two jobs.
	const interval, idleLooks = 10 * time.Millisecond, 5
	settler, ok := store.(Settler)
	if !ok {
		return true, nil
	} else if err := settler.Flush(); err != nil {
		return false, err
	}
	for idle := 0; idle < idleLooks; {
		select {
		case <-ctx.Done():
			return false, nil
		case <-time.After(interval):
		}
		if idle++; settler.Busy() {
			idle = 0
		}
	}
	return true, nil
}
