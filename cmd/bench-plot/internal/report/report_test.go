package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/chart"
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/streamtest"
	"github.com/benchpipe/benchpipe/internal/answer"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestAStallIsZeroThroughputAndAGapInLatency(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Open(stream.PhaseRun).
		Transaction(0.2, "t", stream.OK, ms).Transaction(3.5, "t", stream.OK, 3200*ms).Close(4))
	want(t, values(chartOf(t, r, Throughput).Panels[0]), "successful: 0.5=1 1.5=0 2.5=0 3.5=1")
	latency := chartOf(t, r, Latency).Panels[0]
	latency.Series = latency.Series[len(latency.Series)-1:]
	want(t, values(latency), "max: 0.5=1 ms 1.5=– 2.5=– 3.5=3.2 s")
}

func TestTheLastSliverOfARunIsNeitherDipNorSpike(t *testing.T) {
	for _, inSliver := range []int{0, 4} {
		log := new(streamtest.Log).Open(stream.PhaseRun).Steady(0, 2, 2000, ms)
		for range inSliver {
			log.Transaction(2.0005, "t", stream.OK, 50*ms)
		}
		r := reportOn(t, log.Close(2.001))
		points := chartOf(t, r, Throughput).Panels[0].Series[0].Points
		if len(points) != 2 || points[1].Y < 1995 || points[1].Y > 2005 {
			t.Errorf("with %d in the sliver, the throughput is %v", inSliver, points)
		}
		if inSliver > 0 {
			latency := chartOf(t, r, Latency).Panels[0].Series
			want(t, []string{chart.Duration.Format(latency[0].Points[1].Y), chart.Duration.Format(latency[len(latency)-1].Points[1].Y)}, "[1 ms 50 ms]")
		}
		heatmap := chartOf(t, r, Heatmap).Panels[0].Heatmap
		var counted int64
		for _, count := range slices.Concat(heatmap.Counts...) {
			counted += count
		}
		want(t, []int64{int64(len(heatmap.Counts)), counted}, fmt.Sprint([]int{2, 4000 + inSliver}))
	}
}

func TestAPartialLastWindowDividesByItsOwnLength(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseRun).Steady(0, 1, 4, ms).Transaction(1.1, "t", stream.OK, ms).Close(1.5)
	want(t, values(chartOf(t, reportOn(t, log), Throughput).Panels[0]), "successful: 0.5=4 1.25=2")
}

func TestQuickFailuresAreShownAndDoNotFlatterTheLatency(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseRun)
	for range 6 {
		log.Transaction(0.03, "t", stream.Error, ms)
	}
	r := reportOn(t, log.Transaction(0.04, "t", stream.Skipped, 0).Steady(0, 1, 4, 20*ms).Close(1))
	want(t, values(chartOf(t, r, Throughput).Panels[1]), "failures: 0=6 1=6; skips: 0=1 1=1")
	want(t, r.Answer.Tiles, "[{Throughput 4 transactions/s false} {Latency, p50 20 ms  false} {Latency, p99 20 ms  false} "+
		"{Latency, max 20 ms  false} {Failed 6 54.5% of 11 true} {Skipped 1 9.09% of 11 true}]")
	want(t, r.Answer.Findings[1], "6 of 11 transactions failed (54.5%), which the latencies leave out.")
	wantIn(t, "the notes", fmt.Sprint(r.Answer.Notes), "too few samples for p50 (needs 20)")
}

func TestWarmUpAndEventsLieOnTheTimeAxisAndOutsideTheTotals(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Open(stream.PhaseWarmup, "clients=4").Steady(0, 2, 1, 900*ms).Close(2).
		Open(stream.PhaseRun, "clients=4", "repeat=1").Steady(0, 1, 1000, ms).
		Event(1, stream.EventCheckpoint, "", 0).Event(1.75, stream.EventConnectionBack, "", 500*ms).
		Event(2, stream.EventWarning, "the generator was saturated", 0).Close(2))
	c := chartOf(t, r, Throughput)
	want(t, values(c.Panels[0]), "successful: -1.5=1 -0.5=1 0.5=1,000 1.5=0")
	want(t, notesOf(c), "[warm-up -2 0 checkpoint 1 1 outage 1.25 1.75]")
	want(t, []answer.Tile{r.Answer.Tiles[3], r.Answer.Tiles[5]}, "[{Latency, max 1 ms  false} {Without a connection 500 ms in 1 outage true}]")
	want(t, r.Answer.Warnings, "[the generator was saturated]")
}

