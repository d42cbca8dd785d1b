package result

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// noisy returns the figures of a run at a speed, each with 3% noise of its own:
// the worst case for false alarms.
func noisy(random *rand.Rand, speed float64) Figures {
	noise := func() float64 { return 1 + 0.03*random.NormFloat64() }
	return Figures{"tps": 1000 * speed * noise(), "mean": noise() / speed, "p50": noise() / speed, "p99": 3 * noise() / speed,
		"ok": 1e4, "samples": 1e4, "failed": 0, "skipped": 0}
}

// experiment returns ten rounds in mirrored order, on a machine that slows by 20%.
func experiment(random *rand.Rand, speedOfB float64) (runs []*Run) {
	for i := range 20 {
		target, speed := "a", 1-0.2*float64(i)/19
		if i%4 == 1 || i%4 == 2 {
			target, speed = "b", speed*speedOfB
		}
		runs = append(runs, newRun(fmt.Sprintf("target=%s repeat=%d", target, i/2+1), "", noisy(random, speed)))
		runs[i].StartMicros = int64(i)
	}
	return runs
}

func TestVerdictsUnderNoiseAndDrift(t *testing.T) {
	const experiments = 1000
	random := rand.New(rand.NewPCG(1, 2))
	shares := func(speed float64) map[Verdict]float64 {
		found := map[Verdict]float64{}
		for range experiments {
			found[CompareLabel(experiment(random, speed), "target", "", Criteria{}).List[0].Verdict] += 100.0 / experiments
		}
		return found
	}
	equals, slowed := shares(1), shares(0.95)
	t.Logf("between equals: %v; 5%% slower: %v", equals, slowed)
	if equals[Better]+equals[Worse] > 5 || slowed[Worse] < 85 || slowed[Better]+slowed[Same] > 0.5 {
		t.Error("want at most 5% false verdicts, and 85% of the slowdowns found")
	}
}

func TestVerdicts(t *testing.T) {
	base := repeats("t=a", "", 100, 110, 90, 80)
	for name, test := range map[string]struct {
		runs   []*Run
		failed []float64
		want   string
	}{
		"a lead smaller than the drift": {repeats("t=b", "", 105, 115, 95, 84), nil, "better: tps +5.0% (+4.4% to +5.7%)"},
		"a real change, but tiny":       {repeats("t=b", "", 101, 111, 91, 81), nil, "same: tps +1.1% (+0.8% to +1.3%) is within 2%"},
		"noise":                         {repeats("t=b", "", 110, 105, 95, 80), nil, "inconclusive: tps +2.6% (-7.0% to +13.2%); this machine can resolve a change of about 14% in 4 rounds, or 6.9% in 16"},
		"a large change, in doubt":      {repeats("t=b", "", 170, 115, 160, 90), nil, "inconclusive: tps +37.3% (-11.3% to +112.6%); about 16 rounds would confirm that change; this machine can resolve a change of about 81% in 4 rounds, or 34% in 16"},
		"one round":                     {repeats("t=b", "", 200), nil, "better: tps +110.5% (+51.3% to +197.1%), assuming 10% noise between runs"},
		"one close round":               {repeats("t=b", "", 100), nil, "inconclusive: tps +5.3% (-24.4% to +48.5%), assuming 10% noise between runs; it takes at least 4 rounds"},
		"a little noise":                {repeats("t=b", "", 102, 109, 91, 79), nil, "inconclusive: tps +0.2% (-2.2% to +2.8%); about 14 rounds would decide it"},
		"one failure more":              {repeats("t=b", "", 105, 115, 95, 84), []float64{0, 0, 1, 0}, "inconclusive: tps +5.0%, but the share of failed transactions rose, by 0.25pt"},
		"fast failures":                 {repeats("t=b", "", 200, 220, 180, 160), []float64{50, 55, 45, 40}, "worse: failed +20.00pt (+20.00pt to +20.00pt)"},
		"nothing succeeds":              {repeats("t=b", "", 0, 0, 0, 0), nil, "worse: tps -100.0% (-100.0% to -100.0%); t=b did nothing in any round"},
	} {
		for i, failed := range test.failed {
			test.runs[i].Total()["failed"] = failed
		}
		equal(t, name, CompareLabel(slices.Concat(base, test.runs), "t", "", Criteria{}).List[0].Answer(), test.want)
	}
}

