package result

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// workExperiment returns rounds of the targets a and b, of which b is twice as
// fast. fill gives a run its work.
func workExperiment(rounds int, fill func(run *Run, isB bool, round int)) []*Run {
	var runs []*Run
	for round := range rounds {
		for side, target := range []string{"a", "b"} {
			run := &Run{Outcome: stream.Complete}
			run.Phase = stream.PhaseRun
			run.StartMicros = int64(len(runs))
			run.Labels = map[string]string{"target": target, RepeatLabel: strconv.Itoa(round + 1)}
			run.Settings = map[string]string{"database": target}
			run.Parts = map[input.Key]Figures{{}: {figure.OK: 1000, figure.Failed: 0, figure.Skipped: 0, figure.TPS: float64(1000*(side+1) + round)}}
			fill(run, side == 1, round)
			runs = append(runs, run)
		}
	}
	return runs
}

func compareTargets(runs []*Run, criteria Criteria) *Comparison {
	return CompareLabel(runs, "target", "a", criteria).List[0]
}

func pickSide[T any](isB bool, a, b T) T {
	if isB {
		return b
	}
	return a
}

func steadyWork(calls, rowsPerCall int64, reads ...string) []stream.Work {
	work := stream.Work{Name: "s.sql", Command: 2, Calls: calls, Rows: calls * rowsPerCall, Reads: reads}
	if rowsPerCall == 0 {
		work.Empty = calls
	}
	return []stream.Work{work}
}

func tableOf(rows int64, resized bool) []stream.Table {
	return []stream.Table{{Name: "t", Rows: &rows, Resized: resized}}
}

func TestWhatMakesAComparisonInvalid(t *testing.T) {
	type filler = func(run *Run, isB bool, round int)
	rowsPerCall := func(a, b int64) filler {
		return func(run *Run, isB bool, _ int) { run.Details.Work = steadyWork(100, pickSide(isB, a, b)) }
	}
	tableRows := func(a, b int64, resized bool) filler {
		return func(run *Run, isB bool, _ int) { run.Details.Tables = tableOf(pickSide(isB, a, b), resized) }
	}
	tries := func(a, b stream.Tries) filler {
		return func(run *Run, isB bool, round int) {
			if round == 0 {
				run.Details.Tries = []stream.Tries{pickSide(isB, a, b)}
				run.Details.Tries[0].Name = "s.sql"
			}
		}
	}
	hits := func(a, b float64) filler {
		return func(run *Run, isB bool, _ int) {
			run.Total()[figure.Hits] = pickSide(isB, a, b)
			run.Total()[figure.Misses] = 10_000 - pickSide(isB, a, b)
		}
	}
	lostSetting := func(run *Run, _ bool, _ int) {
		run.Details.Flaws = []stream.Flaw{{Kind: stream.FlawSetting, Subject: "work_mem", Reason: "work_mem did not hold"}}
	}
	with := func(fill filler, setting, a, b string) filler {
		return func(run *Run, isB bool, round int) {
			fill(run, isB, round)
			run.Settings[setting] = pickSide(isB, a, b)
		}
	}
	for name, test := range map[string]struct {
		fill   filler
		reason string // empty if the speed is judged
		shown  int
		waived bool // by DifferentWork
	}{
		"equal rows":           {fill: rowsPerCall(10, 10)},
		"no rows":              {rowsPerCall(10, 0), "command 2 of s.sql has 0 rows a call with target=b", 1, true},
		"half as many again":   {rowsPerCall(10, 15), "command 2 of s.sql", 1, true},
		"a little more":        {fill: rowsPerCall(10, 14), shown: 1},
		"a varied variable":    {fill: with(rowsPerCall(10, 100), "define.n", "10", "100"), shown: 1},
		"another load":         {with(with(rowsPerCall(10, 100), "define.n", "10", "100"), "suite", "x", "x"), "command 2", 1, true},
		"an empty table":       {tableRows(3, 0, false), "table t has 0 rows", 1, true},
		"a smaller table":      {tableRows(150_000, 100_000, true), "table t", 1, true},
		"a queue":              {fill: tableRows(900, 0, true), shown: 1},
		"the hit rate":         {hits(9000, 100), "the hit rate is 1% with target=b, but 90%", 1, true},
		"a near hit rate":      {fill: hits(9000, 8000), shown: 1},
		"always failed":        {fill: tries(stream.Tries{OK: 50}, stream.Tries{Failed: 3}), reason: "script s.sql failed all 3 times with target=b"},
		"failed on both sides": {fill: tries(stream.Tries{Failed: 5}, stream.Tries{Failed: 5}), reason: "10 times on both sides"},
		"bad luck":             {fill: tries(stream.Tries{OK: 2, Failed: 2}, stream.Tries{Failed: 3})},
		"a varied setting":     {fill: with(lostSetting, "set.work_mem", "4MB", "64MB"), reason: "work_mem did not hold"},
		"a shared setting":     {fill: lostSetting},
		"no estimate": {fill: func(run *Run, isB bool, _ int) {
			run.Details.Tables = pickSide(isB, tableOf(1e6, false), []stream.Table{{Name: "t"}})
		}},
		"one failed restore": {func(run *Run, isB bool, round int) {
			run.Details.Tables = tableOf(pickSide[int64](isB && round == 2, 1e6, 0), true)
		}, "table t has 0 rows", 1, true},
		"a table that the faster side fills faster": {fill: func(run *Run, isB bool, _ int) {
			run.Details.Tables = tableOf(0, true)
			run.Details.Work = steadyWork(100, pickSide[int64](isB, 50, 100), "t")
		}, shown: 1},
	} {
		runs := workExperiment(4, test.fill)
		c := compareTargets(runs, Criteria{})
		want := pickSide(test.reason != "", Better, Invalid)
		if c.Verdict != want || !strings.Contains(c.Reason, test.reason) || len(c.Work) != test.shown {
			t.Errorf("%s: got %q and %+v", name, c.Answer(), c.Work)
		}
		limit := Limit{Figure: figure.TPS, Percent: 99}
		if failed := c.Judge(limit, []Limit{limit}) == Failed; failed != (want == Invalid) {
			t.Errorf("%s: the gate fails: %t", name, failed)
		}
		allowed := compareTargets(runs, Criteria{DifferentWork: true})
		if allowed.Verdict != pickSide(test.waived, want, Better) || len(allowed.Work) != test.shown {
			t.Errorf("%s, with different work: got %q and %+v", name, allowed.Answer(), allowed.Work)
		}
	}
}

