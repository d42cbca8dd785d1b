package result

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// profiled returns rounds of 1,000 transactions on two sides. Side 0 is the old one.
func profiled(rounds int, fill func(run *Run, side int)) *Comparison {
	var runs []*Run
	for side := range 2 {
		for _, run := range repeats(fmt.Sprint("t=", side), "", slices.Repeat([]float64{1000}, rounds)...) {
			fill(run, side)
			runs = append(runs, run)
		}
	}
	return CompareLabel(runs, "t", "", Criteria{}).List[0]
}

func namesOfCauses(c *Comparison) (names []string) {
	slower, faster := c.Causes()
	for _, cause := range slices.Concat(slower, faster) {
		names = append(names, cause.Name)
	}
	return names
}

func timed(query string, millis float64) stream.Statement {
	return stream.Statement{Query: query, Calls: 1000, Millis: millis}
}

func TestWhatVersionsSpellDifferentlyIsNoCause(t *testing.T) {
	c := profiled(4, func(run *Run, side int) {
		run.Versions = map[string]string{"server": []string{"14.2", "18beta1"}[side]}
		run.Details.Waits = []map[string]float64{
			{"IO/WALSync": 50, "IO/DataFileRead": 30, "LWLock/WALWrite": 20, "IO/WALWrite": 9},
			{"IO/WalSync": 50, "IO/DataFileRead": 5, "IO/AioIoCompletion": 25, "LWLock/WALWrite": 20, "IO/WalWrite": 19},
		}[side]
		for _, query := range [][]string{
			{"END", "SAVEPOINT a", "SET x TO on", "select a+$1", "START TRANSACTION READ ONLY"},
			{"commit", "SAVEPOINT $1", "set x = $1", "SELECT a + $1", "begin read only"},
		}[side] {
			run.Details.Statements = append(run.Details.Statements, timed(query, 100))
		}
	})
	equal(t, "causes", namesOfCauses(c), []string{"IO/WalWrite"})
}

func TestAStatementBelowTheCutIsNotTakenForZero(t *testing.T) {
	c := profiled(4, func(run *Run, side int) {
		for i := range stream.MostStatements - 2 {
			run.Details.Statements = append(run.Details.Statements, timed(fmt.Sprint("steady", i), 100))
		}
		run.Details.Statements = append(run.Details.Statements, [][]stream.Statement{
			{timed("near the cut", 99), timed("also near", 99)},
			{timed("just as near", 99), timed("far slower", 900)},
		}[side]...)
	})
	equal(t, "causes", namesOfCauses(c), []string{"far slower"})
	slower, _ := c.Causes()
	equal(t, "its old cost", slower[0].Old, Cost{Millis: 0.099, AtMost: true})
}

func TestStatementsThatWereResetNameNoCause(t *testing.T) {
	c := profiled(4, func(run *Run, side int) {
		run.Details.Statements = []stream.Statement{timed("q", []float64{900, 100}[side])}
		if side == 1 {
			run.Warnings = []warning.Warning{{Kind: warning.StatementsLost}}
		}
	})
	equal(t, "causes", namesOfCauses(c), nil)
}

func TestOnlyWhatStandsOutFromTheNoiseIsACause(t *testing.T) {
	const trials = 300
	random := rand.New(rand.NewPCG(1, 2))
	// Twenty statements and as many waits vary by 15% from run to run.
	experiment := func(slowdown float64) []string {
		return namesOfCauses(profiled(8, func(run *Run, side int) {
			run.Details.Waits = map[string]float64{}
			for i := range 20 {
				millis := 1000 / float64(i+1) * math.Exp(0.15*random.NormFloat64())
				if side == 1 && i == 4 {
					millis *= slowdown
				}
				run.Details.Statements = append(run.Details.Statements, timed(fmt.Sprint("q", i), millis))
				run.Details.Waits[fmt.Sprint("w", i)] = 100 / float64(i+1) * math.Exp(0.15*random.NormFloat64())
			}
		}))
	}
	var invented, found float64
	for range trials {
		if len(experiment(1)) > 0 {
			invented++
		}
		if slices.Contains(experiment(2), "q4") {
			found++
		}
	}
	if t.Logf("of %d: %g invented, %g found", trials, invented, found); invented > 0.07*trials || found < 0.9*trials {
		t.Error("want a cause between equals in about 5%, and a doubled statement found in 90%")
	}
}

func TestAFewSamplesOfAWaitAreNoCause(t *testing.T) {
	c := profiled(3, func(run *Run, side int) {
		run.Details.Waits = map[string]float64{"CPU": 1, "Lock/tuple": 0.1 * float64(side)}
	})
	equal(t, "causes", namesOfCauses(c), nil)
}

func TestServersDifferInTheValuesInEffect(t *testing.T) {
	server := func(version, settings, defaults string) []*Run {
		run := newRun("", settings, nil)
		run.Defaults = pairs(defaults)
		run.Versions = map[string]string{"server": version}
		return []*Run{run}
	}
	for _, c := range []struct {
		what          string
		before, after []*Run
		want          string
	}{
		{"a default that changed",
			server("14.2", "server.shared_buffers=128MB", "server.data_checksums=off server.log_connections=off server.gone=1"),
			server("18.1", "", "server.shared_buffers=128MB server.data_checksums=on server.log_connections= server.io_workers=3"),
			"[{server.data_checksums off on setting}]"},
		{"against a default", server("18.1", "server.work_mem=8MB", "server.a=1"), server("18.1", "", "server.a=1 server.work_mem=4MB"),
			"[{server.work_mem 8MB 4MB setting}]"},
		{"overridden", server("18.1", "server.work_mem=8MB set.work_mem=1GB", ""), server("18.1", "set.work_mem=1GB", "server.work_mem=4MB"), "[]"},
		{"older streams", server("14.2", "server.shared_buffers=128MB server.a=1", ""), server("18.1", "server.a=1", ""), "[]"},
		{"an older stream and a newer", server("18.1", "server.a=1", ""), server("18.1", "server.a=2", "server.b=1"), "[{server.a 1 2 setting}]"},
		{"no probe", server("18.1", "", ""), server("18.1", "server.a=1", "server.b=1"), "[]"},
	} {
		settings := slices.DeleteFunc(Differences(c.before, c.after), func(d Difference) bool { return d.Category != "setting" })
		equal(t, c.what, fmt.Sprint(settings), c.want)
	}
}
