package result

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func pairs(text string) map[string]string {
	values := map[string]string{}
	for word := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(word, "=")
		values[name] = value
	}
	return values
}

func newRun(labels, settings string, total Figures) *Run {
	return &Run{
		Run:     stream.Run{Phase: stream.PhaseRun, Labels: pairs(labels), Settings: pairs(settings)},
		Outcome: stream.Complete, Parts: map[input.Key]Figures{{}: total},
	}
}

// repeats returns a run for each throughput.
func repeats(labels, settings string, rates ...float64) (runs []*Run) {
	for i, tps := range rates {
		runs = append(runs, newRun(fmt.Sprint(labels, " repeat=", i+1), settings, Figures{"tps": tps, "ok": tps, "failed": 0}))
	}
	return runs
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestWhichRunsAreRepeats(t *testing.T) {
	for _, c := range []struct {
		settings []string
		want     int
	}{
		{[]string{"seed=1", "seed=2"}, 1},
		{[]string{"script_hash.a=1", "script_hash.a=2"}, 2},
		{[]string{"scripts=a@1", "scripts=a@2"}, 2},
		{[]string{"pgoptions=-cjit", ""}, 2},
		{[]string{"protocol=simple max_tries=1 reconnect=false timeout=0s", ""}, 1},
		{[]string{"protocol=prepared", ""}, 2},
		{[]string{"max_tries=0", ""}, 2},
		{[]string{"define.x=0", ""}, 2},
		{[]string{"server.a=1 server.b=0", "server.a=1"}, 2},
		{[]string{"script_hash.a=1 server.a=1", ""}, 1}, // an older release, without a probe
		{[]string{"script_hash.a=1", "", "script_hash.a=2"}, 3},
	} {
		var runs []*Run
		for i, settings := range c.settings {
			runs = append(runs, newRun(fmt.Sprint("repeat=", i+1), settings, nil))
		}
		equal(t, fmt.Sprintf("configurations of %q", c.settings), len(Group(runs)), c.want)
	}

	runs := slices.Concat(repeats("n=1", "port=1 scale=5", 1, 2), repeats("n=1", "port=2 scale=5", 3, 4))
	equal(t, "what tells them apart", Group(runs)[1].Describe(input.Key{}), "phase=run n=1 port=2")
	equal(t, "configurations with the port ignored", len(Group(runs, "port")), 1)
	runs[0].Versions, runs[1].Versions = pairs("server=17"), pairs("server=18")
	equal(t, "configurations on two servers", len(Group(runs[:2])), 2)
	equal(t, "configurations of unnumbered runs", len(Group([]*Run{newRun("", "", nil), newRun("", "", nil)})), 2)
}

func TestOneRowHidesNoStallAndCountsNoBrokenRun(t *testing.T) {
	runs := []*Run{
		newRun("repeat=1", "", Figures{"p99": 2, "min": 0.5, "max": 2}),
		newRun("repeat=2", "", Figures{"p99": 5000, "min": 1, "max": 5000}),
		newRun("repeat=3", "", Figures{"p99": 3, "min": 1, "max": 3}),
		newRun("repeat=4", "", Figures{"p99": 9000, "min": 0.1, "max": 9000}),
	}
	runs[3].Outcome = stream.Interrupted
	c := Group(runs)[0]
	equal(t, "the row", c.Summarize(input.Key{}).Row(), Figures{"p99": 3, "min": 0.5, "max": 5000})
	equal(t, "the medians", c.Summarize(input.Key{}).Median, Figures{"p99": 3, "min": 1, "max": 3})
	equal(t, "left out", c.LeftOut(), runs[3:])
	equal(t, "the only run", Group(runs[3:])[0].Summarize(input.Key{}).Row(), runs[3].Total())
}

// enumerate works the p-value out by trying every way to deal the values.
func enumerate(a, b []float64) float64 {
	all := slices.Concat(a, b)
	wins := func(chosen uint) (u float64) {
		for i, x := range all {
			for j, y := range all {
				if chosen>>i&1 == 1 && chosen>>j&1 == 0 && x > y {
					u++
				} else if chosen>>i&1 == 1 && chosen>>j&1 == 0 && x == y {
					u += 0.5
				}
			}
		}
		return u
	}
	var below, above, deals float64
	observed := wins(1<<len(a) - 1)
	for chosen := range uint(1) << len(all) {
		if bits.OnesCount(chosen) != len(a) {
			continue
		}
		deals++
		if wins(chosen) <= observed {
			below++
		}
		if wins(chosen) >= observed {
			above++
		}
	}
	return min(2*min(below, above)/deals, 1)
}

func TestRankTestAgreesWithEnumeration(t *testing.T) {
	eight := slices.Repeat([]float64{41}, 8)
	equal(t, "p with ties", fmt.Sprintf("%.3f", mannWhitney(append(eight, 40), []float64{41, 40, 40})), "0.255")
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		levels := 1 + random.IntN(8)
		draw := func() []float64 {
			values := make([]float64, 1+random.IntN(6))
			for i := range values {
				values[i] = float64(40 + random.IntN(levels))
			}
			return values
		}
		a, b := draw(), draw()
		if got, want := mannWhitney(a, b), enumerate(a, b); math.Abs(got-want) > 1e-9 {
			t.Fatalf("%v against %v: p = %g, want %g", a, b, got, want)
		}
	}
	// From the published tables of the test.
	equal(t, "critical values", []int{criticalU(4, 4, alpha), criticalU(5, 5, alpha), criticalU(10, 10, alpha), criticalU(20, 20, alpha), criticalU(3, 20, alpha)}, []int{0, 2, 23, 127, 8})
	equal(t, "p of many equal runs", mannWhitney(make([]float64, 200), make([]float64, 200)), 1)
}

