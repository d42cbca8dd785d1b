package stats

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

type unit int

const (
	perSecond unit = iota
	nanoseconds
	count
	percent
	plain
)

// A Figure is one number that a Summary yields, such as tps or p99.
type Figure struct {
	name string
	unit unit
	read func(s *Summary, seconds float64) (float64, bool)
}

// Figures returns every figure but the percentiles.
func Figures() []Figure { return slices.Clone(namedFigures()) }

var namedFigures = sync.OnceValue(func() []Figure {
	return []Figure{
		rateOf("tps", (*Summary).OK),
		rateOf("ops_per_sec", func(s *Summary) int64 { return s.Ops }),
		countOf("ok", (*Summary).OK),
		countOf("failed", (*Summary).Failed),
		countOf("skipped", (*Summary).Skipped),
		countOf("retries", func(s *Summary) int64 { return s.Retries }),
		durationOf("min", func(s *Summary) float64 { return float64(s.Latency.Min()) }),
		durationOf("mean", func(s *Summary) float64 { return s.Latency.Mean() }),
		durationOf("stddev", func(s *Summary) float64 { return s.Latency.Stddev() }),
		durationOf("max", func(s *Summary) float64 { return float64(s.Latency.Max()) }),
		durationOf("lag_mean", func(s *Summary) float64 { return s.Lag.Mean() }),
		durationOf("lag_max", func(s *Summary) float64 { return float64(s.Lag.Max()) }),
	}
})

// StorageFigures returns the names of the figures that a key-value store
// reports for a whole run. No Summary yields them.
func StorageFigures() []string {
	return []string{"write_amp", "read_amp", "space_amp", "disk_read_bytes", "cache_hit_percent", "peak_memory_bytes", "load_ops_per_sec"}
}

// Percentiles returns the figures for ranks from 0 to 100, such as 99.9.
func Percentiles(ranks ...float64) []Figure {
	figures := make([]Figure, len(ranks))
	for i, p := range ranks {
		figures[i] = Figure{"p" + strconv.FormatFloat(p, 'f', -1, 64), nanoseconds, func(s *Summary, _ float64) (float64, bool) {
			return float64(s.Latency.Percentile(p)), s.Latency.HasPercentiles()
		}}
	}
	return figures
}

// ParseFigure returns the figure of that name: tps, ops_per_sec, ok, failed,
// skipped, retries, min, mean, stddev, max, lag_mean, lag_max, a percentile
// such as p99.9, or one of StorageFigures.
func ParseFigure(name string) (Figure, error) {
	if i := slices.IndexFunc(namedFigures(), func(f Figure) bool { return f.name == name }); i >= 0 {
		return namedFigures()[i], nil
	}
	if slices.Contains(StorageFigures(), name) {
		return Figure{name, plain, func(*Summary, float64) (float64, bool) { return 0, false }}, nil
	}
	p, isPercentile := percentileNamed(name)
	if !isPercentile {
		return Figure{}, fmt.Errorf("unknown figure %q: want tps, ops_per_sec, ok, failed, skipped, retries, "+
			"min, mean, stddev, max, lag_mean, lag_max, a percentile such as p99.9, or a storage figure such as write_amp", name)
	}
	return Percentiles(p)[0], nil
}

func percentileNamed(name string) (float64, bool) {
	digits, hasPrefix := strings.CutPrefix(name, "p")
	p, err := strconv.ParseFloat(digits, 64)
	return math.Abs(p), hasPrefix && err == nil && p >= 0 && p <= 100
}

func rateOf(name string, total func(*Summary) int64) Figure {
	return Figure{name, perSecond, func(s *Summary, seconds float64) (float64, bool) { return float64(total(s)) / seconds, seconds > 0 }}
}

func countOf(name string, total func(*Summary) int64) Figure {
	return Figure{name, count, func(s *Summary, _ float64) (float64, bool) { return float64(total(s)), true }}
}

func durationOf(name string, read func(*Summary) float64) Figure {
	return Figure{name, nanoseconds, func(s *Summary, _ float64) (float64, bool) { return read(s), s.OK() > 0 }}
}

// share turns a count into its percentage of all transactions.
func (f Figure) share() Figure {
	return Figure{f.name, percent, func(s *Summary, seconds float64) (float64, bool) {
		n, _ := f.read(s, seconds)
		return 100 * n / float64(s.Total()), s.Total() > 0
	}}
}

// String returns the figure's name.
func (f Figure) String() string { return f.name }

// IsDuration reports whether the figure is a number of nanoseconds.
func (f Figure) IsDuration() bool { return f.unit == nanoseconds }

// IsRate reports whether the figure is a number per second.
func (f Figure) IsRate() bool { return f.unit == perSecond }

// Percentile returns 99.9 for p99.9, and false for a figure of another kind.
func (f Figure) Percentile() (float64, bool) { return percentileNamed(f.name) }

// Read returns the figure for the transactions that ended within elapsed, or
// false if they do not yield it.
func (f Figure) Read(s *Summary, elapsed time.Duration) (float64, bool) {
	if s.printed != nil {
		return s.printed.read(f, elapsed.Seconds())
	}
	return f.read(s, elapsed.Seconds())
}

func (u unit) format(value float64) string {
	// Three decimals, or as many as four significant digits need.
	rounded := func(value float64) string {
		scale := 1e3
		for scale < 1e6 && math.Abs(value)*scale < 1000 {
			scale *= 10
		}
		return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64)
	}
	switch u {
	case nanoseconds:
		return rounded(value/1e6) + "ms"
	case percent:
		return rounded(value) + "%"
	default:
		return rounded(value)
	}
}
