package grid

import (
	"cmp"

	"github.com/shirou/gopsutil/v4/mem"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A residence says from where a persistent engine's reads were served.
type residence int

const (
	onDisk residence = iota // or it is not known
	inPageCache
	inEngineMemory
	onRAMFilesystem
)

// engineMemory returns how much data an engine can hold without its files. One
// that has neither cache nor memtable is measured by the common settings, so that
// the same data counts as small for all engines.
func engineMemory(c *config.Config, setup engine.Setup) int64 {
	return cmp.Or(setup.CacheSize+setup.MemtableSize, c.Tuning.CacheSize+c.Tuning.MemtableSize)
}

// residence judges a phase that has ended by its storage figures.
func (p *phase) residence(figures result.Figures) residence {
	// Below this read amplification, the disk had next to no part in the reads.
	const cachedReadAmp = 0.01
	s := p.store
	readAmp, hasRead := figures[figure.ReadAmp]
	// Without a count, the data is at most what was ever written.
	dataSize := cmp.Or(s.liveBytes, min(s.userBytes, max(s.loadedBytes, int64(figures[figure.DiskBytes]))))
	switch {
	case s.folder == "":
		return onDisk
	case !p.Dir.OnDisk():
		return onRAMFilesystem
	case readAmp >= cachedReadAmp && p.Plan.config.Cold:
		return onDisk
	case dataSize <= engineMemory(p.Plan.config, s.setup):
		return inEngineMemory
	case hasRead && readAmp < cachedReadAmp && fitsInMemory(figures[figure.DiskBytes]):
		return inPageCache
	}
	return onDisk
}

func fitsInMemory(size float64) bool {
	memory, err := mem.VirtualMemory()
	return err == nil && size < float64(memory.Total)
}
