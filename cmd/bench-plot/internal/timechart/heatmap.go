package timechart

import (
	"math"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chartkit"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/digest"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/lists"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/plotted"
)

const mostHeatRows = 50

// Heatmap counts a run's transactions by their time and their latency.
func Heatmap(m *plotted.Measurement, subject string) *chart.Chart {
	if m.Heat == nil {
		return nil
	}
	phases := lists.Filter(m.Phases(), func(run *digest.Digest) bool { return run.Heat != nil })
	rows := heatRowsOf(phases)
	heatmap := &chart.Heatmap{Noun: m.Words().Transaction + "s", YEdges: rows.edges()}
	var end float64
	for _, run := range phases {
		end = addColumns(heatmap, run, m.At(run.StartMicros), rows)
	}
	heatmap.XEdges = append(heatmap.XEdges, end)

	method := "columns of " + chart.Elapsed.Format(float64(m.Heat.Span)*m.Interval) + ", colours on a log scale"
	return newChart(m, "Latency heatmap", subject, method, chart.Panel{Y: chartkit.LatencyAxis("Latency"), Heatmap: heatmap})
}

// addColumns adds those of a phase that starts at an offset, and returns the
// time in that phase at which the last one ends.
func addColumns(heatmap *chart.Heatmap, run *digest.Digest, offset float64, rows heatRows) (end float64) {
	width := float64(run.Heat.Span) * run.Interval
	lastWindow := run.Windows.Starts[len(run.Windows.Starts)-1] + width*1e-6 // with room for rounding
	for i, bands := range run.Heat.Columns {
		// The few transactions behind the last window's start join the column before them.
		start := run.Heat.From + float64(i)*width
		if i == 0 || start <= lastWindow {
			heatmap.XEdges = append(heatmap.XEdges, offset+max(start, run.Begin))
			heatmap.Counts = append(heatmap.Counts, make([]int64, rows.count))
		}
		column := heatmap.Counts[len(heatmap.Counts)-1]
		for j, count := range bands.Counts {
			column[rows.of(bands.First+j)] += count
		}
	}
	end = run.Heat.From + float64(len(run.Heat.Columns))*width
	if end > lastWindow {
		return run.End()
	}
	return end
}

// heatRows join the digest's narrow bands of latency into few enough rows.
type heatRows struct {
	lowestBand  int
	bandsPerRow int
	count       int
}

// heatRowsOf returns rows that cover the bands which have samples.
func heatRowsOf(phases []*digest.Digest) heatRows {
	lowest, highest := math.MaxInt, 0
	for _, run := range phases {
		for _, bands := range run.Heat.Columns {
			if bands.Counts != nil {
				lowest = min(lowest, bands.First)
				highest = max(highest, bands.First+len(bands.Counts)-1)
			}
		}
	}
	rows := heatRows{lowestBand: lowest, bandsPerRow: (highest-lowest)/mostHeatRows + 1}
	rows.count = rows.of(highest) + 1
	return rows
}

// of returns the row that holds a band.
func (r heatRows) of(band int) int { return (band - r.lowestBand) / r.bandsPerRow }

func (r heatRows) edges() []float64 {
	var edges []float64
	for row := range r.count + 1 {
		edges = append(edges, digest.BandEdge(r.lowestBand+row*r.bandsPerRow))
	}
	return edges
}
