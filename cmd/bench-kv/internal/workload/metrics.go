package workload

import (
	"fmt"
	"regexp"
	"sync"

	glua "github.com/yuin/gopher-lua"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/lua"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// metricNames are those that all the threads of a workload have used.
type metricNames struct {
	lock  sync.Mutex
	known map[string]bool
}

// admit returns an error for a name that is invalid, or one too many.
func (n *metricNames) admit(name string) error {
	if err := figure.CheckMetricName(name); err != nil {
		return err
	}
	n.lock.Lock()
	defer n.lock.Unlock()
	if !n.known[name] && len(n.known) == figure.MostMetrics {
		return fmt.Errorf("a workload may have at most %d metrics", figure.MostMetrics)
	}
	if n.known == nil {
		n.known = map[string]bool{}
	}
	n.known[name] = true
	return nil
}

var (
	luaComment    = regexp.MustCompile(`(?s)--\[=*\[.*?\]=*\]|--[^\n]*`)
	definesMetric = regexp.MustCompile(`\b(function|local)\s+metric\b|\bmetric\s*=[^=]`)
	callsMetric   = regexp.MustCompile(`(?:^|[^\w.:])metric\s*\(\s*["']([^"'\n]*)["']\s*,`)
)

// checkMetrics admits the names that the source spells out, so that a mistake
// shows before the store is loaded. Any others are checked when they are used.
func (w *Workload) checkMetrics() error {
	code := luaComment.ReplaceAllString(w.Source, "")
	if definesMetric.MatchString(code) {
		return nil // It has a function of its own by that name.
	}
	for _, call := range callsMetric.FindAllStringSubmatch(code, -1) {
		if err := w.metricNames.admit(call[1]); err != nil {
			return fmt.Errorf("%s: %w", w.file, err)
		}
	}
	return nil
}

// A threadMetric is what one thread has recorded under a name.
type threadMetric struct {
	name   string
	ofUnit stream.Metric // counts only if the unit in progress succeeds
	total  stream.Metric
}

// openMetrics defines the global function metric(name, value).
func (t *Thread) openMetrics(names *metricNames) {
	L := t.state.L
	L.SetGlobal("metric", L.NewFunction(func(L *glua.LState) int {
		metric, err := t.findMetric(lua.CheckBytes(L, 1), names)
		value := lua.CheckNumber(L, 2)
		if err == nil {
			err = figure.CheckMetricValue(metric.name, value)
		}
		if err != nil {
			L.RaiseError("%s", err)
		}
		if t.iter > 0 { // The top level and the load are no units.
			metric.ofUnit.Add(value)
		}
		return 0
	}))
}

// findMetric allocates only for a name's first use.
func (t *Thread) findMetric(name []byte, names *metricNames) (*threadMetric, error) {
	for i := range t.metrics {
		if t.metrics[i].name == string(name) {
			return &t.metrics[i], nil
		}
	}
	metric := threadMetric{name: string(name)}
	if err := names.admit(metric.name); err != nil {
		return nil, err
	}
	t.metrics = append(t.metrics, metric)
	return &t.metrics[len(t.metrics)-1], nil
}

// keepMetrics counts what the unit that has just succeeded recorded.
func (t *Thread) keepMetrics() {
	for i := range t.metrics {
		metric := &t.metrics[i]
		metric.total.Merge(metric.ofUnit)
		metric.ofUnit = stream.Metric{}
	}
}

// AddMetrics gives a run's details the metrics of its threads, which have all ended.
func AddMetrics(details *stream.Details, threads []*Thread) {
	for _, t := range threads {
		for _, metric := range t.metrics {
			details.AddMetric(metric.name, metric.total)
		}
	}
}
