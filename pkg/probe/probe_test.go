package probe

import (
	"context"
	"io/fs"
	"math"
	"os"
	"runtime"
	"strconv"
	"testing"
	"testing/fstest"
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

func TestTheTightestQuotaOfAnyCgroupAboveCounts(t *testing.T) {
	for want, files := range map[float64]map[string]string{
		0.5: {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/cpu.max": "max 100000\n", "sys/fs/cgroup/a/cpu.max": "50000 100000\n"},
		1.5: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "150000 100000\n"},
		2: {"proc/self/cgroup": "5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n0::/\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "200000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n"},
		math.Inf(1): {"proc/self/cgroup": "1:cpu:/\n", "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1\n", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n"},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cpuQuota(root); got != want {
			t.Errorf("got %g for %v, want %g", got, files, want)
		}
	}
}

func TestStackedInterfacesCountOnce(t *testing.T) {
	interfaces := fstest.MapFS{"lo/mtu": {}, "eth2/mtu": {}}
	for link, target := range map[string]string{
		"veth0/master": "docker0", "docker0/lower_veth0": "veth0",
		"eth0/master": "bond0", "bond0/lower_eth0": "eth0", "bond0/master": "br0", "br0/lower_bond0": "bond0",
		"eth2.7/lower_eth2": "eth2", "br0.9/lower_br0": "br0",
	} {
		interfaces[link] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../" + target)}
	}
	for name, counted := range map[string]bool{"lo": true, "docker0": true, "br0": true, "eth2": true,
		"veth0": false, "eth0": false, "bond0": false, "eth2.7": false, "br0.9": false} {
		if isCountedElsewhere(interfaces, name) == counted {
			t.Errorf("%s: want counted = %v", name, counted)
		}
	}
}
