package report

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// experiment has four rounds, in which the second value halves the throughput by a slow UPDATE.
func experiment(label string, others ...string) *streamtest.Log {
	log := new(streamtest.Log)
	for round := range 4 {
		for side, value := range []string{"old", "new"} {
			slow := time.Duration(1+side) * 4 * ms
			log.Details = &stream.Details{Statements: []stream.Statement{{Query: "UPDATE t", Calls: 10, Millis: float64(10 + 90*side), BlocksHit: int64(30 + 900*side)}}}
			log.Open(stream.PhaseRun, append(others, label+"="+value, repeat(round))...).Steady(0, 1, 20/(1+side), slow).
				Window(0, 1, "UPDATE", slices.Repeat([]time.Duration{slow}, 20/(1+side))...).Close(1)
		}
	}
	return log
}

func TestAnExperimentOpensWithItsVerdictAndWhatGotSlower(t *testing.T) {
	r := reportOn(t, experiment("work_mem"))
	want(t, r.Answer.Findings, "[work_mem=new against work_mem=old: worse: tps -50.0% (-50.0% to -50.0%)]")
	wantIn(t, "what got slower", tableIn(t, r.Answer.Findings[0].Tables, "What got slower").Shown.CSV(), "UPDATE t,+9.5 ms")
	want(t, r.Captions(), fmt.Sprint(r.Answer.Findings))
}

func TestOnlyAPlainLabelIsComparedUnasked(t *testing.T) {
	want(t, reportOn(t, experiment("clients")).Captions(), "[]")
	log := new(streamtest.Log).Run(5, ms, "a=1", "b=1", repeat(0)).Run(5, ms, "a=2", "b=1", repeat(0)).Run(9, ms, "a=1", "b=2", repeat(0))
	want(t, reportOn(t, log).Answer.Findings, "[Transactions per second range from 5 (a=1, b=1) to 9 (a=1, b=2). "+
		"For a verdict, name the label to compare: --compare a or b.]")
}

func outageLog(log *streamtest.Log, labels ...string) *streamtest.Log {
	log.Open(stream.PhaseRun, labels...)
	for at := range 5 {
		log.Sample(float64(at), stream.SourceServer, "wal_bytes_total", 1024*float64(at)).Sample(float64(at), stream.SourceHost, "cpu_percent", 50).Steady(at, at+1, 2, ms)
	}
	return log.Event(2.75, stream.EventConnectionBack, "", 500*ms).Close(5)
}

func TestAnOutageIsToldByTheClockAndIsAGapInTheServersPanels(t *testing.T) {
	r := reportOn(t, outageLog(&streamtest.Log{Note: "commit 4f2a"}))
	want(t, r.Answer.Findings, "[2 transactions a second for 5 s, with a p99 latency of 1 ms. Outage of 500 ms from 2026-12-23 04:26:42 UTC, 2.3 s into the run. Note: commit 4f2a]")
	panels := chartOf(t, r, Metrics).Panels
	want(t, values(panels[2]), ": 0.5=1 KiB/s 1.5=1 KiB/s 2.5=– 3.5=1 KiB/s")
	want(t, values(panels[3]), "busy: 0=50% 1=50% 2=50% 3=50% 4=50%")
}

func TestComparisonsMarkOutages(t *testing.T) {
	r := reportOn(t, outageLog(new(streamtest.Log).Run(2, ms, "clients=1"), "clients=2"))
	want(t, notesOf(chartOf(t, r, Throughput)), "[outage: 2 clients 2.25 2.75]")
	want(t, notesOf(chartOf(t, r, Scaling)), "[outage 2 2]")
	want(t, values(chartOf(t, r, Bars).Panels[2]), ": 0=0 ns 1=500 ms")
}

func TestTheOfferedRateFollowsTheShape(t *testing.T) {
	log := &streamtest.Log{Shape: stream.Shape{{DurationMicros: 2e6, From: 0, To: 8}}}
	want(t, values(chartOf(t, reportOn(t, log.Run(3, ms)), Throughput).Panels[0]), "successful: 0.5=3 1.5=3; offered: 0.5=2 1.5=6")
	want(t, values(chartOf(t, reportOn(t, log.Run(5, ms)), Throughput).Panels[0]), "run 1: 0.5=3 1.5=3; run 2: 0.5=5 1.5=5; offered: 0.5=2 1.5=6")
}

