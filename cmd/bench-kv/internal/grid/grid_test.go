package grid

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/workload"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/probe"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// layOut writes a plan as engine/threads/repeat/ctx.size/ctx.batch, with a bar
// before each task that is for another store than the one before.
func layOut(t *testing.T, c config.Config, fields string) string {
	t.Helper()
	w, err := workload.Open("-", strings.NewReader("return {run = print, "+fields+"}"), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := NewPlan(&c, nil, []*workload.Workload{w})
	if err != nil {
		return err.Error()
	}
	var words []string
	var tasks []task
	for results := [][]*result.Run{}; plan.nextRound(results) != nil; results = append(results, nil) {
		tasks = append(tasks, plan.nextRound(results)...)
	}
	for i, task := range tasks {
		if i > 0 && task.store != tasks[i-1].store {
			words = append(words, "|")
		}
		words = append(words, fmt.Sprintf("%s/%d/%d/%s/%s", task.Engine, task.Threads, task.repeat, task.fields["size"], task.fields["batch"]))
	}
	return strings.Join(words, " ")
}

func TestPlan(t *testing.T) {
	const sizes, shared = `sweep = {param = "size", values = {7, 9}}`, `sweep = {param = "size", values = {7, 9}, seed_per_value = false}`
	one, two := []config.Backend{{Name: "a"}}, []config.Backend{{Name: "a"}, {Name: "b"}}
	for name, test := range map[string]struct {
		config       config.Config
		fields, want string
	}{
		"rounds mirror each other": {config.Config{Backends: two, Threads: []int{1, 2}, Repeat: 2}, "",
			"a/1/1//1 | b/1/1//1 | a/2/1//1 | b/2/1//1 b/2/2//1 | a/2/2//1 | b/1/2//1 | a/1/2//1"},
		"a store for each value": {config.Config{Backends: one, Threads: []int{1, 2}, SeedOnce: true}, sizes,
			"a/1/1/7/1 a/2/1/7/1 | a/1/1/9/1 a/2/1/9/1"},
		"a store for all values": {config.Config{Backends: two, SeedOnce: true}, shared, "a/1/1/7/1 a/1/1/9/1 | b/1/1/7/1 b/1/1/9/1"},
		"batched":                {config.Config{Batches: []int{4, 8}}, "batched = true", "a/1/1//4 | a/1/1//8"},
		"not batched":            {config.Config{Batches: []int{4, 8}}, "", "a/1/1//1"},
		"--batch wins":           {config.Config{Batches: []int{4}}, `sweep = {param = "batch", values = {1, 2}}`, "a/1/1//4"},
		"-D wins":                {config.Config{Defines: map[string]string{"size": "1, big"}}, sizes, "a/1/1/1/1 | a/1/1/big/1"},
		"two sweeps":             {config.Config{Batches: []int{4, 8}}, "batched = true, " + sizes, "workload stdin already sweeps size, so --batch can give it only one size"},
		"shards": {config.Config{Load: load.Options{Shard: stream.Shard{Count: 2}}}, sizes,
			"--shard needs a single measurement, since shards cannot wait for each other's loading; this grid has 2"},
		"too large": {config.Config{Repeat: maxMeasurements}, sizes, "the grid has more than 100000 measurements; split it up"},
	} {
		c := test.config
		if c.Repeat = max(c.Repeat, 1); c.Backends == nil {
			c.Backends = one
		}
		if c.Threads == nil {
			c.Threads = []int{1}
		}
		if got := layOut(t, c, test.fields); got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, test.want)
		}
	}
}

func TestHarnessShare(t *testing.T) {
	// One unit that waited for 50 ns and took 100, of which 60 were in a verb.
	result := &load.Result{Outcome: stream.Complete, Steps: make([]stats.Summary, 1)}
	result.Total.Add(&stream.Transaction{Latency: 150, Lag: 50})
	result.Steps[0].Add(&stream.Transaction{Latency: 60})
	for name, test := range map[string]struct {
		rate               float64
		running, callbacks time.Duration
		share              float64
		saturated          bool
	}{
		"time between units counts": {0, 240, 0, 0.75, true},
		"sleep does not":            {1, 1000, 0, 0.4, false},
		"callbacks count":           {1, 120, 35, 0.75, true},
		"idle threads are no limit": {1, 1000, 35, 0.75, false},
	} {
		m := newMeasurement(Configuration{Rate: test.rate}, result, workload.Usage{Running: test.running, InCallbacks: test.callbacks})
		if m.Total()[figure.HarnessShare] != test.share || m.saturated != test.saturated {
			t.Errorf("%s: got %g, %t; want %g, %t", name, m.Total()[figure.HarnessShare], m.saturated, test.share, test.saturated)
		}
	}
}

func TestWarnings(t *testing.T) {
	processors := int(probe.CPUs())
	for _, test := range []struct {
		m       Measurement
		total   result.Figures
		threads int
		want    string
	}{
		{Measurement{}, result.Figures{figure.HarnessShare: 0.39, figure.HitRate: 10}, processors, ""},
		{Measurement{Configuration: Configuration{Engine: "null"}}, result.Figures{figure.HarnessShare: 1, figure.HitRate: 0}, 1, ""},
		{Measurement{}, result.Figures{figure.HarnessShare: 0.41}, 1, "the harness took over 40%"},
		{Measurement{}, nil, processors + 1, "there are more threads"},
		{Measurement{inMemtable: true}, nil, 1, "all the data would fit"},
		{Measurement{}, result.Figures{figure.HitRate: 0}, 1, "no lookup found its key"},
	} {
		test.m.Run = &result.Run{Outcome: stream.Complete, Parts: map[input.Key]result.Figures{{}: test.total}}
		if got := strings.Join(warning.Strings(test.m.warnings(test.threads)), "\n"); !strings.HasPrefix(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%+v: got %q, want %q", test.m, got, test.want)
		}
	}
}
