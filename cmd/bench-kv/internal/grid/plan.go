// Package grid measures workloads on engines.
//
// A Configuration is one combination of workload, engine, thread count, swept value and
// rate. A measurement is one repeat of a configuration: its load, warm-up and run, each
// a run of the stream.
package grid

import (
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/datadir"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/internal/autorepeat"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Configuration is one value of each dimension of the grid.
type Configuration struct {
	Workload, Engine string
	Varied           string // the engine's options that --vary has set, as NAME=VALUE words
	Threads          int
	Param, Value     string  // of the sweep; "" without one
	Rate             float64 // 0 for a closed loop
	Shaped           bool    // Rate is the mean of --shape
	Trial            int     // of a capacity search, from 1; otherwise 0
}

// RateText returns the rate as it is written in labels, or "".
func (p Configuration) RateText() string {
	if p.Rate == 0 || p.Shaped {
		return ""
	}
	return strconv.FormatFloat(p.Rate, 'f', -1, 64)
}

func (p Configuration) String() string {
	text := fmt.Sprintf("%s on %s, threads=%d", p.Workload, p.Engine, p.Threads)
	if p.Varied != "" {
		text += ", " + p.Varied
	}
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
	Configuration
	workload *workload.Workload
	backend  config.Backend
	fields   map[string]workload.Value // of ctx
	// store is the same for consecutive tasks that share one under --seed-once.
	store       storeKey
	lastOnStore bool          // nothing more is measured on its store
	original    *datadir.Kept // the store that --from gives it, or nil
	background  *task         // that runs beside it, or nil

	labels       map[string]string
	repeat, seed int
	warmUp       bool
	position     string        // among all measurements, for people
	moreFollow   bool          // it is not the last of the grid
	minDuration  time.Duration // of a trial

	// These are known once it has its store.
	beganInDebt bool              // the engine is busy with earlier writes
	warnings    []warning.Warning // that supplying the store gave
}

type storeKey struct{ workload, backend, value string }

// A Plan is the measurements of a grid, in the order of their making.
type Plan struct {
	config *config.Config
	layout plan.Plan[task]
	// Announcement says how many runs there are, and about how long they take.
	Announcement string
	// Referee ends the rounds under --repeat auto, and is otherwise nil.
	Referee *autorepeat.Referee
	// Sizes say, a line each, what --items auto has chosen.
	Sizes []string
}

const maxMeasurements = 100_000

// NewPlan lays out the grid. The workloads are those of c.Scripts, and the setups
// those of c.Setups.
func NewPlan(c *config.Config, setups map[string]engine.Setup, workloads []*workload.Workload) (*Plan, error) {
	var background *workload.Workload
	if last := len(workloads) - 1; c.Background != nil {
		workloads, background = workloads[:last], workloads[last]
	}
	layout := plan.Plan[task]{Rounds: c.Repeat, Seed: uint64(c.Seed), LabelSoleRound: true}
	if c.Load.Warmup > 0 {
		layout.Warmup = plan.WarmEach
	}
	// Alternating would keep several stores open, and one engine's compactions
	// would slow down another's measurement. Only --interleave accepts that.
	if c.SeedOnce && c.Interleave == 0 {
		layout.Group = func(t task) string { return fmt.Sprintf("%q", t.store) }
	}
	names := map[string]int{}
	for _, w := range workloads {
		sweep, err := sweepOf(c, w)
		if err != nil {
			return nil, err
		}
		if c.Keep && !w.HasLoad {
			return nil, fmt.Errorf("workload %s has no load function, so there is no loaded store for --keep to keep", w.Name)
		}
		size := max(len(sweep.Values), 1) * len(c.Backends) * len(c.Threads) * max(len(c.Rates), 1)
		if (len(layout.Configurations)+size)*fewestRounds(c) > maxMeasurements {
			return nil, fmt.Errorf("the grid has more than %d measurements; split it up", maxMeasurements)
		}
		// Two versions of one workload must not pass for repeats of each other.
		name := w.Name
		if names[w.Name]++; names[w.Name] > 1 {
			name = fmt.Sprintf("%s#%d", name, names[w.Name])
		}
		layout.Configurations = append(layout.Configurations, configurations(c, w, name, sweep)...)
	}
	for i := range layout.Configurations {
		if err := complete(&layout.Configurations[i].Values, c, background); err != nil {
			return nil, err
		}
	}
	var sizes []string
	if c.AutoItems {
		var err error
		if sizes, err = sizeData(layout.Configurations, c, setups); err != nil {
			return nil, err
		}
	}
	if c.Interleave > 0 && len(layout.Configurations) < 2 {
		return nil, errors.New("--interleave needs configurations to take turns: give several workloads, or a list to --backend, --vary, --threads or --rate")
	}
	if c.Load.Shard.Count > 0 && layout.Size() > 1 {
		return nil, fmt.Errorf("--shard needs a single measurement, since shards cannot wait for each other's loading; this grid has %d", layout.Size())
	}
	p := &Plan{config: c, layout: layout, Sizes: sizes}
	if layout.Size() > 1 && c.Duration > 0 && c.Load.Objective == nil {
		p.Announcement = layout.Announce(c.Duration, c.Load.Warmup) + ", and the time to load"
	}
	return p, p.addReferee()
}

// nextRound returns the tasks that follow the results so far, or nil at the end.
func (p *Plan) nextRound(results plan.Results) []task {
	if p.Referee.IsOver() {
		return nil
	}
	round, _ := p.layout.Next(results)
	var tasks []task
	for i, repeat := range round.Repeats {
		t := repeat.Values
		t.labels = repeat.Labels
		t.repeat = round.Number
		t.seed = int(round.Seed)
		t.warmUp = repeat.WarmUp
		endsGroup := round.EndsGroup && (i == len(round.Repeats)-1 || p.config.Interleave > 0)
		t.lastOnStore = p.config.Load.Objective == nil && (!p.config.SeedOnce || endsGroup)
		tasks = append(tasks, t)
	}
	return tasks
}

// complete gives a configuration's task its background and the store that it starts from.
func complete(t *task, c *config.Config, background *workload.Workload) (err error) {
	t.background = backgroundOf(*t, c.Background, background)
	if c.Stores != nil {
		t.original, err = chooseStore(*t, c.Stores)
	}
	return err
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

// configurations returns the configurations of one workload.
func configurations(c *config.Config, w *workload.Workload, name string, sweep workload.Sweep) []plan.Configuration[task] {
	return plan.Cross(task{Configuration: Configuration{Rate: c.Load.ShapeRate(), Shaped: c.Load.Shape != nil}, workload: w, fields: contextFields(c, w)},
		plan.Over("workload", []string{name}, func(t *task, name string) { t.Workload, t.store.workload = name, name }),
		plan.Over(sweep.Param, sweep.Values, func(t *task, value workload.Value) {
			t.Param, t.Value, t.fields = sweep.Param, value.String(), maps.Clone(t.fields)
			if t.fields[sweep.Param] = value; !sweep.SharesStore {
				t.store.value = t.Value
			}
		}),
		plan.Over("threads", c.Threads, func(t *task, threads int) { t.Threads = threads }),
		plan.Over("rate", c.Rates, func(t *task, rate float64) { t.Rate = rate }),
		overBackends(c.Backends))
}

// overBackends labels each with its engine, and with its varied options.
func overBackends(backends []config.Backend) plan.Dimension[task] {
	return func(base plan.Configuration[task]) (all []plan.Configuration[task]) {
		for _, b := range backends {
			variant := plan.Over("engine", []string{b.Name}, func(t *task, name string) {
				t.Engine, t.Varied, t.store.backend, t.backend = name, b.Varied(), b.String(), b
			})(base)[0]
			maps.Copy(variant.Labels, b.Labels)
			all = append(all, variant)
		}
		return all
	}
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