func TestTrialsAreMarkedOnThePercentileThatWasSearchedOn(t *testing.T) {
	log := new(streamtest.Log).Set("objective", "p95<5ms")
	for i, latency := range []time.Duration{2 * ms, 9 * ms} {
		log.Open(stream.PhaseRun, fmt.Sprint("trial=", i+1), fmt.Sprint("rate=", 10*(i+1))).Steady(0, 1, 10, latency).
			Keyed(1, stream.Event{Kind: stream.EventTrial, Trial: &stream.Trial{Passed: i == 0, Findings: "words"}}).Close(1)
	}
	r := reportOn(t, log)
	panel := chartOf(t, r, Rate).Panels[0]
	panel.Series = slices.DeleteFunc(panel.Series, func(s chart.Series) bool {
		return !slices.Contains([]string{"pass", "fail", "p95", "p95 limit"}, s.Name)
	})
	want(t, values(panel), "pass: 10=2 ms; fail: 20=9 ms; p95: 10=2 ms 20=9 ms; p95 limit: 10=5 ms 20=5 ms")
	want(t, tableOf(t, r.Overview[0], "Trials").Shown.Rows, "[[trial 1 10 10 2 ms pass words] [trial 2 20 10 9 ms fail words]]")
}

func TestFailuresAreCountedBySQLSTATEOverAllRepeats(t *testing.T) {
	log := &streamtest.Log{Details: &stream.Details{Errors: map[string]stream.Errors{"23505": {Count: 2, Example: "=duplicate"}, "40P01": {Count: 5, Example: "deadlock"}}}}
	table := tableOf(t, reportOn(t, log.Run(1, ms, repeat(0)).Run(1, ms, repeat(1))).Details[0], "Why transactions failed")
	want(t, table.Sheet.CSV(), "SQLSTATE,failed,example\n40P01,10,deadlock\n23505,4,'=duplicate\n")
}

func TestARankingOfEnginesHasItsConditionsBesideIt(t *testing.T) {
	log := &streamtest.Log{Details: &stream.Details{Storage: map[string]float64{"write_amp": 3.5, "peak_memory_bytes": 2 << 20}}}
	log.Set("pebble.differs.write_stalls", "it counts pauses").Set("memtable_size", "64M").Set("pebble.mem_table_size", "1G").Run(1, ms, "engine=pebble:big")
	log.Details = nil
	section := reportOn(t, log.Set("sync", "true").Run(9, ms, "engine=skiplist")).Overview[0]
	want(t, tableOf(t, section, "Settings that decide the result").Sheet.CSV(), "for,data,memtable_size\npebble:big,on disk,1G\nskiplist,in memory,–\n")
	want(t, tableOf(t, section, "How the engines differ").Shown.Rows, "[[pebble it counts pauses]]")
	want(t, tableOf(t, section, "Storage figures").Shown.Rows, "[[pebble:big 3.5 2 MiB] [skiplist – –]]")
}

func TestABackgroundFollowsItsForeground(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Open(stream.PhaseBackground, "workload=writes").Steady(0, 1, 5, ms).Close(1).Run(9, ms, "workload=reads"))
	want(t, []string{r.Title, r.Overview[0].Title, r.Overview[1].Title}, "[reads reads writes in the background]")
}

func TestWhereEnginesCannotBeMatchedAnotherLabelIsSuggested(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Run(1, ms, "engine=a", "a.x=1", repeat(0)).Run(1, ms, "engine=a", "a.x=2", repeat(0)).Run(1, ms, "engine=b", repeat(0)))
	want(t, r.Answer.Findings[1], "For a verdict, name the label to compare: --compare a.x.")
}

func TestNightlyRunsAreATrend(t *testing.T) {
	log := new(streamtest.Log)
	for night := range 12 {
		log.Note = fmt.Sprint("commit ", night)
		log.Set("scale", fmt.Sprint(2+night/7)).Run(50-night/7*10, ms, repeat(0)).Wait(24*time.Hour - 2*time.Second)
	}
	r := reportOn(t, log)
	want(t, r.Answer.Findings, "[From 2026-12-30 04:26:40 UTC, tps went from 50 to 40 (-20.0%). What differs there: scale was 2 and is 3; note was commit 6 and is commit 7.]")
	want(t, []any{len(r.Answer.Notes), r.Answer.Notes[0].Run}, "[1 scale=3, repeat 1]") // only the newest night has any
	levels := chartOf(t, r, Trend).Panels[0].Series[0].Points
	want(t, []any{len(levels), chart.Clock.Format(levels[7].X), levels[6].Y, levels[7].Y, len(r.Details)}, "[12 2026-12-30 04:26:40 50 40 0]")
}
