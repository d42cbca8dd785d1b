package probe

import (
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	loadaverage "github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/net"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Host returns a probe of the whole machine. Its percentages are of all
// processors together, since the reading before, so a run's first reading has
// none. It may be used for one run after another.
func Host() load.Probe {
	var previousRun *load.Run
	var previous cpu.TimesStat
	return load.Probe{Source: stream.SourceHost, Read: func(ctx context.Context, run *load.Run) map[string]float64 {
		metrics := map[string]float64{}
		if times, err := cpu.TimesWithContext(ctx, false); err == nil && len(times) > 0 {
			if run == previousRun {
				addShares(metrics, previous, times[0])
			}
			previousRun, previous = run, times[0]
		}
		if average, err := loadaverage.AvgWithContext(ctx); err == nil {
			metrics["load_average"] = average.Load1
		}
		if memory, err := mem.VirtualMemoryWithContext(ctx); err == nil {
			metrics["memory_available_bytes"] = float64(memory.Available)
		}
		addTraffic(ctx, metrics)
		return metrics
	}}
}

func addShares(metrics map[string]float64, before, after cpu.TimesStat) {
	// The kernel counts in hundredths of a second.
	const shortest = 0.1
	working := func(t cpu.TimesStat) float64 { return t.User + t.Nice + t.System + t.Irq + t.Softirq }
	busy, idle := working(after)-working(before), after.Idle-before.Idle
	waiting, stolen := max(after.Iowait-before.Iowait, 0), after.Steal-before.Steal
	if total := busy + idle + waiting + stolen; total >= shortest {
		metrics["cpu_percent"] = percent(busy, total)
		metrics["iowait_percent"] = percent(waiting, total)
		metrics["steal_percent"] = percent(stolen, total)
	}
}

// percent rounds to one decimal.
func percent(part, whole float64) float64 { return math.Round(1000*part/whole) / 10 }

func addTraffic(ctx context.Context, metrics map[string]float64) {
	if devices, err := disk.IOCountersWithContext(ctx); err == nil {
		for name, device := range devices {
			if isDisk(name) {
				metrics["disk_read_bytes_total"] += float64(device.ReadBytes)
				metrics["disk_written_bytes_total"] += float64(device.WriteBytes)
			}
		}
	}
	if links, err := net.IOCountersWithContext(ctx, true); err == nil {
		for _, link := range links {
			if !isCountedElsewhere(os.DirFS("/sys/class/net"), link.Name) {
				metrics["network_received_bytes_total"] += float64(link.BytesRecv)
				metrics["network_sent_bytes_total"] += float64(link.BytesSent)
			}
		}
	}
}

// isCountedElsewhere tells the network interfaces whose traffic Linux also counts
// on another: a port of a bridge or bond, and one such as a VLAN that lies on an
// interface that is not its port.
func isCountedElsewhere(interfaces fs.FS, name string) bool {
	master := func(name string) string {
		target, _ := fs.ReadLink(interfaces, name+"/master") // most have none
		return target
	}
	if master(name) != "" {
		return true
	}
	lower, _ := fs.Glob(interfaces, name+"/lower_*")
	return len(lower) > 0 && filepath.Base(master(strings.TrimPrefix(lower[0], name+"/lower_"))) != name
}

// isDisk tells disks from partitions and from devices stacked on disks, whose
// traffic Linux counts once more.
func isDisk(name string) bool {
	_, err := os.Stat(filepath.Join("/sys/block", name, "device"))
	return err == nil || runtime.GOOS != "linux"
}
