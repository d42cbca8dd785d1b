package probe

import (
	"context"
	"os"
	"runtime"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Process returns a probe of this process. Its cpu_percent is of one processor,
// since the reading before, so a run's first reading has none. It may be used
// for one run after another.
func Process() load.Probe {
	const shortest = 10 * time.Millisecond
	self := &process.Process{Pid: int32(os.Getpid())}
	var previousRun *load.Run
	var previousTime time.Time
	var previousCPU time.Duration
	return load.Probe{Source: stream.SourceGenerator, Read: func(ctx context.Context, run *load.Run) map[string]float64 {
		var usage syscall.Rusage
		if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
			return nil
		}
		metrics := map[string]float64{
			"minor_faults_total":     float64(usage.Minflt),
			"major_faults_total":     float64(usage.Majflt),
			"context_switches_total": float64(usage.Nvcsw + usage.Nivcsw),
		}
		now, used := time.Now(), time.Duration(usage.Utime.Nano()+usage.Stime.Nano())
		if elapsed := now.Sub(previousTime); run == previousRun && elapsed >= shortest {
			metrics["cpu_percent"] = percent((used - previousCPU).Seconds(), elapsed.Seconds())
		}
		previousRun, previousTime, previousCPU = run, now, used
		if memory, err := self.MemoryInfoWithContext(ctx); err == nil {
			metrics["rss_bytes"] = float64(memory.RSS)
		}
		if traffic, err := self.IOCountersWithContext(ctx); err == nil && runtime.GOOS == "linux" {
			metrics["disk_read_bytes_total"] = float64(traffic.DiskReadBytes)
			metrics["disk_written_bytes_total"] = float64(traffic.DiskWriteBytes)
		}
		return metrics
	}}
}
