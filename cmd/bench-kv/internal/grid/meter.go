package grid

import (
	"os"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
)

// traffic is what the kernel has counted as this process's reads from disks and
// writes to them. Unlike the engines' own counts, it means the same for all.
type traffic struct {
	read, written int64
	known         bool
	// byDevice is what all processes have written to the store's device, or 0.
	byDevice int64
}

func self() *process.Process { return &process.Process{Pid: int32(os.Getpid())} }

// engineTraffic leaves out what went to the outputs. It is not known while
// several stores are open.
func (r *Runner) engineTraffic() traffic {
	counters, err := self().IOCounters()
	if err != nil || runtime.GOOS != "linux" || r.Dir == nil || !r.Dir.OnDisk() || r.interleaver != nil {
		return traffic{}
	}
	t := traffic{
		read:    int64(counters.DiskReadBytes),
		written: int64(counters.DiskWriteBytes),
		// Every engine writes as it opens, so 0 means that nothing is counted.
		known:    counters.DiskWriteBytes > 0,
		byDevice: r.Dir.DeviceWritten(),
	}
	for _, file := range r.Outputs {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && !datadir.InMemory(file) {
			t.written -= info.Size()
		}
	}
	return t
}

// A meter holds the readings from the start of a phase.
type meter struct {
	traffic traffic
	stats   map[string]float64
	// peakMemory ends the watch, and returns the most that was resident.
	peakMemory func() uint64
}

func (r *Runner) startMeter() *meter {
	return &meter{traffic: r.engineTraffic(), stats: r.store.stats(), peakMemory: watchMemory()}
}

// watchMemory samples, because resetting the kernel's own high-water mark would
// falsify it for whoever measures this process.
func watchMemory() (peak func() uint64) {
	const interval = 100 * time.Millisecond
	stop, result := make(chan struct{}), make(chan uint64)
	go func() {
		var most uint64
		for stopped := false; !stopped; {
			select {
			case <-stop:
				stopped = true
			case <-time.After(interval):
			}
			if memory, err := self().MemoryInfo(); err == nil {
				most = max(most, memory.RSS)
			}
		}
		result <- most
	}()
	return func() uint64 {
		close(stop)
		return <-result
	}
}
