// Package probe describes the machine that a load generator runs on, and reads
// metrics of that machine and of the generator's own process.
//
// Facts are text and do not change; they go into a #run line. Metrics are
// numbers, named as stream.Sample says. What a system does not offer is left
// out, never reported as zero.
package probe

import (
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/mem"
)

// HostFacts returns hostname, os, distribution, kernel, arch, cpu, cpus (that
// this process may use) and memory_bytes.
func HostFacts() map[string]string {
	facts := map[string]string{"os": runtime.GOOS, "arch": runtime.GOARCH, "cpus": strconv.FormatFloat(CPUs(), 'f', -1, 64)}
	add := func(key, value string, err error) {
		if value = strings.TrimSpace(value); err == nil && value != "" {
			facts[key] = value
		}
	}
	name, err := os.Hostname()
	add("hostname", name, err)
	kernel, err := host.KernelVersion()
	add("kernel", kernel, err)
	platform, _, version, err := host.PlatformInformation()
	add("distribution", platform+" "+version, err)
	if processors, err := cpu.Info(); len(processors) > 0 {
		add("cpu", processors[0].ModelName, err)
	}
	if memory, err := mem.VirtualMemory(); err == nil {
		facts["memory_bytes"] = strconv.FormatUint(memory.Total, 10)
	}
	return facts
}
