package chart

import (
	"math"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// A Scale is an axis whose range is settled. The range depends on the data
// alone, so a value has the same position at every size of the picture.
type Scale struct{ Axis }

// A Tick is a labelled position on a scale.
type Tick struct {
	Position float64
	Label    string
}

// Scales fits the panel's axes to its data. A panel with rows has no Y scale.
func (p *Panel) Scales() (x, y Scale) {
	xs, ys := emptyExtent(p.X.Log), emptyExtent(p.Y.Log)
	along, across := &xs, &ys
	if p.Rows != nil {
		along = &ys
		across = &xs
	}
	for _, series := range p.Series {
		for _, point := range series.Points {
			along.add(point.X)
			across.add(point.Y, point.Low, point.High)
		}
	}
	if p.Heatmap != nil {
		xs.add(p.Heatmap.XEdges...)
		ys.add(p.Heatmap.YEdges...)
	}
	intervals := 10
	if p.Short { // so few that each can have a tick, the top one too
		intervals = 4
	}
	return p.X.fit(xs, 10), p.Y.fit(ys, intervals)
}

// An extent is the range of the values that an axis can show.
type extent struct {
	low, high    float64
	positiveOnly bool
}

func emptyExtent(log bool) extent {
	return extent{low: math.Inf(1), high: math.Inf(-1), positiveOnly: log}
}

func (e *extent) add(values ...float64) {
	const limit = 1e100 // far beyond any reading, and safe to multiply
	for _, value := range values {
		if math.Abs(value) < limit && (value > 1/limit || !e.positiveOnly) {
			e.low = min(e.low, value)
			e.high = max(e.high, value)
		}
	}
}

// fit rounds a linear range up to at most so many round intervals.
func (a Axis) fit(data extent, intervals int) Scale {
	if a.Min < a.Max {
		return Scale{a}
	}
	if data.low > data.high {
		data.low = 1
		data.high = 1
	}
	const margin = 1.04
	switch {
	case a.Log && a.Ticks != nil:
		pad := max(math.Pow(data.high/data.low, margin-1), margin)
		a.Min = data.low / pad
		a.Max = data.high * pad
	case a.Log:
		a.Min = 1 / roundUp(margin/data.low)
		a.Max = roundUp(data.high * margin)
	default:
		// Zero is always shown: a cut-off axis makes noise look like an effect.
		a.Min = min(data.low*margin, 0)
		a.Max = max(data.high*margin, 0)
		if a.Max-a.Min < 1e-12 {
			a.Max = 1
		}
		spacing := a.Unit.spacing((a.Max - a.Min) / float64(intervals))
		a.Min = spacing * math.Floor(a.Min/spacing)
		a.Max = spacing * math.Ceil(a.Max/spacing)
	}
	return Scale{a}
}

// roundUp returns the first of 1, 2, 5, 10 and so on, in either direction,
// that is not below value.
func roundUp(value float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(value)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*decade >= value*(1-1e-9) {
			return digit * decade
		}
	}
	return 10 * decade
}

// spacing returns the smallest distance between ticks, not below least, that
// gives round labels in this unit.
func (u Unit) spacing(least float64) float64 {
	switch {
	case (u == Elapsed || u == Clock) && least > 10:
		for _, spacing := range []float64{15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 6 * 3600, 12 * 3600} {
			if spacing >= least {
				return spacing
			}
		}
		return day * roundUp(max(least/day, 1))
	case u == Bytes || u == BytesPerSecond:
		return math.Exp2(math.Ceil(math.Log2(least)))
	default:
		return roundUp(least)
	}
}

// Position returns where a value lies, from 0 at Min to 1 at Max. Values
// beyond the range, such as zero on a log scale, lie at its ends.
func (s Scale) Position(value float64) float64 {
	value = min(max(value, s.Min), s.Max)
	if s.Log {
		return math.Log(value/s.Min) / math.Log(s.Max/s.Min)
	}
	return (value - s.Min) / (s.Max - s.Min)
}

// Marks returns the ticks: the axis's own, or about count round ones at most.
func (s Scale) Marks(count int) []Tick {
	if s.Unit == Clock { // whose labels are wide
		count = count * 3 / 4
	}
	values := s.Ticks
	if values == nil && s.Log {
		values = s.logTicks(max(count, 3))
	} else if values == nil {
		values = s.linearTicks(max(count, 3))
	}
	var ticks []Tick
	for _, value := range values {
		if s.contains(value) {
			ticks = append(ticks, Tick{s.Position(value), s.tickLabel(value)})
		}
	}
	return ticks
}

func (s Scale) tickLabel(value float64) string {
	switch {
	case s.Unit == Clock:
		return clockLabel(value, s.Max-s.Min)
	case s.Ticks != nil && s.Unit == Number:
		return s.Unit.Format(value) // 4,096 must not become 4.1k
	case s.Unit == Elapsed && s.Max-s.Min > 300 && math.Abs(value) == 60:
		return figure.Number.Format(value/60) + " min" // like its neighbours
	case s.Unit == Elapsed && s.Max-s.Min <= 300 && value != 0:
		return figure.Decimal(value, 6) + " s"
	default:
		return s.Unit.tickLabel(value)
	}
}

func (s Scale) contains(value float64) bool {
	const slack = 1e-12
	return value >= s.Min-slack*math.Abs(s.Min) && value <= s.Max+slack*math.Abs(s.Max)
}

func (s Scale) linearTicks(count int) []float64 {
	spacing := s.Unit.spacing((s.Max - s.Min) / float64(count))
	first := math.Floor(s.Min / spacing)
	values := make([]float64, count+2)
	for i := range values {
		values[i] = (first + float64(i)) * spacing
	}
	if count < 5 && len(slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return !s.contains(value) })) < 2 {
		return s.linearTicks(count + 1) // one tick gives no scale
	}
	return values
}

// logTicks tries ever sparser patterns until one has few enough ticks.
func (s Scale) logTicks(count int) []float64 {
	first := int(math.Floor(math.Log10(s.Min)))
	last := int(math.Ceil(math.Log10(s.Max)))
	pattern := func(stride int, digits ...float64) []float64 {
		var values []float64
		for exponent := first; exponent <= last; exponent++ {
			for _, digit := range digits {
				if exponent%stride == 0 {
					values = append(values, digit*math.Pow10(exponent))
				}
			}
		}
		return slices.DeleteFunc(values, func(value float64) bool { return !s.contains(value) })
	}
	for _, digits := range [][]float64{{1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}} {
		if values := pattern(1, digits...); len(values) <= count && (len(digits) <= 3 || s.Max < 11*s.Min) {
			return values
		}
	}
	for stride := 1; ; stride++ {
		if values := pattern(stride, 1); len(values) <= count {
			return values
		}
	}
}
