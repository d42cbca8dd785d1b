package grid

import (
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	// With this share of the time in the harness, an engine that is twice as
	// fast as another can look only 1.4 times as fast.
	mostHarnessShare = 0.4
	// Real data hardly compresses to less. A few blocks tell nothing.
	leastSpaceAmp, leastLiveBytes = 0.2, 1 << 20
)

var unsettledWarning = warning.New(warning.Unsettled, "", "the store was still flushing or compacting when --settle-limit ran out; raise the limit")

// warnings are worded without the measurement's own figures, so that a report can
// give each of them once for all configurations.
func (m *Measurement) warnings(localThreads int) (warnings []warning.Warning) {
	if !m.Complete() || m.Configuration.Engine == null.Name {
		return nil
	}
	if m.Total()[figure.HarnessShare] > mostHarnessShare {
		warnings = append(warnings, warning.New(warning.Saturated, "",
			"the harness took over %.0f%% of the time, which makes engines look more alike than they are; "+
				"compare the verbs' latencies, or do less in Lua", 100*mostHarnessShare))
	}
	if processors := probe.CPUs(); float64(localThreads) > processors {
		warnings = append(warnings, warning.New(warning.TooManyThreads, "",
			"there are more threads than the %g processors, so latencies may include waiting for one; "+
				"use fewer threads unless the engine waits for the disk", processors))
	}
	if rate, known := m.Total()[figure.HitRate]; known && rate == 0 {
		warnings = append(warnings, warning.New(warning.NoHits, "",
			"no lookup found its key; check that run reads the keys that load writes"))
	}
	return append(warnings, m.storageWarnings()...)
}

func (m *Measurement) storageWarnings() (warnings []warning.Warning) {
	total := m.Total()
	if m.inMemtable {
		warnings = append(warnings, warning.New(warning.InMemtable, "",
			"all the data would fit into half a memtable, so flushes, compactions and reads from disk are hardly measured; "+
				"give --items auto, or lower --memtable-size and --cache-size"))
	}
	switch m.residence {
	case inEngineMemory:
		warnings = append(warnings, warning.New(warning.InMemory, "",
			"the whole store fits in memory, within the cache and the memtable, so it says little of larger data; give --items auto"))
	case onRAMFilesystem:
		warnings = append(warnings, warning.New(warning.InMemory, "filesystem", "the store was on a RAM filesystem, so no disk was measured"))
	case inPageCache:
		warnings = append(warnings, warning.New(warning.InPageCache, "",
			"the store's files were all in the page cache, so no read waited for the disk; "+
				"load more than the machine's memory holds, or start with --cold"))
	case onDisk:
	}
	if m.beganInDebt {
		warnings = append(warnings, warning.New(warning.CompactionDebt, "",
			"the run began with compaction debt from earlier writes, and paying it off was measured too; let the store settle first"))
	}
	if amplification, known := total[figure.SpaceAmp]; known && amplification < leastSpaceAmp && m.liveBytes >= leastLiveBytes {
		warnings = append(warnings, warning.New(warning.Compressible, "",
			"the store is far smaller than the data written, so the values compress better than real ones, which flatters the engine; "+
				"make them with gen.value(n, ratio), not by repeating bytes"))
	}
	return warnings
}