func TestATableThatGrowsInOneDatabaseIsOnlyShown(t *testing.T) {
	for _, test := range []struct {
		first, second int64
		invalid       bool
	}{{30_000, 90_000, false}, {90_000, 30_000, true}, {0, 90_000, true}} {
		c := compareTargets(workExperiment(1, func(run *Run, isB bool, _ int) {
			run.Settings["database"] = "shop"
			run.Details.Tables = tableOf(pickSide(isB, test.first, test.second), true)
		}), Criteria{})
		if (c.Verdict == Invalid) != test.invalid || len(c.Work) != 1 {
			t.Errorf("%+v: got %q and %+v", test, c.Answer(), c.Work)
		}
	}
}

// noisyWork draws a run of 30 commands with few calls or many. Their rows are
// rare, skewed or spread evenly, and in a run all may be off by some factor.
func noisyWork(random *rand.Rand, calls int, factor float64) []stream.Work {
	draws := []func() float64{
		func() float64 { return math.Floor(random.Float64() + 0.02*factor) },
		func() float64 { return math.Floor(random.Float64() + 0.4*factor) },
		func() float64 { return math.Round(factor * float64(5+random.IntN(11))) },
		func() float64 { return math.Floor(factor * 3 * random.ExpFloat64()) },
		func() float64 { return math.Floor(factor * math.Exp(2*random.NormFloat64())) },
	}
	all := make([]stream.Work, 30)
	for i := range all {
		work := &all[i]
		work.Name = "s.sql"
		work.Command = i + 1
		for range 1 + random.IntN(calls) {
			rows := draws[i%len(draws)]()
			work.Calls++
			work.Rows += int64(rows)
			work.RowsSquared += rows * rows
			if rows == 0 {
				work.Empty++
			}
		}
	}
	return all
}

func TestEqualsAreHardlyEverInvalid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	shareInvalid := func(trials, rounds, calls int, factorOfB float64) float64 {
		invalid := 0
		for range trials {
			runs := workExperiment(rounds, func(run *Run, isB bool, _ int) {
				luck := math.Exp(0.08 * random.NormFloat64())
				run.Details.Work = noisyWork(random, calls, luck*pickSide(isB, 1, factorOfB))
			})
			if compareTargets(runs, Criteria{}).Verdict == Invalid {
				invalid++
			}
		}
		return float64(invalid) / float64(trials)
	}
	for _, rounds := range []int{1, 2, 4} {
		for _, calls := range []int{3, 20, 200} {
			if share := shareInvalid(300, rounds, calls, 1); share >= 0.01 {
				t.Errorf("%d rounds of up to %d calls: %.1f%% of equals are invalid", rounds, calls, 100*share)
			}
		}
		if share := shareInvalid(50, rounds, 200, 2); share < 0.9 {
			t.Errorf("%d rounds: twice the rows are invalid in only %.0f%%", rounds, 100*share)
		}
	}
}

func TestAnEmptyTableFailsEveryNightUntilItIsFilled(t *testing.T) {
	history := new(History)
	for night, rows := range []int64{1000, 1100, 0, 0, 1200} {
		run := &Run{Outcome: stream.Complete, Details: stream.Details{Tables: tableOf(rows, false)}}
		history.Points = append(history.Points, &Configuration{Runs: []*Run{run}})
		if c := history.NewestAgainstValid(Criteria{}); (c != nil) != (rows == 0) {
			t.Errorf("night %d: got %+v", night+1, c)
		}
	}
}