func TestTheSpectrumStopsWhereTheSamplesDo(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseRun)
	for i := range 1000 {
		log.Transaction(0.5, "t", stream.OK, time.Duration(i+1)*ms)
	}
	points := chartOf(t, reportOn(t, log.Close(1)), Spectrum).Panels[0].Series[0].Points
	first, last := points[0], points[len(points)-1]
	want(t, []string{chart.Nines.Format(first.X), chart.Duration.Format(first.Y), chart.Nines.Format(last.X), chart.Duration.Format(last.Y)},
		"[50% 500 ms 99.9% 999 ms]")
}

func TestOneSlowTransactionShowsInTheHeatmapOfALongRun(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseRun).Steady(0, 777, 5, ms).Transaction(777, "t", stream.OK, time.Second).Steady(777, 3000, 5, ms)
	heatmap := chartOf(t, reportOn(t, log.Close(3000)), Heatmap).Panels[0].Heatmap
	var found []string
	for i, column := range heatmap.Counts {
		if count := column[len(column)-1]; count > 0 {
			found = append(found, fmt.Sprint(count, heatmap.XEdges[i:i+2]))
		}
	}
	want(t, found, "[1 [768 784]]")
}

func TestStepsAreRankedByTimeWithoutAssignments(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Open(stream.PhaseRun).Steady(0, 1, 2, 9*ms).
		Window(0, 1, `1: \set a 1`, ms, ms).Window(0, 1, "END", ms, ms).Window(0, 1, "UPDATE", 8*ms, 8*ms).Close(1))
	panel := chartOf(t, r, Steps).Panels[0]
	panel.Series = panel.Series[:1]
	want(t, fmt.Sprint(panel.Rows, values(panel)), "[UPDATE END]p50: 0=8 ms 1=1 ms")
	want(t, r.Answer.Tiles[0].Value, "2")
}

func TestComparedStepsFollowTheSlowestConfiguration(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).
		Open(stream.PhaseRun, "a=1").Steady(0, 1, 1, 3*ms).Window(0, 1, "END", 2*ms).Window(0, 1, "UPDATE", ms).Close(1).
		Open(stream.PhaseRun, "a=2").Steady(0, 1, 1, 9*ms).Window(0, 1, "END", ms).Window(0, 1, "UPDATE", 8*ms).Close(1))
	want(t, chartOf(t, r, Steps).Panels[0].Rows, "[UPDATE · a=1 UPDATE · a=2 END · a=1 END · a=2]")
}

func TestAStorageFigureThatIsAlwaysZeroGetsNoPanel(t *testing.T) {
	log := &streamtest.Log{Details: &stream.Details{Storage: map[string]float64{"write_amp": 2, "read_amp": 0}}}
	for _, engine := range []string{"engine=a", "engine=b"} {
		log.Open(stream.PhaseRun, engine).Steady(0, 1, 1, ms).Sample(1, stream.SourceEngine, "disk_bytes", 1024).Close(1)
	}
	var headings []string
	for _, panel := range chartOf(t, reportOn(t, log), Storage).Panels {
		headings = append(headings, panel.Y.Label)
	}
	want(t, headings, "[On disk Write amp.]")
}

func probedLog() *streamtest.Log {
	log := new(streamtest.Log).Open(stream.PhaseRun)
	for _, reading := range [][2]float64{{0, 0}, {1, 1024}, {2, 3072}, {3, 0}, {4, 1024}, {9, 2048}, {10, 3072}, {10.001, 4096}} {
		at := reading[0]
		log.Sample(at, stream.SourceServer, "wal_bytes_total", reading[1]).Sample(at, stream.SourceServer, "deadlocks_total", 0).
			Sample(at, stream.SourceServer, "replication_lag_bytes:sub1", 0).Sample(at, stream.SourceEngine, "tombstones", 7)
	}
	return log.Close(10.001)
}

