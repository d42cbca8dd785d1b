package digest

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Windows are a run's figures over time, kept in columns since a map for each
// would take several times the memory.
//
// A first or last window that is a sliver joins its neighbour. Its rate and its
// percentiles would be drawn as a collapse or a spike that never happened.
type Windows struct {
	Starts  []float64
	names   []string
	columns [][]float64 // by name; may be shorter than Starts
}

// Column returns a function that gives a figure of the ith window, or NaN.
func (w *Windows) Column(name string) func(i int) float64 {
	var column []float64
	if at := slices.Index(w.names, name); at >= 0 {
		column = w.columns[at]
	}
	return func(i int) float64 {
		if i < len(column) {
			return column[i]
		}
		return math.NaN()
	}
}

// Seconds returns the length of the ith window.
func (w *Windows) Seconds(i int) float64 { return w.Column(figure.Secs)(i) }

func (w *Windows) add(start float64, figures result.Figures) {
	w.Starts = append(w.Starts, start)
	for name, value := range figures {
		w.set(len(w.Starts)-1, name, value)
	}
}

// measure adds a window of a log.
func (w *Windows) measure(start float64, run *stream.Run, summary *stats.Summary, active time.Duration, figures []stats.Figure) {
	i := len(w.Starts)
	w.Starts = append(w.Starts, start)
	w.set(i, figure.Secs, float64(active.Microseconds())/1e6)
	for _, drawn := range figures {
		if value, known := result.MeasureOne(run, summary, active, drawn); known {
			w.set(i, drawn.String(), value)
		}
	}
}

func (w *Windows) set(i int, name string, value float64) {
	at := slices.Index(w.names, name)
	if at < 0 {
		at = len(w.names)
		w.names = append(w.names, name)
		w.columns = append(w.columns, nil)
	}
	for len(w.columns[at]) <= i {
		w.columns[at] = append(w.columns[at], math.NaN())
	}
	w.columns[at][i] = value
}

// join makes one window of the ith and the next.
func (w *Windows) join(i int) {
	first, second := result.Figures{}, result.Figures{}
	for at, name := range w.names {
		for j, figures := range []result.Figures{first, second} {
			if value := w.Column(name)(i + j); !math.IsNaN(value) {
				figures[name] = value
			}
		}
		if len(w.columns[at]) > i {
			w.columns[at] = slices.Delete(w.columns[at], i, i+1)
		}
	}
	w.Starts = slices.Delete(w.Starts, i+1, i+2)
	for name, value := range joined(first, second) {
		w.set(i, name, value)
	}
}

// joinSlivers joins a short first and last window to their neighbours, given
// the seconds of a whole window.
func (w *Windows) joinSlivers(interval float64) {
	isSliver := func(i int) bool {
		return collect.IsSliver(time.Duration(micros(w.Seconds(i)))*time.Microsecond, time.Duration(micros(interval))*time.Microsecond)
	}
	if len(w.Starts) > 1 && isSliver(0) {
		w.join(0)
	}
	if last := len(w.Starts) - 1; last > 0 && isSliver(last) {
		w.join(last - 1)
	}
}

// joined returns the figures that are drawn for two windows as one. Percentiles
// cannot be combined, so those of the one with more successes stand.
func joined(larger, smaller result.Figures) result.Figures {
	if smaller[figure.OK] > larger[figure.OK] {
		return joined(smaller, larger)
	}
	both := maps.Clone(larger)
	for _, name := range []string{figure.Secs, figure.OK, figure.Failed, figure.Skipped, figure.Retries} {
		if _, known := larger[name]; known {
			both[name] = larger[name] + smaller[name]
		}
	}
	weights := map[string]string{figure.Mean: figure.OK, figure.LagMean: figure.OK, figure.OpsPerSec: figure.Secs}
	for name, weight := range weights {
		if _, known := larger[name]; known && both[weight] > 0 {
			both[name] = (larger[name]*larger[weight] + smaller[name]*smaller[weight]) / both[weight]
		}
	}
	if both[figure.Secs] > 0 {
		both[figure.TPS] = both[figure.OK] / both[figure.Secs]
	}
	if smaller[figure.Max] > larger[figure.Max] {
		both[figure.Max] = smaller[figure.Max]
	}
	return both
}
