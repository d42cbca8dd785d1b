package load

import (
	"cmp"
	"context"
	"sync"
	"syscall"
	"time"
)

// A Probe reads metrics at the start of a run, at intervals, and at its end.
// Each has its own goroutine, so a slow one delays no other.
type Probe struct {
	Source string // as in stream.Sample
	// Read returns the current metrics, or nil for none. It may add events to
	// the run, and must return soon after ctx ends.
	Read func(ctx context.Context, run *Run) map[string]float64
}

// startProbes samples until the returned function is called.
func (r *Run) startProbes() (finish func()) {
	// A probe of something that hangs must not keep the run from ending.
	const lastReadingLimit = time.Second
	ctx, cancel := context.WithCancel(context.Background())
	stop := make(chan struct{})
	var probing sync.WaitGroup
	for _, probe := range r.spec.Probes {
		probing.Go(func() { r.runProbe(ctx, probe, stop) })
	}
	return func() {
		defer cancel()
		defer time.AfterFunc(lastReadingLimit, cancel).Stop()
		close(stop)
		probing.Wait()
	}
}

func (r *Run) runProbe(ctx context.Context, probe Probe, stop <-chan struct{}) {
	read := func() {
		if metrics := probe.Read(ctx, r); len(metrics) > 0 {
			r.Sample(probe.Source, metrics)
		}
	}
	interval := cmp.Or(r.spec.ProbeInterval, time.Second)
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	read()
	for {
		select {
		case <-ticker.C:
			// Leave a tick at the very end to the last reading: two readings a
			// moment apart would make a meaningless rate.
			if (r.spec.Duration - r.Now()).Abs() > interval/10 {
				read()
			}
		case <-stop:
			read()
			return
		}
	}
}

// processCPU returns the processor time that this process has used.
func processCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
