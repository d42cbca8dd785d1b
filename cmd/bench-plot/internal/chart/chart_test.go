package chart

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFormat(t *testing.T) {
	for _, test := range []struct {
		unit  Unit
		value float64
		want  string
	}{
		{Number, 0, "0"}, {Number, 0.5, "0.5"}, {Number, 12.345, "12.3"}, {Number, 1234567.8, "1,234,568"},
		{Number, -1234, "-1,234"}, {Number, math.NaN(), "–"}, {Number, math.Inf(1), "–"},
		{Duration, 250e-9, "250 ns"}, {Duration, 0.31729, "317 ms"}, {Duration, 999.7e-6, "1 ms"}, {Duration, 7300, "7,300 s"},
		{Elapsed, 90, "90 s"}, {Elapsed, -2.5, "-2.5 s"}, {Elapsed, 5400, "1 h 30 min"}, {Elapsed, 179.99, "3 min"},
		{Bytes, 1536, "1.5 KiB"}, {BytesPerSecond, 64 << 20, "64 MiB/s"}, {Percent, 12.5, "12.5%"},
		{Nines, math.Log10(2), "50%"}, {Nines, 3, "99.9%"}, {Nines, 5, "99.999%"},
	} {
		if got := test.unit.Format(test.value); got != test.want {
			t.Errorf("unit %d, %v: got %q, want %q", test.unit, test.value, got, test.want)
		}
	}
}

func scaleOf(axis Axis, values ...float64) Scale {
	panel := Panel{Y: axis, Series: []Series{{}}}
	for i, value := range values {
		panel.Series[0].Points = append(panel.Series[0].Points, At(float64(i), value))
	}
	_, y := panel.Scales()
	return y
}

func TestTicks(t *testing.T) {
	latency := Axis{Unit: Duration, Log: true}
	for want, scale := range map[string]Scale{
		"0|5k|10k|15k":                    scaleOf(Axis{}, 13000, 14000),
		"0|0.2|0.4|0.6|0.8|1":             scaleOf(Axis{}, 0, 0),
		"0|64 MiB|128 MiB|192 MiB":        scaleOf(Axis{Unit: Bytes}, 200<<20),
		"0|30 min|1 h|1 h 30 min|2 h":     scaleOf(Axis{Unit: Elapsed, Max: 7301}),
		"100 µs|1 ms|10 ms|100 ms|1 s":    scaleOf(latency, 0.00012, 0.8),
		"200 ms|300 ms|500 ms":            scaleOf(latency, 0.31729),
		"500 µs|700 µs|1 ms|1.5 ms|2 ms":  scaleOf(latency, 0, 0.001, math.NaN()),
		"10 ns|10 µs|10 ms|10 s|10,000 s": scaleOf(Axis{Unit: Duration, Log: true, Ticks: []float64{1e-8, 1e-5, 1e-2, 10, 1e4}}, 1e-8, 1e4),
	} {
		var labels []string
		for _, tick := range scale.Marks(6) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryScaleHoldsItsDataAndHasDistinctTicks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		axis := Axis{Unit: []Unit{Number, Duration, Bytes, Percent}[random.IntN(4)], Log: random.IntN(2) == 0}
		low := math.Pow(10, random.Float64()*18-8)
		high := low * math.Pow(10, float64(random.IntN(3))*random.Float64()*4)
		scale := scaleOf(axis, low, high)
		if !(scale.Min <= low && high <= scale.Max && scale.Position(high) < 1) {
			t.Fatalf("%+v does not hold %v and %v", scale, low, high)
		}
		ticks := scale.Marks(3 + random.IntN(10))
		if len(slices.CompactFunc(slices.Clone(ticks), func(a, b Tick) bool { return a.Label == b.Label })) != len(ticks) || len(ticks) < 2 {
			t.Fatalf("%+v has the ticks %v", scale, ticks)
		}
	}
}

func TestAPhoneGetsTwoDatesOrMore(t *testing.T) {
	for days := 1.0; days < 800; days++ {
		if ticks := (Scale{Axis{Unit: Clock, Min: 1798e6, Max: 1798e6 + days*day}}).Marks(3); len(ticks) < 2 || len(ticks) > 4 {
			t.Fatalf("%v days have the ticks %v", days, ticks)
		}
	}
}

func TestThinKeepsEverySpikeDipAndGap(t *testing.T) {
	const length, columns = 50_000, 100
	random := rand.New(rand.NewPCG(2, 2))
	for range 20 {
		points := make([]Point, length)
		for i := range points {
			points[i] = At(float64(i), 100+random.Float64())
		}
		at := random.Perm(length)
		points[at[0]].Y, points[at[1]].Y, points[at[2]].Y = 900, 1, math.NaN()
		thin := Thin(points, Scale{Axis{Max: length}}, columns)
		if len(thin) > 2*columns+1 || !slices.IsSortedFunc(thin, func(a, b Point) int { return int(a.X - b.X) }) {
			t.Fatalf("%d points are left, or they are out of order", len(thin))
		}
		for _, x := range at[:3] {
			if !slices.ContainsFunc(thin, func(p Point) bool { return p.X == float64(x) }) {
				t.Fatalf("lost %v", points[x])
			}
		}
	}
}

func TestFiftyStylesDiffer(t *testing.T) {
	seen := map[Style]bool{}
	for n := range 50 {
		style := Nth(n)
		seen[Style{Color: style.Color, Dash: style.Dash}] = true
	}
	if len(seen) != 50 {
		t.Errorf("only %d combinations of colour and dash", len(seen))
	}
}
