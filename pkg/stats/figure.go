package stats

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

type unit int

const (
	perSecond unit = iota
	nanoseconds
	count
	percent
)

// A Figure is one number that a Summary yields, such as tps or p99.
type Figure struct {
	name string
	unit unit
	read func(s *Summary, seconds float64) (float64, bool)
}

// ParseFigure returns the figure of that name: tps, ops_per_sec, ok, failed,
// skipped, retries, min, mean, stddev, max, lag_mean, lag_max, or a percentile
// such as p99.9.
func ParseFigure(name string) (Figure, error) {
	switch name {
	case "tps":
		return rateOf(name, (*Summary).OK), nil
	case "ops_per_sec":
		return rateOf(name, func(s *Summary) int64 { return s.Ops }), nil
	case "ok":
		return countOf(name, (*Summary).OK), nil
	case "failed":
		return countOf(name, (*Summary).Failed), nil
	case "skipped":
		return countOf(name, (*Summary).Skipped), nil
	case "retries":
		return countOf(name, func(s *Summary) int64 { return s.Retries }), nil
	case "min":
		return durationOf(name, func(s *Summary) float64 { return float64(s.Latency.Min()) }), nil
	case "mean":
		return durationOf(name, func(s *Summary) float64 { return s.Latency.Mean() }), nil
	case "stddev":
		return durationOf(name, func(s *Summary) float64 { return s.Latency.Stddev() }), nil
	case "max":
		return durationOf(name, func(s *Summary) float64 { return float64(s.Latency.Max()) }), nil
	case "lag_mean":
		return durationOf(name, func(s *Summary) float64 { return s.Lag.Mean() }), nil
	case "lag_max":
		return durationOf(name, func(s *Summary) float64 { return float64(s.Lag.Max()) }), nil
	}
	p, isPercentile := percentileNamed(name)
	if !isPercentile {
		return Figure{}, fmt.Errorf("unknown figure %q: want tps, ops_per_sec, ok, failed, skipped, retries, "+
			"min, mean, stddev, max, lag_mean, lag_max or a percentile such as p99.9", name)
	}
	return Figure{"p" + strconv.FormatFloat(p, 'f', -1, 64), nanoseconds, func(s *Summary, _ float64) (float64, bool) {
		return float64(s.Latency.Percentile(p)), s.Latency.HasPercentiles()
	}}, nil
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
	return f.read(s, elapsed.Seconds())
}

func (u unit) format(value float64) string {
	rounded := func(value float64) string { return strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64) }
	switch u {
	case nanoseconds:
		return rounded(value/1e6) + "ms"
	case percent:
		return rounded(value) + "%"
	default:
		return rounded(value)
	}
}
