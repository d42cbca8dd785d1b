package report

import (
	"fmt"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func repeat(i int) string { return fmt.Sprint("repeat=", i+1) }

func TestAStallInOneRepeatIsTheMaximumOfAll(t *testing.T) {
	log := new(streamtest.Log)
	for i, slowest := range []time.Duration{3 * ms, 5000 * ms, 3 * ms} {
		log.Open(stream.PhaseRun, repeat(i)).Steady(0, 9, 1, 3*ms).Transaction(9.5, "t", stream.OK, slowest).Window(9, 1, "END", slowest).Close(10)
	}
	r := reportOn(t, log)
	want(t, r.Answer.Tiles[2:4], "[{Latency, p99 3 ms median of 3 runs, 3 ms to 5 s false} {Latency, max 5 s greatest of 3 runs false}]")
	want(t, r.Overview[0].Lead[0].Shown.Rows, "[[bench-run 1 1 to 1 3 ms 3 ms 3 ms 3 ms to 5 s 3 ms 5 s]]")
	want(t, r.Details[0].Title, "t")
	want(t, r.Details[0].Tables[1].Shown.Rows, "[[all transactions 100% 10 1 3 ms 3 ms 3 ms 3 ms 3 ms to 5 s 3 ms 5 s] "+
		"[END 10% 1 0.1 3 ms 3 ms 3 ms 3 ms 3 ms to 5 s 3 ms 5 s]]")
	for _, panel := range []chart.Panel{chartOf(t, r, Bars).Panels[1], chartOf(t, r, Steps).Panels[0]} {
		panel.Series = panel.Series[3:]
		want(t, values(panel), "p99.9: 0=3 ms[3 ms..5 s]; max: 0=5 s[3 ms..5 s]")
	}
}

func TestAnInterruptedRepeatIsShownMarkedAndLeftOut(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Run(10, ms, "a=1", repeat(0)).Run(12, ms, "a=1", repeat(1)).
		Open(stream.PhaseRun, "a=1", repeat(2)).Steady(0, 1, 1, ms).End(1, stream.Interrupted).
		Open(stream.PhaseRun, "a=2", repeat(0)).Steady(0, 1, 5, ms).End(1, stream.Aborted))
	want(t, r.Overview[0].Lead[0].Shown.Rows, "[[a=1 11 10 to 12 1 ms 1 ms 1 ms 1 ms to 1 ms 1 ms 1 ms 1] [a=2 (aborted) 5  1 ms 1 ms 1 ms  1 ms 1 ms 0]]")
	want(t, r.Details[0].Tables[0].Shown.Rows[2][:2], "[repeat 3 (interrupted) 1]")
	want(t, r.Answer.Warnings[0], "a=1, repeat 3: interrupted, and left out of the medians")
}

func TestAPointWithoutACompleteRunIsMarked(t *testing.T) {
	log := new(streamtest.Log).Run(10, ms, "clients=1").Open(stream.PhaseRun, "clients=2").Steady(0, 1, 5, ms).End(1, stream.Aborted)
	want(t, notesOf(chartOf(t, reportOn(t, log), Scaling)), "[aborted 2 2]")
}

func TestRunsOfAnEditedScriptAreNoRepeats(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Set("script_hash.t", "aa").Run(10, ms, repeat(0)).Set("script_hash.t", "bb").Run(30, ms, repeat(1)))
	bars := chartOf(t, r, Bars).Panels[0]
	want(t, fmt.Sprint(bars.Rows, values(bars)), "[script_hash.t=aa script_hash.t=bb]: 0=10 1=30")
	want(t, r.Answer.Warnings[0], "runs with the same labels are summed up apart, because they differ in script_hash.t")
}

