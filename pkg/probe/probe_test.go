package probe

import (
	"context"
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/benchpipe/benchpipe/pkg/load"
)

func TestHostFacts(t *testing.T) {
	facts := HostFacts()
	name, _ := os.Hostname()
	memory, _ := strconv.Atoi(facts["memory_bytes"])
	if facts["hostname"] != name || facts["os"] != runtime.GOOS || facts["kernel"] == "" || memory < 1<<26 {
		t.Errorf("HostFacts() = %v", facts)
	}
}

func TestCPUShareIsOfTheTimeWithinOneRun(t *testing.T) {
	for name, probe := range map[string]load.Probe{"memory_available_bytes": Host(), "rss_bytes": Process()} {
		read := func(run *load.Run) map[string]float64 { return probe.Read(context.Background(), run) }
		first, second := new(load.Run), new(load.Run)
		read(first)
		for start := time.Now(); time.Since(start) < 200*time.Millisecond; {
			runtime.Gosched()
		}
		metrics := read(first)
		if share := metrics["cpu_percent"]; share <= 0 || share > 110*float64(runtime.NumCPU()) || metrics[name] < 1<<20 {
			t.Errorf("%s, while busy: %v", probe.Source, metrics)
		}
		time.Sleep(150 * time.Millisecond)
		if share, ok := read(second)["cpu_percent"]; ok {
			t.Errorf("%s: a run's first reading has cpu_percent %g", probe.Source, share)
		}
	}
}

func TestShares(t *testing.T) {
	metrics := map[string]float64{}
	addShares(metrics, cpu.TimesStat{User: 10, Idle: 10}, cpu.TimesStat{User: 13, System: 1, Idle: 13, Iowait: 2, Steal: 1})
	if metrics["cpu_percent"] != 40 || metrics["iowait_percent"] != 20 || metrics["steal_percent"] != 10 {
		t.Errorf("got %v", metrics)
	}
}
