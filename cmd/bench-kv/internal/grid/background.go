package grid

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"strconv"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A background is a second load on the store, for as long as a warm-up or a
// measurement lasts. It is a run of its own in the stream, in a phase that no
// reader counts. Its methods do nothing on nil.
type background struct {
	task    task
	spec    load.Spec
	threads []*workload.Thread

	run            *load.Run
	ended, failure chan struct{}
	result         *load.Result // once it has ended
}

// backgroundOf returns the task that runs beside t, or nil. Without the option,
// that is the workload's own background function, on one thread.
func backgroundOf(t task, chosen *config.Background, w *workload.Workload) *task {
	if chosen == nil {
		if chosen, w = (&config.Background{Threads: 1}), t.workload; !w.HasBackground {
			return nil
		}
	}
	b := t
	b.workload, b.Workload, b.Threads, b.Rate, b.Shaped = w, w.Name, chosen.Threads, chosen.Rate, false
	return &b
}

func (t *task) asBackground() string {
	return config.Background{Workload: t.Workload, Threads: t.Threads, Rate: t.Rate}.String()
}

// prepareBackground is called once the phase's own spec is complete.
func (p *phase) prepareBackground() error {
	b := &background{task: *p.task.background, ended: make(chan struct{}), failure: make(chan struct{})}
	for i := range b.task.Threads {
		params := p.params(i, b.task.Threads)
		if sweep := b.task.workload.Sweep; sweep.Param != "" && params.Fields[sweep.Param].String() == "" {
			params.Fields[sweep.Param] = sweep.Values[0]
		}
		// It must not draw the keys that the foreground is reading.
		params.Background, params.Seed = true, int(plan.Seed(uint64(params.Seed), math.MaxInt32))
		thread, err := b.task.workload.NewThread(p.store.Store, params)
		if err != nil {
			return err
		}
		b.threads = append(b.threads, thread)
	}
	b.spec = load.Spec{
		Phase: stream.PhaseBackground, Labels: b.labels(p.spec.Labels), Settings: p.spec.Settings, Versions: p.spec.Versions, Host: p.spec.Host,
		Names: []string{b.task.Workload}, Steps: workload.Steps(), Workers: len(b.threads), Rate: b.task.Rate,
		Fold: true, Patience: grace, ProbeInterval: p.spec.ProbeInterval,
	}
	b.spec.Finish = func(_ *load.Run, result *load.Result) {
		if result.Stuck == 0 {
			workload.AddMetrics(&result.Details, b.threads)
		}
	}
	if p.kind == stream.PhaseWarmup {
		b.spec.Phase = stream.PhaseWarmup
	} else if p.Timeline != nil {
		b.spec.Probes = []load.Probe{rateProbe(func(now time.Duration, rates map[string]float64) {
			p.Timeline(Sample{Configuration: p.task.Configuration, Repeat: p.task.repeat, Phase: stream.PhaseBackground, Elapsed: now, Source: stream.SourceGenerator, Metrics: rates})
		})}
	}
	p.background = b
	return nil
}

// labels describe the background's own load, and keep the foreground's under
// other names.
func (b *background) labels(foreground map[string]string) map[string]string {
	labels := maps.Clone(foreground)
	for name, own := range map[string]string{"workload": b.task.Workload, "threads": strconv.Itoa(b.task.Threads), "rate": b.task.RateText()} {
		if value, has := labels[name]; has {
			labels["foreground_"+name] = value
		}
		if labels[name] = own; own == "" {
			delete(labels, name)
		}
	}
	return labels
}

// start returns once the load is on.
func (b *background) start(producer *load.Producer, allThreads int) {
	if b == nil {
		return
	}
	budget := workload.Budget{Units: math.MaxInt, Yield: b.task.backend.Driver.CallsC && allThreads <= runtime.GOMAXPROCS(0)}
	started, beside := make(chan *load.Run), producer.Beside()
	fail := sync.OnceFunc(func() { close(b.failure) })
	go func() {
		defer close(b.ended)
		b.result = beside.Run(b.spec, func(worker *load.Worker) error {
			if worker.Index == 0 {
				started <- worker.Run
			}
			err := b.threads[worker.Index].Run(worker, budget)
			if err != nil {
				fail()
			}
			return err
		})
	}()
	b.run = <-started
}

// failed returns a channel that is closed when one of its threads fails.
func (b *background) failed() <-chan struct{} {
	if b == nil {
		return nil
	}
	return b.failure
}

func (b *background) stop() {
	if b != nil {
		b.run.Stop()
		<-b.ended
	}
}

func (b *background) stuck() bool { return b != nil && b.result.Stuck > 0 }

func (b *background) fault() error {
	switch {
	case b == nil:
		return nil
	case b.result.Err != nil:
		return fmt.Errorf("in the background: %w", b.result.Err)
	case b.stuck() && b.result.Outcome != stream.Interrupted:
		return fmt.Errorf("in the background: %w", errOverran)
	}
	return nil
}

// addTraffic adds the bytes of its keys and values, as the disk serves both loads.
func (b *background) addTraffic(usage workload.Usage) workload.Usage {
	if b != nil {
		own := workload.TotalUsage(b.threads)
		usage.Written, usage.Read = usage.Written+own.Written, usage.Read+own.Read
	}
	return usage
}

func (b *background) measurement() *Measurement {
	return new(newMeasurement(b.task.Configuration, b.result, workload.Usage{}))
}