func TestCountersAreRatesWithGapsAtResetsAndSilences(t *testing.T) {
	c := chartOf(t, reportOn(t, probedLog()), Metrics)
	want(t, headings(c), "Transactions per second|p99 latency (log scale)|Server: WAL written|Server: replication lag in bytes")
	want(t, c.Panels[3].Series[0].Name, "sub1")
	want(t, values(c.Panels[2]), ": 0.5=1 KiB/s 1.5=2 KiB/s 2.5=– 3.5=1 KiB/s 6.5=– 9.5=1 KiB/s")
	for _, panel := range c.Panels {
		want(t, []float64{panel.X.Min, panel.X.Max}, "[0 10.001]")
	}
}

func TestMetricsCanBeChosen(t *testing.T) {
	c := chartOf(t, reportOn(t, probedLog(), "engine.*", "deadlocks_total"), Metrics)
	want(t, headings(c), "Transactions per second|p99 latency (log scale)|Engine: tombstones|Server: deadlocks per second")
}

func gridLog() *streamtest.Log {
	log := new(streamtest.Log)
	for _, engine := range []string{"badger", "pebble"} {
		for _, threads := range []int{4, 1} {
			labels := []string{"workload=cart", "engine=" + engine, fmt.Sprint("threads=", threads)}
			log.Open(stream.PhaseLoad, labels...).Steady(0, 2, 3, ms).Close(2)
			for repeat, rate := range []int{10, 90, 20} {
				log.Run(rate*threads, time.Duration(threads)*ms, append(labels, fmt.Sprint("repeat=", repeat+1))...)
			}
		}
	}
	return log
}

func TestRepeatsAreAMedianWithItsSpread(t *testing.T) {
	r := reportOn(t, gridLog())
	scaling := chartOf(t, r, Scaling)
	want(t, values(scaling.Panels[0]), "badger: 1=20[10..90] 4=80[40..360]; pebble: 1=20[10..90] 4=80[40..360]")
	want(t, values(scaling.Panels[1]), "badger: 1=1 ms 4=4 ms; pebble: 1=1 ms 4=4 ms")
	bars := chartOf(t, r, Bars).Panels[0]
	want(t, bars.Rows, "[badger, 4 threads badger, 1 thread pebble, 4 threads pebble, 1 thread]")
	want(t, values(bars), "badger: 0=80[40..360] 1=20[10..90]; pebble: 2=80[40..360] 3=20[10..90]")
	want(t, values(chartOf(t, r, Load).Panels[0]), "badger: 0=0 1=3 2=6; pebble: 0=0 1=3 2=6")
	want(t, r.Overview[0].Lead[0].Shown.Rows[0], "[badger, 4 threads 80 40 to 360 4 ms 4 ms 4 ms 4 ms to 4 ms 4 ms 4 ms]")
	want(t, r.Details[0].Charts[0].Build().Subtitle, "cart, badger, 4 threads, repeat 3 (the median by throughput) · windows of 1 s")
	want(t, []any{r.Setup[1], r.Details[0].Setup}, "[{Host [{cpus 8}]} [{Settings [{seed 2 or 3 or 4}]}]]")
}

func TestAnEngineKeepsItsColourInEveryChart(t *testing.T) {
	colors := map[string]chart.RGB{"pebble": chart.Blue, "badger": chart.Orange}
	r := reportOn(t, gridLog())
	for _, kind := range []Kind{Scaling, Bars, Throughput, Latency, Spectrum, Load} {
		styles := map[chart.Style]bool{}
		all := chartOf(t, r, kind).Panels[0].Series
		for _, series := range all {
			engine, _, _ := strings.Cut(series.Name, ",")
			if styles[series.Style] = true; series.Style.Color != colors[engine].Color() {
				t.Errorf("%s: %s is %s", kind, series.Name, chart.Hex(series.Style.Color))
			}
		}
		if len(styles) != len(all) {
			t.Errorf("%s: two series look alike", kind)
		}
	}
}

