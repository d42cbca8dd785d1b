// Package grid measures workloads on engines.
//
// A Point is one combination of workload, engine, thread count, swept value and
// rate. A measurement is one repeat of a point: its load, warm-up and run, each
// a run of the stream.
package grid

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/internal/plan"
)

// A Point is one cell of the grid.
type Point struct {
	Workload, Engine string
	Threads          int
	Param, Value     string  // of the sweep; "" without one
	Rate             float64 // 0 for a closed loop
	Shaped           bool    // Rate is the mean of --shape
	Trial            int     // of a capacity search, from 1; otherwise 0
}

// RateText returns the rate as it is written in labels, or "".
func (p Point) RateText() string {
	if p.Rate == 0 || p.Shaped {
		return ""
	}
	return strconv.FormatFloat(p.Rate, 'f', -1, 64)
}

func (p Point) String() string {
	text := fmt.Sprintf("%s on %s, threads=%d", p.Workload, p.Engine, p.Threads)
	if p.Param != "" {
		text += ", " + p.Param + "=" + p.Value
	}
	if p.Trial > 0 {
		text += fmt.Sprint(", trial=", p.Trial)
	}
	if p.RateText() != "" {
		text += ", rate=" + p.RateText()
	}
	return text
}

// A task is a measurement that has yet to be made.
type task struct {
	Point
	workload *workload.Workload
	driver   engine.Driver
	fields   map[string]workload.Value // of ctx
	// store is the same for consecutive tasks that share one under --seed-once.
	store storeKey

	labels       map[string]string
	repeat, seed int
	warmUp       bool
	minDuration  time.Duration // of a trial
}

type storeKey struct{ workload, engine, value string }

// A Plan is the measurements of a grid, in the order of their making.
type Plan struct {
	config *config.Config
	tasks  []task
}

const maxMeasurements = 100_000

// NewPlan lays out the grid.
func NewPlan(c *config.Config, workloads []*workload.Workload) (*Plan, error) {
	layout := plan.Plan[task]{Rounds: c.Repeat, Seed: uint64(c.Seed), LabelSoleRound: true}
	if c.Load.Warmup > 0 {
		layout.Warmup = plan.WarmEach
	}
	// Taking turns would keep several stores open, and one engine's compactions
	// would slow down another's measurement.
	if c.SeedOnce {
		layout.Group = func(t task) string { return fmt.Sprintf("%q", t.store) }
	}
	names := map[string]int{}
	for _, w := range workloads {
		sweep, err := sweepOf(c, w)
		if err != nil {
			return nil, err
		}
		size := max(len(sweep.Values), 1) * len(c.Engines) * len(c.Threads) * max(len(c.Rates), 1)
		if (len(layout.Configurations)+size)*c.Repeat > maxMeasurements {
			return nil, fmt.Errorf("the grid has more than %d measurements; split it up", maxMeasurements)
		}
		// Two versions of one workload must not pass for repeats of each other.
		name := w.Name
		if names[w.Name]++; names[w.Name] > 1 {
			name = fmt.Sprintf("%s#%d", name, names[w.Name])
		}
		layout.Configurations = append(layout.Configurations, configurations(c, w, name, sweep)...)
	}
	p := &Plan{config: c}
	for _, run := range layout.Runs() {
		t := run.Values
		t.labels, t.repeat, t.seed, t.warmUp = run.Labels, run.Round, int(run.Seed), run.WarmUp
		p.tasks = append(p.tasks, t)
	}
	if c.Load.Shard.Count > 0 && len(p.tasks) > 1 {
		return nil, fmt.Errorf("--shard needs a single measurement, since shards cannot wait for each other's loading; this grid has %d", len(p.tasks))
	}
	return p, nil
}

// sweepOf returns a workload's axis. Without one, it has no values.
func sweepOf(c *config.Config, w *workload.Workload) (workload.Sweep, error) {
	sweep := w.Sweep
	if sweep.Param == "" && w.Batched {
		sweep = workload.Sweep{Param: "batch", Values: []workload.Value{workload.Number(1)}}
	}
	list, defined := c.Defines[sweep.Param]
	switch {
	case sweep.Param == "":
	case sweep.Param == "batch" && c.Batches != nil:
		sweep.Values = nil
		for _, size := range c.Batches {
			sweep.Values = append(sweep.Values, workload.Number(size))
		}
	case w.Batched && len(c.Batches) > 1:
		return sweep, fmt.Errorf("workload %s already sweeps %s, so --batch can give it only one size", w.Name, sweep.Param)
	case defined:
		sweep.Values = nil
		for text := range strings.SplitSeq(list, ",") {
			sweep.Values = append(sweep.Values, workload.ParseValue(strings.TrimSpace(text)))
		}
	}
	return sweep, nil
}

// configurations returns the points of one workload.
func configurations(c *config.Config, w *workload.Workload, name string, sweep workload.Sweep) []plan.Configuration[task] {
	engines := make([]string, len(c.Engines))
	drivers := map[string]engine.Driver{}
	for i, driver := range c.Engines {
		engines[i], drivers[driver.Name] = driver.Name, driver
	}
	return plan.Cross(task{Point: Point{Rate: c.Load.ShapeRate(), Shaped: c.Load.Shape != nil}, workload: w, fields: contextFields(c, w)},
		plan.Over("workload", []string{name}, func(t *task, name string) { t.Workload, t.store.workload = name, name }),
		plan.Over(sweep.Param, sweep.Values, func(t *task, value workload.Value) {
			t.Param, t.Value, t.fields = sweep.Param, value.String(), maps.Clone(t.fields)
			if t.fields[sweep.Param] = value; !sweep.SharesStore {
				t.store.value = t.Value
			}
		}),
		plan.Over("threads", c.Threads, func(t *task, threads int) { t.Threads = threads }),
		plan.Over("rate", c.Rates, func(t *task, rate float64) { t.Rate = rate }),
		plan.Over("engine", engines, func(t *task, name string) { t.Engine, t.store.engine, t.driver = name, name, drivers[name] }))
}

func contextFields(c *config.Config, w *workload.Workload) map[string]workload.Value {
	fields := map[string]workload.Value{}
	for name, text := range c.Defines {
		fields[name] = workload.ParseValue(text)
	}
	maps.Copy(fields, map[string]workload.Value{
		"users": workload.Number(c.Users), "items": workload.Number(c.Items), "ops": workload.Number(c.Ops), "batch": workload.Number(1),
	})
	if w.Batched && c.Batches != nil {
		fields["batch"] = workload.Number(c.Batches[0])
	}
	return fields
}
