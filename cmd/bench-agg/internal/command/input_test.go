package command

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const asJSON = "--format=json"

func TestKnownAnswers(t *testing.T) {
	one := agg(t, "", asJSON, "testdata/one-sample.log").exits(0).total()
	const ms = 317.29
	equal(t, "one sample", one.Latency, map[string]float64{"min": ms, "mean": ms, "stddev": 0, "p50": ms, "p90": ms, "p99": ms, "p99.9": ms, "max": ms})
	equal(t, "its tps", one.TPS, 1)

	quick := agg(t, "", asJSON, "testdata/fast-failures.log").exits(0).total()
	equal(t, "fast failures", []float64{float64(quick.OK), float64(quick.Failed), quick.Latency["p50"]}, []float64{4, 6, 20})

	stall := agg(t, "", asJSON, "-i1", "testdata/stall.log").exits(0).wantOK("window", 1, 0, 0, 1)
	equal(t, "an empty window's latencies", stall.lines("window")[1].Latency, nil)

	equal(t, "very slow", agg(t, "", asJSON, "testdata/very-slow.log").exits(0).total().Latency["max"], 7300e3)
	agg(t, "", asJSON, "testdata/cut-off.log").exits(2, "cut-off.log:4").wantOK("total", 2)
}

func TestIncompleteInputIsPrintedAndExits2(t *testing.T) {
	r := steady("r", 2, 5, time.Millisecond)
	whole := r.String()
	r.outcome = stream.Interrupted
	for message, text := range map[string]string{
		"lacks an #end line":                        strings.Split(whole, "#end")[0],
		"has 10 transactions, but its #end says 11": strings.Replace(whole, `"transactions":10`, `"transactions":11`, 1),
		"was interrupted":                           r.String(),
		"is cut off in line 12":                     whole[:len(whole)-9],
	} {
		agg(t, text, asJSON).exits(2, message).wantOK("total", 10)
	}
}

func TestBadInputExits1(t *testing.T) {
	whole := steady("r", 2, 5, time.Millisecond).String()
	withLine := func(line string) string { return strings.Replace(whole, "\n", "\n"+line+"\n", 1) }
	for message, text := range map[string]string{
		"no run in the input":                        "",
		"neither a benchpipe stream nor":             "hello\n",
		"version 2":                                  strings.Replace(whole, `"v":1`, `"v":2`, 1),
		"standard input:2: a transaction has 9":      withLine("r\t1"),
		"standard input:2: no #run line has opened":  withLine("x\t1798000000000001\t0\ta\tok\t1\t0\t0\t1"),
		"standard input:2: the line is longer":       withLine(strings.Repeat("x", 5<<20)),
		"standard input:2: the timestamp 9798":       withLine("r\t9798000000000001\t0\ta\tok\t1\t0\t0\t1"),
		"empty windows":                              withLine("r\t1799000000000001\t0\ta\tok\t1\t0\t0\t1"),
		"standard input:2: column 3 of this pgbench": "0 1 5 0 1798000000 1\n0 2 soon 0 1798000000 2\n",
		"standard input:2: this pgbench log has 6":   "0 1 5 0 1798000000 1\n0 2 5 0 1798000000 2 7\n",
	} {
		agg(t, text, "-i", "10ms").exits(1, message)
	}
	agg(t, withLine("r\t1\nnonsense"), asJSON, "--skip-bad").exits(0, "skipped: 2; the first is standard input:2").wantOK("total", 10)
	agg(t, "", "missing.log").exits(1, "could not open missing.log: no such file")
	agg(t, "", "testdata/stall.log", "./testdata/stall.log").exits(1, "counted twice")
}

func TestLineNumbersHoldFarIntoAFile(t *testing.T) {
	text := steady("r", 10, 2000, time.Millisecond).String()
	agg(t, strings.Replace(text, "#end", "\nbad\n#end", 1)).exits(1, "standard input:20003:")
}

