package command

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// The files in testdata are what the real programs printed, several runs to each.
const (
	pgbench13 = "testdata/pgbench13.txt"
	pgbench18 = "testdata/pgbench18.txt"
	sysbench  = "testdata/sysbench.txt"
)

func ratesOf(lines []line) (rates []float64) {
	for _, l := range lines {
		rates = append(rates, l.TPS)
	}
	return rates
}

// printedRun returns what pgbench prints of a run of 10 seconds.
func printedRun(clients int, tps float64) string {
	return fmt.Sprintf("transaction type: <builtin: select only>\nnumber of clients: %d\nduration: 10 s\n"+
		"number of transactions actually processed: %.0f\nlatency average = %.3f ms\ntps = %f (without initial connection time)\n",
		clients, 10*tps, 1000*float64(clients)/tps, tps)
}

func TestCapturedPgbenchHasWhatWasPrinted(t *testing.T) {
	t.Parallel()
	r := agg(t, "", asJSON, "-i1", pgbench18).exits(2, "pgbench18.txt:5 was aborted").wantOK("total", 582, 189, 100, 20, 51, 2, 296)
	totals, windows := r.lines("total"), r.lines("window")
	equal(t, "windows", ratesOf(windows), []float64{172.9, 199.5, 207.9, 86.3, 100.6, 0, 0, 1, 0, 133.9, 160.5})
	equal(t, "totals", ratesOf(totals), []float64{201.940573, 97.826644, 260.599901, 19.698669, 1634.929794, 0.453029, 159.587058})
	equal(t, "skips, failures and retries", []int64{totals[1].Skipped, totals[6].Failed, *totals[6].Retries, windows[10].Failed}, []int64{397, 219, 294, 111})
	equal(t, "the mean of all scripts", totals[2].Latency["mean"], 7.675)
	equal(t, "--progress-timestamp", windows[3].StartMicros, 1798328516929000)
	r.prints(`"latency_ms":{"mean":14.035,"stddev":15.045}`)

	old := agg(t, "", asJSON, pgbench13).exits(2, "as it counts under -C, pgbench gave 19.6").wantOK("total", 620, 179, 100, 20, 53, 2).lines("total")
	equal(t, "tps without connecting", old[0].TPS, 209.968934)
	equal(t, "lag of the successes alone", fmt.Sprintf("%.2f", old[1].Lag["mean"]), "3.82")
}

func TestCapturedSysbenchHasWhatWasPrinted(t *testing.T) {
	t.Parallel()
	r := agg(t, "", asJSON, "-i1", sysbench).exits(0).wantOK("total", 149, 100, 39, 43, 2) // the last has a checkpoint
	equal(t, "windows", ratesOf(r.lines("window")), []float64{48.94, 46.03, 53.83, 17.98, 20.94, 0, 1, 1})
	r.prints(`"ok":149,"failed":null,"skipped":null,"retries":1,"tps":49.34,"ops_per_sec":992.79`,
		`{"min":1.37,"mean":4.74,"p99":16.12,"max":20.24}`, `"p95":2.61`)
}

func TestCapturedWindowsJoinWithoutGuessing(t *testing.T) {
	t.Parallel()
	const progress = "progress: 1.0 s, 100.0 tps, lat 1.000 ms stddev 0.000\nprogress: 2.1 s, 300.0 tps, lat 5.000 ms stddev 0.000\n" +
		"progress: 3.0 s, 10.0 tps, lat 2.000 ms stddev 0.000\nprogress: 5.0 s, 50.0 tps, lat 2.000 ms stddev 1.000\n"
	text := progress + printedRun(1, 70)
	windows := agg(t, text, asJSON, "-i2").exits(0).wantOK("total", 700).lines("window")
	equal(t, "rates", ratesOf(windows), []float64{200, 30, 50})
	equal(t, "pooled latency", []float64{windows[0].Latency["mean"], windows[0].Latency["stddev"]}, []float64{4, 1.732051})
	equal(t, "a slice", agg(t, text, asJSON, "--from=1", "--to=3").exits(0).total().TPS, 155)
	equal(t, "without a summary", agg(t, progress, asJSON).exits(2, "lacks its summary").total().TPS, 102)
	agg(t, "", asJSON, "-i3", "--where=rate=50", sysbench).exits(0).prints(`"latency_ms":null`) // percentiles do not add up
	agg(t, "pgbench (18.6)\nconnection refused\n"+"pgbench (18.6)\n"+text).exits(2, "standard input:1: pgbench began a run here")
	agg(t, text, "--format=stream").exits(1, "no transactions to archive")
}

