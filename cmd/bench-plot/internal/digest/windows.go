package digest

import (
	"maps"
	"math"

	"github.com/benchpipe/benchpipe/pkg/result"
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
	columns map[string][]float64 // may be shorter than Starts
}

// Value returns a figure of the ith window, or NaN.
func (w *Windows) Value(i int, name string) float64 {
	if column := w.columns[name]; i < len(column) {
		return column[i]
	}
	return math.NaN()
}

// Seconds returns the length of the ith window.
func (w *Windows) Seconds(i int) float64 { return w.Value(i, result.Seconds) }

func (w *Windows) add(start float64, figures result.Figures) {
	if len(w.Starts) == 1 && w.Seconds(0) < sliverShare*figures[result.Seconds] {
		start = w.Starts[0]
		figures = joined(w.pop(), figures)
	}
	if w.columns == nil {
		w.columns = map[string][]float64{}
	}
	for name, value := range figures {
		column := w.columns[name]
		for len(column) < len(w.Starts) {
			column = append(column, math.NaN())
		}
		w.columns[name] = append(column, value)
	}
	w.Starts = append(w.Starts, start)
}

func (w *Windows) pop() result.Figures {
	last, figures := len(w.Starts)-1, result.Figures{}
	for name, column := range w.columns {
		if value := w.Value(last, name); !math.IsNaN(value) {
			figures[name] = value
		}
		w.columns[name] = column[:min(len(column), last)]
	}
	w.Starts = w.Starts[:last]
	return figures
}

func (w *Windows) finish() {
	if last := len(w.Starts) - 1; last > 0 && w.Seconds(last) < sliverShare*w.Seconds(last-1) {
		start := w.Starts[last-1]
		w.add(start, joined(w.pop(), w.pop()))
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
		f[name] = a[name] + b[name]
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
