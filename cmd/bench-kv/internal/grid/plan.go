// Package grid measures workloads on engines.
//
// A Point is one combination of workload, engine, thread count, swept value and
// rate. A measurement is one repeat of a point: its load, warm-up and run, each
// a run of the stream.
package grid

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
)

// A Point is one cell of the grid.
type Point struct {
	Workload, Engine string
	Threads          int
	Param, Value     string  // of the sweep; "" without one
	Rate             float64 // 0 for a closed loop
	Trial            int     // of a capacity search, from 1; otherwise 0
}

// RateText returns the rate as it is written in labels, or "".
func (p Point) RateText() string {
	if p.Rate == 0 {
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
	if p.Rate > 0 {
		text += ", rate=" + p.RateText()
	}
	return text
}

// A task is a measurement that has yet to be made.
type task struct {
	Point
	repeat   int
	workload *workload.Workload
	driver   engine.Driver
	fields   map[string]workload.Value // of ctx
	// store is the same for consecutive tasks that share one under --seed-once.
	store storeKey
}

type storeKey struct{ workload, engine, value string }

func (t *task) labels() map[string]string {
	labels := map[string]string{"workload": t.Workload, "engine": t.Engine, "threads": strconv.Itoa(t.Threads), "repeat": strconv.Itoa(t.repeat)}
	if t.Param != "" {
		labels[t.Param] = t.Value
	}
	if t.Rate > 0 {
		labels["rate"] = t.RateText()
	}
	if t.Trial > 0 {
		labels["trial"] = strconv.Itoa(t.Trial)
	}
	return labels
}

// A Plan is the measurements of a grid, in the order of their making.
type Plan struct {
	config *config.Config
	tasks  []task
}

const maxMeasurements = 100_000

// NewPlan lays out the grid.
func NewPlan(c *config.Config, workloads []*workload.Workload) (*Plan, error) {
	p := &Plan{config: c}
	names := map[string]int{}
	for _, w := range workloads {
		sweep, err := sweepOf(c, w)
		if err != nil {
			return nil, err
		}
		size := len(sweep.Values) * len(c.Engines) * len(c.Threads) * max(len(c.Rates), 1) * c.Repeat
		if len(p.tasks)+size > maxMeasurements {
			return nil, fmt.Errorf("the grid has more than %d measurements; split it up", maxMeasurements)
		}
		// Two versions of one workload must not pass for repeats of each other.
		name := w.Name
		if names[w.Name]++; names[w.Name] > 1 {
			name = fmt.Sprintf("%s#%d", name, names[w.Name])
		}
		p.add(w, name, sweep)
	}
	if c.Load.Shard.Count > 0 && len(p.tasks) > 1 {
		return nil, fmt.Errorf("--shard needs a single measurement, since shards cannot wait for each other's loading; this grid has %d", len(p.tasks))
	}
	return p, nil
}

// sweepOf returns a workload's axis. Without one, that is a single empty value.
func sweepOf(c *config.Config, w *workload.Workload) (workload.Sweep, error) {
	sweep := w.Sweep
	if sweep.Param == "" && w.Batched {
		sweep = workload.Sweep{Param: "batch", Values: []workload.Value{workload.Number(1)}}
	}
	list, defined := c.Defines[sweep.Param]
	switch {
	case sweep.Param == "":
		sweep.Values = []workload.Value{{}}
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

func (p *Plan) add(w *workload.Workload, name string, sweep workload.Sweep) {
	c, first := p.config, len(p.tasks)
	rates := c.Rates
	if rates == nil {
		rates = []float64{0}
	}
	for _, value := range sweep.Values {
		t := task{Point: Point{Workload: name, Param: sweep.Param, Value: value.String()}, workload: w, fields: contextFields(c, w)}
		t.store = storeKey{workload: name, value: t.Value}
		if sweep.Param != "" {
			t.fields[sweep.Param] = value
		}
		if sweep.SharesStore {
			t.store.value = ""
		}
		for _, t.Threads = range c.Threads {
			for _, t.Rate = range rates {
				p.addRepeats(t)
			}
		}
	}
	if c.SeedOnce {
		groupByStore(p.tasks[first:])
	}
}

// addRepeats lets the engines take turns, so that a machine that speeds up or
// slows down favours none of them.
func (p *Plan) addRepeats(t task) {
	for t.repeat = 1; t.repeat <= p.config.Repeat; t.repeat++ {
		for _, t.driver = range p.config.Engines {
			t.Engine, t.store.engine = t.driver.Name, t.driver.Name
			p.tasks = append(p.tasks, t)
		}
	}
}

// groupByStore gives up the turns. They would keep several stores open, and one
// engine's compactions would slow down another's measurement.
func groupByStore(tasks []task) {
	order := map[storeKey]int{}
	for _, t := range tasks {
		if _, seen := order[t.store]; !seen {
			order[t.store] = len(order)
		}
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return order[a.store] - order[b.store] })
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
