package answer

import (
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

func TestARunIsToldInReadingOrder(t *testing.T) {
	s := new(session)
	run := s.add(500)
	run.Note = "commit 4f2a"
	run.PerMinute = &stream.PerMinute{Name: "new-order", Label: "new orders"}
	run.Total()[figure.PerMinute] = 13500
	run.Total()[figure.Failed] = 12500
	run.Details.Errors = map[string]stream.Errors{"40001": {Count: 12000, Example: "could not serialize"}, "40P01": {Count: 500}}
	run.Details.Waits = map[string]float64{"CPU": 30, "LWLock:WALWrite": 60, "IO:WALSync": 9, "Lock:tuple": 1}
	run.Outages = []result.Outage{{StartMicros: epoch + 12*second, EndMicros: epoch + 14*second, Recovered: true}}
	a := s.answer(t, Options{})

	for i, text := range []string{
		"500 transactions a second for 100 s, with a p99 latency of 4 ms.",
		"13,500 new orders a minute.",
		"Outage of 2 s from 2026-12-23 04:26:52 UTC, 12 s into the run.",
		"12,500 of 62,500 transactions failed (20%), which the latencies leave out. The commonest cause is error 40001 (could not serialize).",
		"The server's sessions spent most time on LWLock:WALWrite (60%), then CPU (30%), then IO:WALSync (9%).",
		"Note: commit 4f2a",
	} {
		want(t, a.Findings[i], text)
	}
	want(t, a.Tiles[:2], "[{Throughput 500 transactions/s false} {New orders a minute 13,500  false}]")
	want(t, find(t, a, KindWaits).Tables[0].Sheet.CSV(), "wait,share (%),time (ms)\nLWLock:WALWrite,60,60000\nCPU,30,30000\nIO:WALSync,9,9000\nLock:tuple,1,1000\n")
}

func TestASweepGivesItsRangeAndEachMainWait(t *testing.T) {
	s := new(session)
	s.add(100, "clients=1").Details.Waits = map[string]float64{"CPU": 9, "Lock:tuple": 1}
	s.add(180, "clients=2").Details.Waits = map[string]float64{"CPU": 6, "Lock:tuple": 4}
	s.add(150, "clients=8").Details.Waits = map[string]float64{"CPU": 2, "Lock:tuple": 8}
	want(t, s.answer(t, Options{}).Findings, "[Transactions per second range from 100 (1 client) to 180 (2 clients). "+
		"The server's sessions spent most time on CPU (60% to 90%) in 2 configurations; Lock:tuple (80%) with 8 clients.]")
}

func TestAnOutageInTheWarmupIsTold(t *testing.T) {
	s := new(session)
	warmup := s.add(100)
	warmup.Phase = stream.PhaseWarmup
	warmup.Outages = []result.Outage{{StartMicros: epoch + 3*second, EndMicros: epoch + 8*second, Recovered: true}}
	s.add(100)
	a := s.answer(t, Options{})
	want(t, find(t, a, KindOutage), "Outage of 5 s from 2026-12-23 04:26:43 UTC, 3 s into the warm-up.")
	want(t, a.Tiles[len(a.Tiles)-1], "{Without a connection 5 s in 1 outage, 1 of them before the measurement true}")
}

func TestASearchIsAnsweredByItsCapacityAndNotItsFastestTrial(t *testing.T) {
	s := new(session)
	s.add(900, "trial=1", "rate=900")
	last := s.add(400, "trial=2", "rate=400")
	want(t, s.answer(t, Options{}).Headline(), "Capacity: the input does not have the answer of the search.")

	last.Events = []*stream.Event{{Kind: stream.EventCapacity, Capacity: &stream.Capacity{Objective: []string{"p99<5ms"}, Rate: 400}}}
	a := s.answer(t, Options{})
	want(t, a.Findings[0].Kind, "capacity")
	want(t, a.Tiles[0].Label+" "+a.Tiles[0].Value, "Capacity 400")
}

func TestWarningsAreSaidOnceAndNameTheirRuns(t *testing.T) {
	s := experiment(100, 100, 100, 100, 100, 100)
	s.runs[5].Outcome = stream.Interrupted
	given := []warning.Warning{
		{Kind: warning.Saturated, Text: "the generator used 97%", Run: "run r0"},
		{Kind: warning.Saturated, Text: "the generator used 99%", Run: "run r1"},
	}
	a := s.answer(t, Options{Warnings: given})
	want(t, a.Warnings, "[run r0 and 1 other run: the generator used 97% run r5: interrupted, and left out of the medians]")
	want(t, len(a.EachWarning), "3")
	want(t, s.answer(t, Options{Warnings: given, NameRuns: true}).Warnings[1], "target=new, repeat 3: interrupted, and left out of the medians")
}

func TestThereIsNothingToSayOfNoRuns(t *testing.T) {
	for _, trend := range []TrendChoice{TrendIfDaily, TrendAlways} {
		a := new(session).answer(t, Options{Trend: trend, Limits: []result.Limit{{Figure: figure.TPS, Percent: 5}}})
		want(t, a.Headline(), "")
		want(t, len(a.Rulings[0].Obstacles), "1")
	}
}