func TestASweptParameterShowsUnitsBesideOperations(t *testing.T) {
	log := new(streamtest.Log).Run(100, ms, "engine=pebble", "batch=1").Run(50, ms, "engine=pebble", "batch=8").Run(10, ms, "engine=pebble", "batch=64")
	r := reportOn(t, log)
	c := chartOf(t, r, Sweep)
	want(t, []string{values(c.Panels[0]), values(c.Panels[1]), c.Panels[0].X.Label}, "[: 1=100 8=50 64=10 : 1=100 8=400 64=640 batch (log scale)]")
	want(t, r.Answer.Tiles[0], "{ops/s 100 to 640 no clear winner: one run each proves nothing false}")
}

func searchLog(answer string) *streamtest.Log {
	log := new(streamtest.Log).Set("objective", "p99 < 10ms, failed<1%").Run(110, 9*ms, "trial=1").Run(110, 80*ms, "trial=2", "rate=120").
		Run(100, 2*ms, "trial=3", "rate=100").Open(stream.PhaseRun, "trial=4", "rate=100").Steady(0, 2, 100, 4*ms)
	if answer != "" {
		log.Event(2, stream.EventCapacity, answer, 0)
	}
	return log.Close(2)
}

func TestTheTrialsOfASearchMakeACurveOverTheRate(t *testing.T) {
	r := reportOn(t, searchLog("capacity: 100 tps meets it, confirmed by a second trial"))
	c := chartOf(t, r, Rate)
	c.Panels[0].Series = slices.Delete(c.Panels[0].Series[2:], 1, 2)
	want(t, values(c.Panels[0]), "p99: 100=2 ms 100=4 ms 120=80 ms; p99 limit: 100=10 ms 120=10 ms")
	want(t, values(c.Panels[1]), "achieved: 100=100 100=100 120=110; offered: 100=100 120=120")
	want(t, notesOf(c), "[capacity: 100/s 100 100]")
	want(t, chartOf(t, r, Bars).Panels[0].Rows, "[no rate limit, trial 1 100/s offered, trial 3 100/s offered, trial 4 120/s offered, trial 2]")
}

func TestTheCapacityIsTheSearchsAnswerAndNeverItsFastestTrial(t *testing.T) {
	for answer, headline := range map[string]string{
		"capacity: 100 tps meets it, confirmed by a second trial; 120 tps does not (slow)": "{Capacity 100 100 tps meets it, confirmed by a second trial; 120 tps does not (slow) false}",
		"capacity: no rate meets it; 120 tps does not (slow)":                              "{Capacity – no rate meets it; 120 tps does not (slow) false}",
		"": "{Capacity – the input does not have the answer of the search false}",
	} {
		want(t, reportOn(t, searchLog(answer)).Answer.Tiles[0], headline)
	}
}

func TestSearchesAreComparedByTheLatencyThatTheyBound(t *testing.T) {
	log := new(streamtest.Log).Set("objective", "p90<=5ms")
	for _, engine := range []string{"engine=pebble", "engine=badger"} {
		log.Run(10, ms, engine, "trial=1", "rate=10").Run(20, ms, engine, "trial=2", "rate=20")
	}
	panel := chartOf(t, reportOn(t, log), Rate).Panels[0]
	panel.Series = panel.Series[2:]
	want(t, []string{panel.Y.Label, values(panel)}, "[p90 latency (log scale) p90 limit: 10=5 ms 20=5 ms]")
}

func TestOutagesCountOnceAndToTheEndIfNeedBe(t *testing.T) {
	const lost, back = stream.EventConnectionLost, stream.EventConnectionBack
	r := reportOn(t, new(streamtest.Log).Open(stream.PhaseRun).Steady(0, 1, 5, ms).
		Event(1, lost, "", 0).Event(1.5, lost, "", 0).Event(1.5, stream.EventCommitUnknown, "", 0). // two shards
		Event(3, back, "", 2000*ms).Event(3.5, back, "", 2000*ms).Event(7, lost, "timed out", 1000*ms).Close(10))
	want(t, notesOf(chartOf(t, r, Throughput)), "[connection lost 1 1 connection lost 1.5 1.5 outage 1 3.5 connection lost 6 6 outage 6 10]")
	want(t, r.Answer.Tiles[5:], "[{Without a connection 6.5 s in 2 outages true} {In doubt 1 may have committed true}]")
}