func TestBadUsageExits1(t *testing.T) {
	for args, message := range map[string]string{
		"-i 0":                            "--interval",
		"--percentiles 101":               "from 0 to 100",
		"--assert p99<20":                 "needs a duration with its unit",
		"--assert-window tps>1":           "needs -i",
		"--max-regression tps=5%":         "needs --baseline",
		"--baseline x --max-regression p": "such as p99=10%",
		"--from 5 --to 2":                 "later than",
		"--by colour":                     `no run has a label "colour"`,
		"--where colour=red":              "no run matches",
		"--format stream --by name":       "keeps runs whole",
		"-o testdata/stall.log":           "would replace the input",
		"-o x.html":                       "to bench-plot",
		"-o x.XLSX":                       "write a .csv",
		"-o x.log.xz":                     "compresses as .zst or .gz",
	} {
		agg(t, "", append(strings.Fields(args), "testdata/stall.log")...).exits(1, message)
	}
}

func TestLateTransactionsCountInTotalsAndAreReported(t *testing.T) {
	r := steady("r", 5, 2, time.Millisecond)
	r.transactions = append(r.transactions, stream.Transaction{EndMicros: 5, Name: "a", Latency: time.Second})
	agg(t, r.String(), asJSON, "-i1").exits(0, "only in the totals: 1").wantOK("window", 2, 2, 2, 2, 2).wantOK("total", 11).prints(`"late":1`)
}

func shard(index, count int, events ...stream.Event) string {
	r := steady("r", 9, 10, time.Millisecond)
	r.Shard, r.events = &stream.Shard{Index: index, Count: count}, events
	return r.String()
}

func TestMissingAndDoubledShards(t *testing.T) {
	agg(t, shard(0, 3)+shard(2, 3), asJSON).exits(2, "lacks shard 1 of its 3").wantOK("total", 180)
	agg(t, shard(0, 2)+shard(1, 2)+shard(1, 2), asJSON).exits(1, "counted twice")
}

func TestALateOrBrokenShardIsNamed(t *testing.T) {
	part := func(index int, lateMicros int64, outcome stream.Outcome) string {
		shard := &stream.Shard{Index: index, Count: 2}
		header := stream.Run{ID: "r", StartMicros: epoch, Phase: stream.PhaseRun, Shard: shard, LateMicros: lateMicros,
			Host: map[string]string{"hostname": fmt.Sprint("load", index)}}
		lines := header.AppendLine(nil)
		if outcome != "" {
			lines = (&stream.End{Run: "r", EndMicros: epoch + 5*second, Outcome: outcome, Shard: shard}).AppendLine(lines)
		}
		return string(lines)
	}
	whole := part(0, 0, stream.Complete)
	agg(t, whole+part(1, 0, stream.Complete)).exits(0)
	late := whole + part(1, 1.5*second, stream.Complete)
	agg(t, late).exits(2, "shard 1 on load1, which was 1.5 s late")
	agg(t, agg(t, late, "--format=stream").stdout).exits(2, "shard 1 on load1, which was 1.5 s late")
	agg(t, whole+part(1, 0, stream.Aborted)).exits(2, "was aborted (shard 1 on load1)")
	agg(t, part(1, 0, "")+whole).exits(2, "lacks an #end line (shard 1 on load1)")
}

func TestOutages(t *testing.T) {
	lost := func(at float64) stream.Event {
		return stream.Event{Kind: stream.EventConnectionLost, TimeMicros: int64(at * second)}
	}
	back := func(at, after float64) stream.Event {
		return stream.Event{Kind: stream.EventConnectionBack, TimeMicros: int64(at * second), DurationMicros: int64(after * second)}
	}
	first := shard(0, 2, lost(1.5), back(3, 1.5), stream.Event{Kind: stream.EventConnectionLost, TimeMicros: 8.5 * second, DurationMicros: second / 2})
	other := shard(1, 2, lost(1.75), back(3.25, 1.5), lost(5), back(5.5, 0))
	want := []string{
		"outage: began at 1.500 s (2026-12-23T04:26:41.500000Z) and lasted 1.750 s\n",
		"outage: began at 5.000 s (2026-12-23T04:26:45.000000Z) and lasted 0.500 s\n",
		"outage: began at 8.000 s (2026-12-23T04:26:48.000000Z) and lasted 1.000 s, and the run ended in it\n",
	}
	dir := t.TempDir()
	agg(t, "", "-i1", write(t, dir, "0", first), write(t, dir, "1", other)).exits(0).prints(want...)
	agg(t, first+other).exits(0).prints(want...)
	agg(t, first+other, "--baseline", write(t, dir, "old", shard(0, 1))).exits(0, want...)
	agg(t, first+other, "--format=csv").exits(0, want...)
	agg(t, first+other, asJSON).prints(`"outages":[{"start_us":1798000001500000,"secs":1.75,"recovered":true},`)
}

