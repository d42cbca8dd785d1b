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

// account returns the storage figures of a phase that has just ended, and its
// size. It settles the store if that is due.
func (p *phase) account(run *load.Run, r *load.Result, usage workload.Usage) (figures result.Figures, err error) {
	c, s, ctx := p.Plan.config, p.store, p.Producer.Context()
	if s.userBytes += usage.Written; usage.Written > 0 {
		s.liveBytes = 0
	}
	figures = result.Figures{}
	if s.folder == "" {
		return figures, nil
	}
	before, after := p.meter.traffic, p.engineTraffic()
	addCacheHits(figures, p.meter.stats, s.stats())
	if r.Outcome == stream.Complete {
		defer keepAlive(run)()
		if p.kind == stream.PhaseLoad && c.Keep || p.kind != stream.PhaseWarmup && c.Settle {
			p.Progress.wait("settling", p.task.Configuration)
			settled, err := s.settle(ctx, c.SettleLimit)
			if err != nil {
				return figures, err
			} else if !settled {
				run.Warn(unsettledWarning)
			}
			_, waits := s.Store.(engine.Settler)
			figures[figure.Settled] = oneIf(settled && waits)
			// A run that began without debt pays for what it leaves. After a
			// warm-up, it has paid for what that left instead.
			if !p.task.warmUp || p.kind == stream.PhaseLoad {
				after.written = p.engineTraffic().written
			}
		}
	}
	figures[figure.Compacting] = oneIf(figures[figure.Settled] == 0 && engine.Busy(s.Store))
	figures[figure.DiskBytes] = float64(datadir.Usage(s.folder))
	if after.known {
		figures[figure.DiskReadBytes] = float64(after.read - before.read)
		addRatio(figures, figure.ReadAmp, figures[figure.DiskReadBytes], usage.Read)
		addRatio(figures, figure.WriteAmp, float64(max(after.written-before.written, 0)), usage.Written)
	}
	// Counting would change the caches for whatever is measured next on this store.
	isDone := p.kind == stream.PhaseRun && (!c.SeedOnce || p.task.lastOnStore) || p.kind == stream.PhaseLoad && c.Keep
	if isDone && r.Outcome == stream.Complete && s.liveBytes == 0 {
		p.Progress.wait("counting the data", p.task.Configuration)
		if err := s.countLive(ctx, run, max(leastCountingTime, r.Elapsed)); err != nil {
			return figures, err
		}
	}
	addRatio(figures, figure.SpaceAmp, figures[figure.DiskBytes], s.liveBytes)
	return figures, nil
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func addRatio(figures result.Figures, name string, physical float64, logical int64) {
	if logical > 0 {
		figures[name] = physical / float64(logical)
	}
}

func addCacheHits(figures result.Figures, before, after map[string]float64) {
	hits, misses := after[engine.CacheHits]-before[engine.CacheHits], after[engine.CacheMisses]-before[engine.CacheMisses]
	if hits+misses > 0 {
		figures[figure.CacheHitPercent] = 100 * hits / (hits + misses)
	}
}

// A store's data is counted for this long, or as long as the phase took.
const leastCountingTime = 30 * time.Second

// countLive reads the whole store, since no engine knows what it holds.
func (s *store) countLive(ctx context.Context, run *load.Run, limit time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var size int64
	err := s.await(ctx, func() error {
		const beyondAnyKey = 1024
		return s.Range(nil, bytes.Repeat([]byte{0xff}, beyondAnyKey), func(key, value []byte) bool {
			size += int64(len(key) + len(value))
			return limited.Err() == nil
		})
	})
	if err == nil && limited.Err() == nil {
		s.liveBytes = size
	} else if err == nil && ctx.Err() == nil {
		run.Warn(warning.New(warning.FigureLeftOut, figure.SpaceAmp,
			"space_amp is left out, because reading the whole store took over %s and longer than the run", leastCountingTime))
	}
	return err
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
