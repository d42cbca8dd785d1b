// Package burst is a noisy neighbour: a load on all processors that comes and goes.
package burst

import (
	"context"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/pkg/load"
)

// Bursts, and the pauses between them, last from shortest to longest.
const (
	shortest = 500 * time.Millisecond
	longest  = 3 * time.Second
)

// Start keeps two threads for each processor busy for about half of the time, in a
// pattern that the seed decides. The load ends when stop is called, or at the limit.
func Start(ctx context.Context, seed uint64, limit time.Duration) (stop func()) {
	threads := 2 * runtime.NumCPU()
	before := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(before + threads) // Each must be a thread that the kernel schedules.

	ctx, cancel := context.WithTimeout(ctx, limit)
	random := rand.New(rand.NewPCG(seed, 0))
	length := func() time.Duration { return shortest + time.Duration(random.Int64N(int64(longest-shortest))) }
	var running sync.WaitGroup
	running.Go(func() {
		for load.Pause(ctx, length()) {
			spin(ctx, threads, length())
		}
	})
	return func() {
		cancel()
		running.Wait()
		runtime.GOMAXPROCS(before)
	}
}

func spin(ctx context.Context, threads int, length time.Duration) {
	until := time.Now().Add(length)
	var spinning sync.WaitGroup
	for range threads {
		spinning.Go(func() {
			for ctx.Err() == nil && time.Now().Before(until) {
				continue
			}
		})
	}
	spinning.Wait()
}