func TestUnderARateLatencyLeads(t *testing.T) {
	runs := slices.Concat(repeats("t=a rate=100", "", 100, 100, 100), repeats("t=b rate=100", "", 100, 100, 100))
	for i, run := range runs {
		run.Total()["mean"] = []float64{1, 1.1, 1.2, 1.5, 1.7, 1.8}[i]
	}
	equal(t, "verdict", CompareLabel(runs, "t", "", Criteria{}).List[0].Verdict, Worse)
	equal(t, "verdict with the other base", CompareLabel(runs, "t", "b", Criteria{}).List[0].Verdict, Better)
}

func TestARoundWithAnIncompleteRunIsLeftOutWhole(t *testing.T) {
	runs := slices.Concat(repeats("t=a", "", 100, 500, 100), repeats("t=b", "", 100, 3, 100))
	runs[4].Outcome = stream.Interrupted
	c := CompareLabel(runs, "t", "", Criteria{}).List[0]
	equal(t, "rounds and verdict", fmt.Sprint(c.OldRuns, c.NewRuns, c.Verdict), "2 2same")
}

func TestCausesAreRankedByTimeAddedToATransaction(t *testing.T) {
	side := func(labels string, lookupMillis float64, blocks int64) []*Run {
		runs := repeats(labels, "", 10, 10)
		for _, run := range runs {
			run.Details.Statements = []stream.Statement{{Query: "big but steady", Calls: 10, Millis: 900}, {Query: "lookup", Calls: 20, Millis: lookupMillis, BlocksHit: blocks}}
			run.Tally.Add(&input.Entry{Transactions: slices.Repeat([]stream.Transaction{{Name: "only", Latency: 1e6}}, 10)})
		}
		return runs
	}
	olds, news := side("t=a", 10, 60), side("t=b", 210, 8000)
	news[0].Details.Waits = map[string]float64{"CPU": 1} // which the other side did not record
	slower, faster := CompareLabel(slices.Concat(olds, news), "t", "", Criteria{}).List[0].Causes()
	equal(t, "slower", slower, []Cause{{CauseStatement, "lookup", 20, Cost{1, false, new(3.0), new(0.0)}, Cost{21, false, new(400.0), new(0.0)}}})
	equal(t, "faster", faster, nil)
}

// decides reports whether so many rounds between equals give a verdict.
func decides(random *rand.Rand, rounds int, noise float64) bool {
	before, after := make([]float64, rounds), make([]float64, rounds)
	for i := range rounds {
		before[i], after[i] = math.Exp(noise*random.NormFloat64()), math.Exp(noise*random.NormFloat64())
	}
	c := newChange("tps", before, after)
	c.pairedTest(before, after, alpha)
	return c.P <= leadingAlpha || max(-c.Low, c.High) <= DefaultTolerance
}

func TestTheRoundsSuggestedDecideBetweenEquals(t *testing.T) {
	const experiments = 200
	random := rand.New(rand.NewPCG(1, 2))
	var undecided, decided float64
	for range experiments {
		var runs []*Run
		for i := range 12 {
			runs = append(runs, newRun(fmt.Sprintf("t=%d repeat=%d", i%2, i/2+1), "", Figures{"tps": math.Exp(0.1 * random.NormFloat64())}))
		}
		if c := CompareLabel(runs, "t", "", Criteria{}).List[0]; c.Verdict == Inconclusive {
			if undecided++; decides(random, c.RoundsNeeded, 0.1) {
				decided++
			}
		}
	}
	if t.Logf("%g of %g", decided, undecided); decided < 0.75*undecided || undecided < experiments/2 {
		t.Error("want three in four decided")
	}
}

func TestAThroughputThatTheLoadFixesIsNoFinding(t *testing.T) {
	isFinding := func(labels string, rates ...float64) bool {
		olds := repeats(labels+" t=a", "", 100, 100, 100, 100)
		news := repeats(labels+" t=b", "", rates...)
		c := CompareLabel(append(olds, news...), "t", "", Criteria{}).List[0]
		return c.Findings()[0].Significant
	}
	equal(t, "a trifle under a set rate", isFinding("rate=100", 100.04, 100.05, 100.04, 100.05), false)
	equal(t, "a trifle in a closed loop", isFinding("", 100.04, 100.05, 100.04, 100.05), true)
	equal(t, "a side that fell behind", isFinding("rate=100", 80, 81, 80, 81), true)
}
