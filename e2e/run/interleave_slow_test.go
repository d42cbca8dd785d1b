//go:build slow

package run

import (
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/burst"
	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// The experiments run five at a time, and so are each other's noise. It takes under 3 minutes.
func TestInterleavedEqualsRarelyGetAVerdict(t *testing.T) {
	const (
		comparisons = 40
		atOnce      = 5
		mostFalse   = 4
	)
	db := loaded(t, pgtest.New(t, pgtest.Options{Version: pgtest.Latest}))
	verdicts := map[result.Verdict]int{}
	for range comparisons / atOnce {
		var processes []*harness.Process
		for range atOnce {
			const line = "-S -n -c 1 -T 1 --vary @twin=a,b --stream window --interleave 100ms --repeat auto --budget 21s"
			processes = append(processes, benchRun(t, db, line).Start())
		}
		for _, process := range processes {
			log := process.Wait().WantStatus(0).Stdout
			rounds := strings.Count(log, "#end") / 2
			if rounds < result.FewestSequentialRounds {
				t.Errorf("%d rounds could not have given a false verdict", rounds)
			}
			judged := judgeWork(t, log, "twin")
			verdicts[judged.Verdict]++
			t.Logf("%d rounds, %s: %s", rounds, judged.Verdict, judged.Reason)
		}
	}
	t.Log(verdicts)
	if verdicts[result.Better]+verdicts[result.Worse] > mostFalse || verdicts[result.Invalid] > 0 {
		t.Errorf("the verdicts on %d comparisons of equals were %v", comparisons, verdicts)
	}
}

// It ends as soon as the outcome is certain, mostly within 3 minutes.
func TestInterleavingFindsASlowdownBesideBursts(t *testing.T) {
	const (
		tries  = 10
		needed = 8
	)
	db := pgtest.New(t, pgtest.Options{Version: pgtest.Latest}).NewDB(t)
	// The round trip takes about a tenth of the time, so 11% more rows take 10% longer.
	const script = "select count(*) from generate_series(1, :rows);"
	const line = "-c 2 -T 1 --vary :rows=5000,5550 --stream window --interleave 100ms --repeat auto --budget 1m"
	var found, missed int
	for found < needed && missed <= tries-needed {
		stop := burst.Start(t.Context(), uint64(found+missed), 70*time.Second)
		began := time.Now()
		outcome := scripted(t, db, script, line).Timeout(2 * time.Minute).Run()
		took := time.Since(began)
		stop()
		judged := judgeWork(t, outcome.WantStatus(0).Stdout, "rows")
		t.Logf("after %.0f s, %s: %s", took.Seconds(), judged.Verdict, judged.Reason)
		if judged.Verdict == result.Worse && took <= time.Minute {
			found++
		} else {
			missed++
		}
	}
	if found < needed {
		t.Errorf("the slowdown was missed in %d of the first %d tries", missed, found+missed)
	}
}
