package grid

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// enoughFlushes is how many memtables a run must write for one more or less to
// change its writes by only 5%. They also span several rounds of compaction.
const enoughFlushes = 20

// An account works out the storage figures of a phase whose threads have ended.
// A figure that could be far off is left out, and a warning says why.
type account struct {
	*phase
	run     *load.Run
	result  *load.Result
	usage   workload.Usage
	figures result.Figures

	settled   bool // the store was waited for, and became idle
	unsettled bool // it was waited for in vain
}

// storageFigures settles the store if that is due, and returns the figures of
// the phase. With an error, they are those that were known by then.
func (p *phase) storageFigures(run *load.Run, r *load.Result, usage workload.Usage) (result.Figures, error) {
	a := &account{phase: p, run: run, result: r, usage: usage, figures: result.Figures{}}
	p.store.noteWrites(usage.Written)
	if p.store.folder == "" {
		if a.mustSettle() {
			a.addSustainedRate(0) // An engine in memory puts nothing off.
		}
		return a.figures, nil
	}

	atEnd := p.engineTraffic()
	a.addCacheHits()
	if a.mustSettle() || a.mustCount() {
		run.EndLoad()
		defer keepAlive(run)()
	}
	if a.mustSettle() {
		if err := a.settle(); err != nil {
			return a.figures, err
		}
	}
	a.addTraffic(atEnd)
	return a.figures, a.addSize()
}

func (a *account) mustSettle() bool {
	c := a.Plan.config
	switch {
	case a.result.Outcome != stream.Complete, a.kind == stream.PhaseWarmup:
		return false
	case a.kind == stream.PhaseLoad:
		return c.Settle || c.Keep
	}
	return c.Settle
}

// mustCount reports whether the store's data is to be counted. That changes its
// caches, so it is done only if nothing more is measured on it.
func (a *account) mustCount() bool {
	if a.result.Outcome != stream.Complete || a.store.liveBytes > 0 {
		return false
	}
	return a.kind == stream.PhaseRun && a.task.lastOnStore || a.kind == stream.PhaseLoad && a.Plan.config.Keep
}

// leaveOut says why a measurement lacks a figure.
func (a *account) leaveOut(name, reason string) {
	if a.kind == stream.PhaseRun {
		a.warnings = append(a.warnings, warning.New(warning.FigureLeftOut, name, "%s is left out, because %s", name, reason))
	}
}

func (a *account) settle() error {
	a.Progress.wait("settling", a.task.Configuration)
	// The engine has been at work since the threads ended.
	sinceEnd := a.run.Now() - a.result.Elapsed - a.result.Overtime
	took, settled, err := a.store.settle(a.Producer.Context(), a.Plan.config.SettleLimit)
	if err != nil {
		return err
	}
	a.settled = settled
	a.unsettled = !settled
	a.figures[figure.Settled] = oneIf(settled)
	switch {
	case a.unsettled:
		a.run.Warn(unsettledWarning)
		a.leaveOut(figure.SustainedTPS, "the store did not settle within --settle-limit")
	case a.usage.Written == 0:
		a.addSustainedRate(0) // Whatever the engine still did, this run did not put it off.
	default:
		a.addSustainedRate(sinceEnd + took)
	}
	return nil
}

// addSustainedRate charges the run for the time that its store took to settle.
func (a *account) addSustainedRate(settling time.Duration) {
	if a.takesTurns() {
		return // The store has also had the other turns for that.
	}
	a.figures[figure.SustainedTPS] = float64(a.result.Total.OK()) / (a.result.Elapsed + settling).Seconds()
}

func (a *account) addCacheHits() {
	before := a.meter.stats
	after := a.store.stats()
	hits := after[engine.CacheHits] - before[engine.CacheHits]
	misses := after[engine.CacheMisses] - before[engine.CacheMisses]
	if hits+misses > 0 {
		a.figures[figure.CacheHitPercent] = 100 * hits / (hits + misses)
	}
}

