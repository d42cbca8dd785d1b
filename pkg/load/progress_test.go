package load

import (
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestTheProgressLineFitsWithoutCuttingItsEstimate(t *testing.T) {
	line := progressLine{position: "run 7 of 16", time: "1m20s left", rate: "12.3k tps", p99: "p99 1.23 ms", labels: "jit=on",
		estimate: &result.Change{Figure: "tps", Percent: 3.1, Low: -0.4, High: 6.7}}
	for width, want := range map[int]string{
		100: "run 7 of 16, 1m20s left, 12.3k tps, p99 1.23 ms, jit=on; not final: tps +3.1% (-0.4% to +6.7%)",
		80:  "run 7 of 16, 1m20s left, 12.3k tps, p99 1.23 ms; not final: tps -0.4% to +6.7%",
		75:  "run 7 of 16, 1m20s left, 12.3k tps, p99 1.23 ms; not final: tps -0.4..+6.7%",
		70:  "run 7 of 16, 1m20s left, 12.3k tps; not final: tps -0.4% to +6.7%",
		50:  "run 7 of 16, 1m20s left, 12.3k tps, p99 1.23 ms",
		12:  "run 7 of 16",
	} {
		if got := line.fit(width); got != want {
			t.Errorf("in %d columns:\n got %s\nwant %s", width, got, want)
		}
	}
}

func TestTimeLeft(t *testing.T) {
	at := func(phase stream.Phase, elapsed, duration time.Duration) *shownRun {
		return &shownRun{run: &Run{spec: &Spec{Phase: phase, Duration: duration}, start: time.Now().Add(-elapsed)}}
	}
	const minute = time.Minute
	for name, test := range map[string]struct {
		progress *progress
		open     []*shownRun
		want     time.Duration
	}{
		"the first run":   {&progress{agenda: Agenda{Runs: 4, Each: 10 * minute}}, []*shownRun{at(stream.PhaseRun, 3*minute, 10*minute)}, 37 * minute},
		"the one warm-up": {&progress{agenda: Agenda{Runs: 4, Each: 10 * minute}}, []*shownRun{at(stream.PhaseWarmup, minute, 5*minute)}, 44 * minute},
		"one of many warm-ups": {&progress{agenda: Agenda{Runs: 4, Each: 15 * minute, WarmsEach: true}},
			[]*shownRun{at(stream.PhaseWarmup, minute, 5*minute)}, 59 * minute},
		"a run after its warm-up": {&progress{agenda: Agenda{Runs: 4, Each: 15 * minute, WarmsEach: true}},
			[]*shownRun{at(stream.PhaseRun, 2*minute, 10*minute)}, 53 * minute},
		"slow set-ups": {&progress{agenda: Agenda{Runs: 4, Each: 10 * minute}, ended: 2, wallClock: 30 * minute},
			[]*shownRun{at(stream.PhaseRun, 5*minute, 10*minute)}, 35 * minute},
		"in turns": {&progress{agenda: Agenda{Runs: 4, Each: 10 * minute}},
			[]*shownRun{at(stream.PhaseRun, 5*minute, 10*minute), at(stream.PhaseRun, 5*minute, 10*minute)}, 30 * minute},
	} {
		test.progress.open = test.open
		test.progress.begun = test.progress.ended
		if test.open[0].isMeasured() {
			test.progress.begun += len(test.open)
		}
		if got, _ := test.progress.timeLeft(test.open[0]); got.Round(minute) != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