func TestCompareMatchesLikeWithLike(t *testing.T) {
	baseline := slices.Concat(repeats("", "script_hash.a=1", 100, 101, 102, 103), repeats("", "script_hash.a=2", 10, 11, 12, 13))
	got := Compare(baseline, repeats("", "script_hash.a=2", 20, 21, 22, 23), Criteria{})
	equal(t, "the baseline's median", got.List[0].Changes[0].Old, 11.5)
	equal(t, "unmatched", got.Unmatched, []string{"only the baseline has phase=run script_hash.a=1"})

	got = Compare(baseline[:4], baseline[4:], Criteria{})
	equal(t, "differences", got.List[0].Differences, []Difference{{"script_hash.a", "1", "2", "setting"}})
	got = Compare(repeats("", "protocol=simple reconnect=false", 1), baseline[:1], Criteria{})
	equal(t, "differences from defaults and from what was not recorded", got.List[0].Differences, nil)
}

func TestWinner(t *testing.T) {
	winner := func(runs ...[]*Run) string {
		if c := Winner(Group(slices.Concat(runs...)), "tps", Criteria{}); c != nil {
			return c.Labels["n"]
		}
		return ""
	}
	slow, fast := repeats("n=slow", "", 10, 11, 12, 13), repeats("n=fast", "", 20, 21, 22, 23)
	equal(t, "a clear lead", winner(slow, fast, repeats("n=slowest", "", 1, 2, 3, 4)), "fast")
	equal(t, "one run each", winner(slow[:1], repeats("n=near", "", 12)), "")
	equal(t, "a close second", winner(slow, fast, repeats("n=close", "", 21, 20.5, 21.5, 22)), "")
	for _, run := range fast {
		run.Total()["failed"] = 5
	}
	equal(t, "a lead with more failures", winner(slow, fast), "")
}

func TestOutagesArePairedByKey(t *testing.T) {
	event := func(kind, key string, at, after int64) *stream.Event {
		return &stream.Event{Kind: kind, Outage: key, TimeMicros: at, DurationMicros: after}
	}
	run := &Run{EndMicros: 100, Events: []*stream.Event{
		event(stream.EventConnectionLost, "0.1", 10, 0), event(stream.EventConnectionBack, "0.1", 20, 10),
		event(stream.EventConnectionLost, "1.1", 40, 0), event(stream.EventConnectionLost, "0.2", 52, 2), event(stream.EventConnectionBack, "0.2", 60, 0),
	}}
	equal(t, "outages", Outages(run), []Outage{{10, 20, true}, {40, 100, false}})
}

func TestCapacityInItsOldForm(t *testing.T) {
	objective := []string{"p99<10ms", "failed<1%"}
	for message, want := range map[string]stream.Capacity{
		"950.5 tps meets p99<10ms, failed<1%, confirmed by a second trial; 990 tps does not (p99 is 12ms); the generator was the limit, so the system may manage more": {
			Rate: 950.5, Failing: 990, Reason: "p99 is 12ms", GeneratorBound: true},
		"no rate meets p99<10ms, failed<1%; 20 tps does not (p99 is 12ms)": {Failing: 20, Reason: "p99 is 12ms"},
		"no rate meets p99<10ms, failed<1%: no transaction succeeded":      {Reason: "no transaction succeeded"},
		"the search for p99<10ms, failed<1% did not finish":                {Unfinished: true},
	} {
		last := newRun("trial=2 rate=20", "", nil)
		last.Events, want.Objective = []*stream.Event{{Kind: stream.EventCapacity, Message: "capacity: " + message}}, objective
		searches := Searches([]*Run{newRun("clients=1", "", nil), newRun("trial=1", "", nil), last})
		equal(t, "searches and trials", []int{len(searches), len(searches[0].Trials)}, []int{1, 2})
		equal(t, message, searches[0].Answer, &want)
	}
}
