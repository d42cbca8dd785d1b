package stats

import (
	"slices"
	"sync"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A Figure is an entry of the catalogue, with the way to read it from a Summary.
type Figure struct {
	figure.Figure
	read reader
}

// A reader works a figure out, with a duration in nanoseconds.
type reader func(s *Summary, seconds float64) (value float64, known bool)

// readers has one for each figure of the catalogue that comes from transactions.
var readers = map[string]reader{
	figure.TPS:       rateOf((*Summary).OK),
	figure.OpsPerSec: rateOf(func(s *Summary) int64 { return s.Ops }),
	figure.OK:        countOf((*Summary).OK),
	figure.Failed:    countOf((*Summary).Failed),
	figure.Skipped:   countOf((*Summary).Skipped),
	figure.Retries:   countOf(func(s *Summary) int64 { return s.Retries }),
	figure.Min:       durationOf(func(s *Summary) float64 { return float64(s.Latency.Min()) }),
	figure.Mean:      durationOf(func(s *Summary) float64 { return s.Latency.Mean() }),
	figure.Stddev:    durationOf(func(s *Summary) float64 { return s.Latency.Stddev() }),
	figure.Max:       durationOf(func(s *Summary) float64 { return float64(s.Latency.Max()) }),
	figure.LagMean:   durationOf(func(s *Summary) float64 { return s.Lag.Mean() }),
	figure.LagMax:    durationOf(func(s *Summary) float64 { return float64(s.Lag.Max()) }),
}

func rateOf(total func(*Summary) int64) reader {
	return func(s *Summary, seconds float64) (float64, bool) { return float64(total(s)) / seconds, seconds > 0 }
}

func countOf(total func(*Summary) int64) reader {
	return func(s *Summary, _ float64) (float64, bool) { return float64(total(s)), true }
}

func durationOf(read func(*Summary) float64) reader {
	return func(s *Summary, _ float64) (float64, bool) { return read(s), s.OK() > 0 }
}

// Figures returns every figure that a Summary yields, but for the percentiles.
func Figures() []Figure { return slices.Clone(summaryFigures()) }

var summaryFigures = sync.OnceValue(func() (all []Figure) {
	for _, entry := range figure.From(figure.Transactions) {
		all = append(all, Figure{entry, readers[entry.Name]})
	}
	return all
})

// Percentiles returns the figures for ranks from 0 to 100, such as 99.9.
func Percentiles(ranks ...float64) []Figure {
	figures := make([]Figure, len(ranks))
	for i, rank := range ranks {
		figures[i] = Figure{figure.Percentile(rank), func(s *Summary, _ float64) (float64, bool) {
			return float64(s.Latency.Percentile(rank)), s.Latency.HasPercentiles()
		}}
	}
	return figures
}

// ParseFigure returns the figure that a user names. One that is reported for a
// whole run, such as write_amp, is never known to a Summary.
func ParseFigure(name string) (Figure, error) {
	entry, err := figure.Parse(name)
	if err != nil {
		return Figure{}, err
	}
	if rank, isPercentile := figure.Rank(name); isPercentile {
		return Percentiles(rank)[0], nil
	}
	return Figure{entry, readers[name]}, nil
}

// String returns the figure's name.
func (f Figure) String() string { return f.Name }

// IsDuration reports whether Read gives a number of nanoseconds.
func (f Figure) IsDuration() bool { return f.Unit == figure.Milliseconds }

// Percentile returns 99.9 for p99.9, and false for a figure of another kind.
func (f Figure) Percentile() (float64, bool) { return figure.Rank(f.Name) }

// Read returns the figure for the transactions that ended within elapsed, or
// false if they do not yield it. A duration is in nanoseconds.
func (f Figure) Read(s *Summary, elapsed time.Duration) (float64, bool) {
	switch {
	case f.read == nil:
		return 0, false
	case s.printed != nil:
		return s.printed.read(f, elapsed.Seconds())
	}
	return f.read(s, elapsed.Seconds())
}
