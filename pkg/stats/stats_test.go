package stats_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	hdrhistogram "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// forSamples calls check with seeded sets of durations, from a single one to
// thousands, and from all alike to spread between nanoseconds and years.
func forSamples(t *testing.T, check func(t *testing.T, random *rand.Rand, samples []time.Duration)) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		centre, spread := random.Float64()*30, []float64{0, 0.001, 0.5, 5}[seed%4]
		samples := make([]time.Duration, int(math.Pow(3000, random.Float64())))
		for i := range samples {
			samples[i] = time.Duration(math.Exp(min(centre+spread*random.NormFloat64(), 42)))
		}
		if check(t, random, samples); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func histogramOf(samples []time.Duration) *stats.Histogram {
	h := new(stats.Histogram)
	for _, sample := range samples {
		h.Record(sample)
	}
	return h
}

func TestPercentilesAgreeWithAnExactSort(t *testing.T) {
	forSamples(t, func(t *testing.T, random *rand.Rand, samples []time.Duration) {
		h := histogramOf(samples)
		slices.Sort(samples)
		n := len(samples)
		if h.Count() != int64(n) || h.Min() != samples[0] || h.Max() != samples[n-1] {
			t.Errorf("got %d samples from %v to %v", h.Count(), h.Min(), h.Max())
		}
		for _, hundredths := range []int{0, 1, 5000, 9000, 9900, 9990, 9999, 10000, random.IntN(10000)} {
			exact := samples[max((hundredths*n+9999)/10000, 1)-1]
			got := h.Percentile(float64(hundredths) / 100)
			if (got-exact).Abs() > exact/1000 || got < h.Min() || got > h.Max() {
				t.Errorf("p%v of %d samples is %d, want %d", float64(hundredths)/100, n, got, exact)
			}
		}
	})
}

func TestMeanAndStddev(t *testing.T) {
	h := histogramOf([]time.Duration{2, 4, 4, 4, 5, 5, 7, 9})
	if h.Mean() != 5 || h.Stddev() != 2 || h.Sum() != 40 {
		t.Errorf("got mean %v, stddev %v and sum %v", h.Mean(), h.Stddev(), h.Sum())
	}
}

func sameHistogram(a, b *stats.Histogram) bool {
	return a.Count() == b.Count() && a.Min() == b.Min() && a.Max() == b.Max() &&
		math.Abs(a.Sum()-b.Sum()) <= a.Sum()*1e-9 && math.Abs(a.Stddev()-b.Stddev()) <= a.Mean()*1e-5 &&
		maps.Equal(maps.Collect(a.Buckets()), maps.Collect(b.Buckets()))
}

func TestGroupingChangesNoSummary(t *testing.T) {
	var part stats.Summary // reused, to test Reset
	forSamples(t, func(t *testing.T, random *rand.Rand, samples []time.Duration) {
		var want, merged, folded stats.Summary
		transactions := make([]stream.Transaction, len(samples))
		for i, latency := range samples {
			transactions[i] = stream.Transaction{Latency: latency, Retries: random.Int64N(2), Ops: random.Int64N(9)}
			switch random.IntN(10) {
			case 0:
				transactions[i].Status = stream.Status(random.IntN(stream.Statuses))
			case 1:
				transactions[i].Lag = latency / 3
			}
			want.Add(&transactions[i])
		}
		for chunk := range slices.Chunk(transactions, 1+len(samples)/3) {
			part.Reset()
			part.AddAll(chunk)
			merged.Merge(&part)
			decoded, err := stats.FromWindow(new(part.Window()))
			if err != nil {
				t.Fatal(err)
			}
			for status := range stream.Status(stream.Statuses) {
				folded.Merge(decoded.Only(status))
			}
		}
		for name, got := range map[string]*stats.Summary{"merged": &merged, "folded": &folded} {
			if got.Counts != want.Counts || got.Retries != want.Retries || got.Ops != want.Ops ||
				!sameHistogram(&got.Latency, &want.Latency) || !sameHistogram(&got.Lag, &want.Lag) {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
		}
	})
}

func TestEncodingIsHdrHistograms(t *testing.T) {
	forSamples(t, func(t *testing.T, _ *rand.Rand, samples []time.Duration) {
		h := histogramOf(samples)
		want := hdrhistogram.New(1, max(int64(h.Max()), 2), 3)
		for _, sample := range samples {
			if err := want.RecordValue(int64(sample)); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := hdrhistogram.Decode([]byte(h.Distribution().HDR)); err != nil || !got.Equals(want) {
			t.Errorf("the library reads another histogram, with error %v", err)
		}
	})
}

func TestEncodingReusesItsCompressor(t *testing.T) {
	h := histogramOf([]time.Duration{time.Millisecond, time.Second})
	least := uint64(math.MaxUint64)
	for range 20 { // a pool may drop what it holds at any time
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		h.Distribution()
		runtime.ReadMemStats(&after)
		least = min(least, after.TotalAlloc-before.TotalAlloc)
	}
	if least > 2000 {
		t.Errorf("encoding two samples allocates %d bytes", least)
	}
}

func TestWindowsThatContradictThemselves(t *testing.T) {
	one := histogramOf([]time.Duration{5}).Distribution()
	ok := func(count int64) map[string]int64 { return map[string]int64{"ok": count} }
	for want, window := range map[string]stream.Window{
		"out of range":           {Counts: ok(-1)},
		"negative count":         {Retries: -1},
		"no latency_ns":          {Counts: ok(1)},
		"holds 1 samples, not 2": {Counts: ok(2), Latency: one},
		"damaged":                {Counts: ok(1), Latency: &stream.Distribution{HDR: "HIST"}},
		"lag_ns is invalid":      {Counts: ok(1), Latency: one, Lag: &stream.Distribution{Min: 2, Max: 1}},
	} {
		if _, err := stats.FromWindow(&window); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestConditions(t *testing.T) {
	var s stats.Summary
	for _, latency := range []time.Duration{10e6, 10e6, 30e6} {
		s.Add(&stream.Transaction{Latency: latency, Lag: 1e6, Ops: 2})
	}
	s.Add(&stream.Transaction{Status: stream.Timeout, Latency: time.Hour, Retries: 5})
	for _, c := range []struct {
		text    string
		of      *stats.Summary
		holds   bool
		finding string
	}{
		{"min<=10ms", &s, true, "min is 10ms"},
		{" P99 < 30 ms ", &s, false, "p99 is 30ms"},
		{"max<1s", &s, true, "max is 30ms"},
		{"lag_max>999us", &s, true, "lag_max is 1ms"},
		{"tps>=1.5", &s, true, "tps is 1.5"},
		{"ops_per_sec>3", &s, false, "ops_per_sec is 3"},
		{"failed<25%", &s, false, "failed is 25%"},
		{"failed=1", &s, true, "failed is 1"},
		{"retries!=5", &s, false, "retries is 5"},
		{"p99<1h", new(stats.Summary), false, "there is no data for p99"},
		{"failed<1%", new(stats.Summary), false, "there is no data for failed"},
	} {
		condition, err := stats.ParseCondition(c.text)
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		if holds, finding := condition.Check(c.of, 2*time.Second); holds != c.holds || finding != c.finding {
			t.Errorf("%s: got %v, %q", c.text, holds, finding)
		}
	}
	for _, text := range []string{"", "p99", "p99<20", "p101<1s", "pnan<1s", "speed>1", "tps>5%", "tps>nan", "tps>-1", "failed<1ms"} {
		if _, err := stats.ParseCondition(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