func TestWaitsAreStackedAndAreZeroWhereASampleOmitsThem(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseRun)
	for at, wait := range []string{"CPU", "Lock", "", "Lock", "Lock", "Lock"} {
		if log.Sample(float64(at), stream.SourceServer, "commits_total", 0); wait != "" {
			log.Sample(float64(at), stream.SourceServer, "active_sessions:"+wait, float64(at+1))
		}
	}
	log.Sample(5, stream.SourceServer, "active_sessions:CPU", 2).Sample(10, stream.SourceServer, "active_sessions:CPU", 1)
	want(t, values(chartOf(t, reportOn(t, log.Close(10)), Metrics).Panels[2]),
		"Lock: 0=0 1=2[0..2] 2=0 3=4[0..4] 4=5[0..5] 5=6[0..6] 7.5=– 10=0; CPU: 0=1[0..1] 1=2 2=0 3=4 4=5 5=8[6..8] 7.5=– 10=1[0..1]")
}

func TestTheLagOfEachReplicaIsTabulated(t *testing.T) {
	log := new(streamtest.Log).Open(stream.PhaseRun)
	for at, lag := range []float64{1, 3, 2} {
		log.Sample(float64(at), stream.SourceServer, "replication_lag_bytes:slot", 1024*lag).
			Sample(float64(at), stream.SourceServer, "replication_lag_bytes:standby", lag).
			Sample(float64(at), stream.SourceServer, "replication_lag_seconds:standby", lag)
	}
	want(t, reportOn(t, log.Close(2)).Overview[0].Tables[1].Shown.Rows, "[[slot 3 KiB 2 KiB – –] [standby 3 B 2 B 3 s 2 s]]")
}

func TestRunsOfDifferentScriptsAreNotOneCurve(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Set("scripts", "select-only@1").Run(90, ms, "clients=1").
		Set("scripts", "tpcb-like@1").Run(10, ms, "clients=8"))
	want(t, r.Has(Scaling), "false")
	want(t, chartOf(t, r, Bars).Panels[0].Rows, "[select-only, 1 client tpcb-like, 8 clients]")
}

func TestEachGroupOfAMixedReportSpeaksForItself(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Set("scripts", "t@1").Run(10, ms, "clients=8").
		Run(30, ms, "workload=cart", "engine=pebble").Run(25, ms, "workload=cart", "engine=badger"))
	want(t, []string{r.Title, chartOf(t, r, Heatmap).Subtitle, chartOf(t, r, Bars).Subtitle},
		"[t, cart t, 8 clients · columns of 1 s, colours on a log scale cart]")
	want(t, r.Answer.Tiles[:2], "[{t: tps 10  false} {cart: wu/s 25 to 30 no clear winner: one run each proves nothing false}]")
}

func TestStorageLeavesOutEnginesWithoutAny(t *testing.T) {
	log := new(streamtest.Log).Run(1, ms, "engine=skiplist").Open(stream.PhaseRun, "engine=pebble").
		Sample(0, stream.SourceEngine, "disk_bytes", 4096).Sample(1, stream.SourceEngine, "disk_bytes", 2048).Close(1)
	c := chartOf(t, reportOn(t, log), Storage)
	want(t, fmt.Sprint(len(c.Panels), c.Panels[0].Rows, values(c.Panels[0])), "1 [pebble]: 0=2 KiB")
}

func TestWorkloadsAndLookalikeRunsAreNeverPooled(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Run(10, ms, "workload=a").Run(30, ms, "workload=a").Run(50, ms, "workload=b"))
	want(t, []string{r.Overview[0].Title, r.Overview[1].Title}, "[a b]")
	bars := chartOf(t, r, Bars).Panels[0]
	want(t, fmt.Sprint(bars.Rows, values(bars)), "[run 1 run 2]: 0=10 1=30")
}

func TestAnInputThatEndsInItsWarmUpSaysSo(t *testing.T) {
	r := reportOn(t, new(streamtest.Log).Open(stream.PhaseWarmup).Steady(0, 1, 10000, ms).Close(1))
	want(t, r.Answer.Warnings, "[the input holds no measured run; this is its warmup phase]")
}