func TestCapturedOutputIsFoundAmongOtherLines(t *testing.T) {
	t.Parallel()
	for _, name := range []string{pgbench18, sysbench} {
		text := read(t, name)
		want := agg(t, text, asJSON, "-i1").lines("")
		variants := resaved(t, text)
		variants["CR"] = strings.ReplaceAll(text, "\n", "\r")
		variants["a job's log"] = strings.Repeat("installing\n", 10_000) + strings.ReplaceAll("\n"+text, "\n", "\n[02:00:01] db | ")
		for how, variant := range variants {
			equal(t, name+", "+how, agg(t, variant, asJSON, "-i1").lines(""), want)
		}
	}
}

func TestAGateOnAMissingFigureIsRefused(t *testing.T) {
	t.Parallel()
	text := printedRun(1, 100)
	agg(t, text, "--assert=p99<1s").exits(1, "cannot be judged", "has no p99")
	agg(t, text, "--assert=tps>=100", "--assert=failed<1%").exits(0)
	agg(t, text, "--assert=mean<9ms", "--assert=max<1s").exits(3, "mean is 10ms")
	agg(t, text, "-i1", "--assert-window=tps>0").exits(1, "no progress lines")
	first := []string{sysbench, "--where=rate=50", "-i1"}
	agg(t, "", append(first, "--assert=failed=0")...).exits(1, "has no failed")
	agg(t, "", append(first, "--assert-window=mean<1s")...).exits(1, "has no mean")
	agg(t, "", append(first, "--assert-window=p99<20ms")...).exits(3, "p99 is 20.37ms")
}

func TestCapturedRunsOfOneFileAreRepeats(t *testing.T) {
	t.Parallel()
	side := func(tps float64) (text string) {
		for i := range 4 {
			text += printedRun(1, tps+float64(i)) + printedRun(2, 2*tps+float64(i))
		}
		return text
	}
	old := write(t, t.TempDir(), "old.txt", side(100))
	agg(t, "", old).exits(0).prints("# repeats 4 phase=run clients=1", "# repeats 4 phase=run clients=2")
	agg(t, side(80), "--baseline", old, "--max-regression=tps=5%").exits(3, "tps went from 101.5 to 81.5")
	agg(t, side(100), "--baseline", old, "--max-regression=p99=5%").exits(1, "p99=5% cannot be judged")
	agg(t, side(100), "--compare=clients", asJSON).exits(0).prints(`"verdict":"better"`)
}

func TestCapturedNightsHaveAnOrder(t *testing.T) {
	t.Parallel()
	dir, all := t.TempDir(), ""
	var names []string
	for night := range 20 {
		text := printedRun(1, 1000+float64(night%3)-200*float64(night/12))
		names, all = append(names, write(t, dir, fmt.Sprintf("night%d.txt", night), text)), all+text
	}
	changeAt := func(r outcome, run string) {
		t.Helper()
		equal(t, "the first run of the new level", r.lines("change")[0].Run, run)
	}
	changeAt(agg(t, all, asJSON, "--trend").exits(0), "stdin:13")
	changeAt(agg(t, "", append(names, asJSON, "--trend")...).exits(0, "in the order given"), "night12.txt")
	for night, name := range names {
		if err := os.Chtimes(name, time.Time{}, time.UnixMicro(epoch).AddDate(0, 0, -night)); err != nil {
			t.Fatal(err)
		}
	}
	changeAt(agg(t, "", append(names, asJSON, "--trend")...).exits(0, "last modified"), "night11.txt")
}

func TestCapturedOutputIsNoFalseSuccess(t *testing.T) {
	t.Parallel()
	trimmed := agg(t, "", asJSON, "testdata/trimmed-headers.txt").exits(0, "not taken as repeats")
	equal(t, "trimmed headers", ratesOf(trimmed.lines("total")), []float64{500, 1000, 1100})
	agg(t, "", asJSON, "testdata/aborted-stdout.txt").exits(2, "lasted 0.2 of its 2 s").wantOK("total", 2238)
	agg(t, "", "testdata/sysbench-0.5.txt").exits(1, "too old")
	agg(t, printedRun(1, 100)+"tps = 90.0 (without initial connection time)\n").exits(2, "standard input:7", "its count or its rate is missing")
}

func TestCapturedRunsAtDifferentRatesAreNoRepeats(t *testing.T) {
	t.Parallel()
	paced := func(rates ...float64) (text string) {
		for _, tps := range rates {
			text += strings.Replace(printedRun(1, tps), "tps = ", "rate limit schedule lag: avg 0.171 (max 2.578) ms\ntps = ", 1)
		}
		return text
	}
	agg(t, paced(197, 204, 200.5)).exits(0).prints("# repeats 3 phase=run clients=1")
	want := []string{"# repeats 2 phase=run approx_rate=200 clients=1", "# repeats 2 phase=run approx_rate=400 clients=1"}
	agg(t, paced(197, 405, 204, 396)).exits(0, "different rates").prints(want...)
	dir := t.TempDir()
	agg(t, "", write(t, dir, "a", paced(197, 204)), write(t, dir, "b", paced(405, 396))).exits(0, "different rates").prints(want...)
}
