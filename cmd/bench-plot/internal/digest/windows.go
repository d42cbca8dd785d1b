package digest

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// sliverShare is the share of an interval below which a window or the time
// between two readings is too short to give a meaningful rate.
const sliverShare = 0.2

// Windows are a run's figures over time, kept in columns since a map for each
// would take several times the memory.
//
// A very short first or last window joins its neighbour. A timed run ends just
// after a whole second, and the rate and the percentiles of that instant would
// be drawn as a collapse or a spike that never happened.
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
func (w *Windows) Seconds(i int) float64 { return w.Column(result.Seconds)(i) }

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
	w.set(i, result.Seconds, float64(active.Microseconds())/1e6)
	for _, figure := range figures {
		if value, known := result.MeasureOne(run, summary, active, figure); known {
			w.set(i, figure.String(), value)
		}
	}
}

func (w *Windows) set(i int, name string, value float64) {
	at := slices.Index(w.names, name)
	if at < 0 {
		at, w.names, w.columns = len(w.names), append(w.names, name), append(w.columns, nil)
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

func (w *Windows) finish() {
	if len(w.Starts) > 1 && w.Seconds(0) < sliverShare*w.Seconds(1) {
		w.join(0)
	}
	if last := len(w.Starts) - 1; last > 0 && w.Seconds(last) < sliverShare*w.Seconds(last-1) {
		w.join(last - 1)
	}
}

// joined returns the figures that are drawn for two windows as one. Percentiles
// cannot be combined, so those of the larger stand.
func joined(a, b result.Figures) result.Figures {
	if b["ok"] > a["ok"] {
		a, b = b, a
	}
	f := maps.Clone(a)
	for _, name := range []string{result.Seconds, "ok", "failed", "skipped", "retries"} {
		if _, known := a[name]; known {
			f[name] = a[name] + b[name]
		}
	}
	for name, weight := range map[string]string{"mean": "ok", "lag_mean": "ok", "ops_per_sec": result.Seconds} {
		if _, known := a[name]; known && f[weight] > 0 {
			f[name] = (a[name]*a[weight] + b[name]*b[weight]) / f[weight]
		}
	}
	if f[result.Seconds] > 0 {
		f["tps"] = f["ok"] / f[result.Seconds]
	}
	if b["max"] > a["max"] {
		f["max"] = b["max"]
	}
	return f
}