func TestAFailedCheckIsPassedOn(t *testing.T) {
	failed := shard(0, 1, stream.Event{Kind: stream.EventCheckFailed, TimeMicros: 9 * second, Message: "3 commits are lost"})
	const message = "run r failed its consistency check: 3 commits are lost"
	agg(t, failed, "-q").exits(3, message).prints("total 9 90")
	agg(t, agg(t, failed, "--format=stream").exits(3, message).stdout).exits(3, message)
	agg(t, shard(0, 1), "--baseline", write(t, t.TempDir(), "old", failed)).exits(0, "in the baseline: "+message)
}

func TestPgbenchTransactionLog(t *testing.T) {
	dir := t.TempDir()
	files := []string{
		write(t, dir, "pgbench_log.123", "0 1 1000 0 1798000000 501000 10 0\n0 2 skipped 0 1798000000 900000 0 0\n0 3 3000 1 1798000002 500000 30 2\n"),
		write(t, dir, "pgbench_log.123.1", "1 1 failed 0 1798000001 5 0 1\n1 2 serialization 0 1798000001 6 0 0\n1 3 deadlock 0 1798000001 7 0 0\n1 4 other 0 1798000001 8 0 0\n"),
		write(t, dir, "pgbench_log.123.2", ""),
	}
	r := agg(t, "", append(files, asJSON, "-i1")...).exits(0).wantOK("window", 1, 0, 1)
	total := r.total()
	equal(t, "counts", []int64{total.StartMicros, total.OK, total.Failed, total.Skipped, *total.Retries}, []int64{epoch, 2, 4, 1, 3})
	equal(t, "figures", []float64{total.TPS, total.Latency["mean"], total.Lag["max"]}, []float64{1, 2, 0.03})
	agg(t, "", files...).prints("serialization=1 deadlock=1 error=2")
	agg(t, "", append(files, asJSON, "--sampling-rate=0.01")...).wantOK("total", 200).prints("estimated from a sample")
	agg(t, "", append(files, asJSON, write(t, dir, "pgbench_log.124", "0 1 5 0 1798000009 9\n"))...).wantOK("total", 2, 1)
}

func TestSeventhColumn(t *testing.T) {
	const log = "0 1 1000 0 1798000000 1000 4\n"
	unsettled := agg(t, log, asJSON).exits(0, "--seventh-column=lag").total()
	if unsettled.Lag != nil || unsettled.Retries != nil || unsettled.Latency["max"] != 1 {
		t.Errorf("got %+v", unsettled)
	}
	agg(t, log, "--assert", "retries<9").exits(3, "does not record retries")
	equal(t, "lag", agg(t, log, asJSON, "--seventh-column=lag").total().Lag["max"], 0.004)
	equal(t, "retries", *agg(t, log, asJSON, "--seventh-column=retries").total().Retries, 4)
}

func TestAggregatedLogsOfEachVersion(t *testing.T) {
	for _, columns := range []int{6, 10, 11, 15, 16} {
		rest := strings.Repeat(" 0", columns-6)
		log := fmt.Sprintf("1798000000 2 4000 10000000 1000 3000%s\n1798000002 0 0 0 0 0%[1]s\n1798000004 1 5000 25000000 5000 5000%[1]s\n", rest)
		total := agg(t, log, asJSON, "-i2").exits(0, "no percentiles").wantOK("window", 2, 0, 1).total()
		equal(t, "tps", total.TPS, 0.5)
		equal(t, "latencies", total.Latency, map[string]float64{"min": 1, "mean": 3, "stddev": 1.632993, "max": 5})
		agg(t, log, "-i1").exits(1, "1s is finer than the 2s windows")
		agg(t, log, "-i3").exits(1, "not a multiple")
		agg(t, log, "--assert", "p99<1h").exits(3, "no data for p99")
		single, _, _ := strings.Cut(log, "\n")
		agg(t, single).exits(1, "--aggregate-interval")
		equal(t, "tps", agg(t, single, asJSON, "--aggregate-interval=4").exits(0).total().TPS, 0.5)
	}
}