// addTraffic adds the figures of the disk's reads and writes, given the counts
// from when the threads ended.
func (a *account) addTraffic(atEnd traffic) {
	if !atEnd.known {
		return
	}
	atStart := a.meter.traffic
	a.figures[figure.DiskReadBytes] = float64(atEnd.read - atStart.read)
	a.addRatio(figure.ReadAmp, a.figures[figure.DiskReadBytes], a.usage.Read)

	// A run that began without debt pays for all that it leaves. Any other has
	// paid for what it found instead, which evens out only over many flushes.
	beganClean := a.kind == stream.PhaseLoad || !a.task.warmUp && !a.task.beganInDebt
	paidInFull := a.settled && beganClean
	memtable := a.store.setup.MemtableSize
	if !paidInFull && a.usage.Written > 0 && a.usage.Written < enoughFlushes*memtable {
		a.leaveOut(figure.WriteAmp, "it may be far off: the run wrote too few memtables for their flushes to even out, "+
			"and did not both begin and end on a settled store; write more, or drop --no-settle and --warmup")
		return
	}
	if paidInFull {
		atEnd = a.engineTraffic()
	}
	written := max(atEnd.written-atStart.written, 0)
	// The kernel can overcharge an engine that overwrites pages in place. Once those
	// are synced, the device's count is an upper bound. It is none for other
	// engines, whose logs may be deleted before they reach the device.
	if byDevice := atEnd.byDevice - atStart.byDevice; paidInFull && memtable == 0 && byDevice > 0 {
		written = min(written, byDevice)
	}
	a.addRatio(figure.WriteAmp, float64(written), a.usage.Written)
}

// addSize adds what the store takes on disk, and sets that against its data.
func (a *account) addSize() error {
	s := a.store
	compacting := a.unsettled || !a.settled && engine.Busy(s.Store)
	a.figures[figure.Compacting] = oneIf(compacting)
	a.figures[figure.DiskBytes] = float64(datadir.Usage(s.folder))
	if compacting {
		a.leaveOut(figure.SpaceAmp, "it may be far off: the store was mid-compaction at the end; let it settle")
		return nil
	}
	if a.mustCount() {
		// The data is counted for this long, or as long as the phase took.
		const leastCountingTime = 30 * time.Second
		a.Progress.wait("counting the data", a.task.Configuration)
		counted, err := s.countLive(a.Producer.Context(), max(leastCountingTime, a.result.Elapsed))
		if err != nil {
			return err
		}
		if !counted {
			a.leaveOut(figure.SpaceAmp, "reading the whole store took over "+leastCountingTime.String()+" and longer than the run")
		}
	}
	a.addRatio(figure.SpaceAmp, a.figures[figure.DiskBytes], s.liveBytes)
	return nil
}

func (a *account) addRatio(name string, physical float64, logical int64) {
	if logical > 0 {
		a.figures[name] = physical / float64(logical)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// countLive reads the whole store, since no engine knows what it holds. It
// reports false if that takes longer than the limit.
func (s *store) countLive(ctx context.Context, limit time.Duration) (counted bool, err error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var size int64
	err = s.await(ctx, func() error {
		const beyondAnyKey = 1024
		return s.Range(nil, bytes.Repeat([]byte{0xff}, beyondAnyKey), func(key, value []byte) bool {
			size += int64(len(key) + len(value))
			return limited.Err() == nil
		})
	})
	if err != nil || limited.Err() != nil {
		return false, err
	}
	s.liveBytes = size
	return true, nil
}

// keepAlive writes heartbeats until it is stopped, as the stream promises.
func keepAlive(run *load.Run) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var beating sync.WaitGroup
	beating.Go(func() {
		for load.Pause(ctx, 500*time.Millisecond) {
			run.Sample(stream.SourceGenerator, nil)
		}
	})
	return func() {
		cancel()
		beating.Wait()
	}
}