func TestAWinnerIsNamedOnlyWhereTheComparisonFindsOne(t *testing.T) {
	for _, test := range []struct {
		repeats, lead, failures int
		outcome                 stream.Outcome
		headline                string
	}{
		{4, 10, 0, stream.Complete, "{Highest tps 21.5 a=2 false}"},
		{1, 2, 0, stream.Complete, "{tps 10 to 12 no clear winner: one run each proves nothing false}"},
		{4, 0, 0, stream.Complete, "{tps 11.5 no clear winner false}"},
		{4, 10, 1, stream.Complete, "{tps 11.5 to 21.5 a=1 wins the comparison, but does not always lead in this figure false}"},
		{4, 10, 0, stream.Aborted, "{tps 11.5 to 21.5 no clear winner false}"},
	} {
		log := new(streamtest.Log)
		for i := range test.repeats {
			log.Run(10+i, ms, "a=1", repeat(i)).Open(stream.PhaseRun, "a=2", repeat(i)).Steady(0, 1, 10+i+test.lead, ms)
			for range test.failures {
				log.Transaction(0.999, "t", stream.Error, ms)
			}
			log.End(1, test.outcome)
		}
		want(t, reportOn(t, log).Answer.Tiles[0], test.headline)
	}
}

func TestFailuresAndSkipsShowInComparisons(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Run(10, ms, "clients=1").Open(stream.PhaseRun, "clients=2").Steady(0, 1, 5, ms).
		Transaction(1, "t", stream.Error, ms).Transaction(1, "t", stream.Deadlock, ms).Transaction(1, "t", stream.Skipped, 0).Close(1))
	bars, scaling := chartOf(t, r, Bars), chartOf(t, r, Scaling)
	want(t, headings(bars), "Throughput|Latency|Failed|Skipped")
	want(t, []string{values(bars.Panels[2]), values(scaling.Panels[3])}, "[: 0=0% 1=25% : 1=0% 2=12.5%]")
	want(t, r.Overview[0].Lead[0].Shown.Rows[1][7:], "[2 25 1 12.5]")
}

func TestASearchKeepsItsAnswerBesideASweep(t *testing.T) {
	verdict := stream.Event{Kind: stream.EventTrial, Trial: &stream.Trial{Passed: true}}
	answer := stream.Event{Kind: stream.EventCapacity, Message: "any words", Capacity: &stream.Capacity{Objective: []string{"p99<5ms"}, Rate: 20}}
	r := reportOn(t, new(streamtest.Log).Run(90, ms, "clients=1").Run(95, ms, "clients=2").
		Open(stream.PhaseRun, "clients=1", "trial=1", "rate=10").Steady(0, 1, 10, ms).Keyed(1, verdict).Close(1).
		Open(stream.PhaseRun, "clients=1", "trial=2", "rate=20").Steady(0, 1, 20, ms).Keyed(1, verdict).Keyed(1, answer).Close(1))
	want(t, []string{r.Answer.Tiles[0].Value, r.Answer.Tiles[1].Label, r.Answer.Tiles[1].Value}, "[90 to 95 Capacity 20]")
	want(t, notesOf(chartOf(t, r, Rate)), "[capacity: 20/s 20 20]")
	want(t, []int{len(r.Details[3].Tables), len(r.Details[3].Charts[0].Build().Notes)}, "[1 0]") // the verdict is no incident
}

func TestOutagesArePairedByTheirKeys(t *testing.T) {
	event := func(kind, key string) stream.Event { return stream.Event{Kind: kind, Outage: key} }
	r := reportOn(t, new(streamtest.Log).Open(stream.PhaseRun).Steady(0, 1, 5, ms).Keyed(1, event(stream.EventConnectionLost, "a")).
		Keyed(2, event(stream.EventConnectionLost, "b")).Keyed(3, event(stream.EventConnectionBack, "b")).Close(10))
	want(t, r.Answer.Tiles[5], "{Without a connection 9 s in 1 outage true}")
}

func TestANoteNamesRunsThatHaveNoLabels(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Run(1, ms).Run(10, ms).Run(1, ms))
	want(t, r.Answer.Notes[0].Run+"; "+r.Answer.Notes[1].Run, "run 1 and 1 other run; run 2")
}
