package probe

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
)

// CPUs returns how many processors this process may keep busy. Under a cgroup's
// quota that can be a fraction.
func CPUs() float64 { return min(float64(runtime.NumCPU()), cpuQuota(os.DirFS("/"))) }

// cpuQuota returns the tightest quota of the process's cgroups and those above
// them. In a container the lower folders may be missing, as its group is the root.
func cpuQuota(root fs.FS) float64 {
	read := func(name string) string {
		text, _ := fs.ReadFile(root, name) // a missing file sets no limit
		return string(text)
	}
	tightest := math.Inf(1)
	for line := range strings.Lines(read("proc/self/cgroup")) {
		_, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(rest, ":")
		version1 := slices.Contains(strings.Split(controllers, ","), "cpu")
		if !version1 && controllers != "" {
			continue
		}
		for group = path.Join("/", group); ; group = path.Dir(group) {
			folder := path.Join("sys/fs/cgroup", controllers, group)
			limit := read(folder + "/cpu.max")
			if version1 {
				limit = strings.TrimSpace(read(folder+"/cpu.cfs_quota_us")) + " " + read(folder+"/cpu.cfs_period_us")
			}
			var quota, period float64
			if _, err := fmt.Sscan(limit, &quota, &period); err == nil && quota > 0 && period > 0 {
				tightest = min(tightest, quota/period)
			}
			if group == "/" {
				break
			}
		}
	}
	return tightest
}
