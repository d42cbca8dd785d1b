package command

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestAssert(t *testing.T) {
	r := steady("r", 2, 100, 10*time.Millisecond)
	r.transactions[0].Status = stream.Timeout
	passed := agg(t, r.String(), "-q", "-i1", "--assert", "p99<20ms", "--assert", "tps>=99.5", "--assert", "failed<1%").exits(0)
	equal(t, "the output of a quiet pass", passed.stdout+passed.stderr, "")
	agg(t, r.String(), "-q", "--assert", "p99<5ms", "--assert", "failed<0.1%").
		exits(3, "--assert p99<5ms failed for run r: p99 is 10ms", "failed is 0.5%").prints("total 2 199 1")
	agg(t, r.String(), "--assert", "p99<20ms").exits(0, "holds for run r, but on too few samples: 199")

	r.outcome = stream.Aborted
	agg(t, r.String(), "-q", "--assert", "tps>1").exits(2, "was aborted")
	agg(t, r.String(), "-q", "--assert", "tps>1000").exits(3, "was aborted")
}

func TestATimeoutIsSlowerThanAnyLimit(t *testing.T) {
	// Of 100 transactions, 90 take 1 ms, 5 take 50 ms and 5 time out.
	r := steady("r", 1, 100, time.Millisecond)
	for i := range 5 {
		r.transactions[i].Status = stream.Timeout
		r.transactions[5+i].Latency = 50 * time.Millisecond
	}
	byServer := strings.ReplaceAll(r.String(), "\ttimeout", "\terror")
	byServer = strings.Replace(byServer, `"status":`, `"errors":{"57014":{"count":5}},"status":`, 1)
	endsSession := strings.NewReplacer("\terror", "\tconnection", "57014", "25P04").Replace(byServer)
	for _, text := range []string{r.String(), byServer, endsSession} {
		for _, view := range []string{"--format=json", "-i1", "--trend", "--to=0.9999"} {
			for _, condition := range []string{"p99<1h", "max<1h", "mean<1h", "stddev<1h"} {
				agg(t, text, view, "--assert", condition).exits(3, "beyond any limit, since 5 of 100 timed out")
			}
			agg(t, text, view, "--assert=p92<10ms").exits(3, "counting 5 of 100 that timed out as the slowest")
			agg(t, text, view, "--assert=p95<60ms,p90<2ms,min<2ms,lag_max<1s").exits(0)
		}
	}
	agg(t, r.String(), "-i1", "--assert-window=p99<1h").exits(3, "5 of 100 timed out")
	agg(t, r.String(), "--where=status=ok", "--assert=max<1h").exits(0)
	agg(t, strings.ReplaceAll(byServer, "57014", "23505"), "--assert=max<1h").exits(0)
}

func TestTimeoutsDoNotPassForAnEqualLatency(t *testing.T) {
	var before, after strings.Builder
	for i := range int64(6) {
		r := steady(fmt.Sprint("r", i), 1, 100, time.Millisecond).at(2 * i)
		before.WriteString(r.String())
		r.transactions[0].Status = stream.Timeout
		r.transactions[1].Status = stream.Timeout
		after.WriteString(r.String())
	}
	old := write(t, t.TempDir(), "old", before.String())
	agg(t, after.String(), "--baseline", old, "--strict", "--max-regression=p99=10%").exits(3, "or more, since transactions timed out")
	agg(t, after.String(), "--baseline", old, "--strict", "--max-regression=p50=10%").exits(0)
	agg(t, after.String(), "--trend", "--strict", "--max-regression=p99=10%").exits(3, "transactions timed out")
}

func TestAFewTimeoutsMoveAGatedPercentile(t *testing.T) {
	// Of 1,000 transactions, 5 take 50 ms and the rest 1 ms, unless they time out.
	nights := func(first int64, timeouts int) string {
		var text strings.Builder
		for night := first; night < first+6; night++ {
			r := steady(fmt.Sprint("r", night), 1, 1000, time.Millisecond).at(2 * night)
			for i := range 5 {
				r.transactions[i].Latency = 50 * time.Millisecond
			}
			for i := range timeouts {
				r.transactions[5+i].Status = stream.Timeout
			}
			text.WriteString(r.String())
		}
		return text.String()
	}
	const gate = "--max-regression=p99=10%"
	const finding = "counting timeouts as the slowest, p99 went from 1"
	without := write(t, t.TempDir(), "without", nights(0, 0))
	with := write(t, t.TempDir(), "with", nights(0, 9))
	agg(t, nights(6, 9), "--baseline", without, gate).exits(3, finding)
	agg(t, nights(6, 2), "--baseline", without, "--strict", gate).exits(0)
	agg(t, nights(6, 9), "--baseline", with, "--strict", gate).exits(0)
	agg(t, nights(0, 0)+nights(6, 9), "--trend", gate).exits(3, finding)
	agg(t, nights(0, 0)+nights(6, 9), "--trend", "--accept=r6", gate).exits(0)
	agg(t, nights(0, 9)+nights(6, 9), "--trend", "--strict", gate).exits(0)
}

func TestAGateWithoutDataFails(t *testing.T) {
	warmup := steady("r", 2, 5, time.Millisecond)
	warmup.Phase = stream.PhaseWarmup
	for _, gate := range []string{"--assert", "--assert-window"} {
		for _, condition := range []string{"p99<1s", "failed<1", "failed<1%", "tps>=0"} {
			agg(t, steady("r", 2, 0, 0).String(), "-i1", gate, condition).exits(3)
			agg(t, warmup.String(), "-i1", gate, condition).exits(3, "no run to judge")
			agg(t, steady("r", 2, 5, time.Millisecond).String(), "-i1", "--from=9", gate, condition).exits(3)
		}
	}
}

func TestAssertWindow(t *testing.T) {
	r := steady("r", 4, 10, time.Millisecond)
	r.transactions = slices.Delete(r.transactions, 20, 30)
	agg(t, r.String(), "-i1", "--assert=tps>7", "--assert-window=tps>7").exits(3, "in the window at 2 s: tps is 0")
	agg(t, r.String(), "-i1", "--assert-window=p99<1s").exits(3, "in the window at 2 s: there is no data for p99")
	agg(t, r.String(), "-i2", "--assert-window=tps>=5").exits(0)
}

func TestASliverIsJudgedWithItsNeighbour(t *testing.T) {
	gates := []string{"-i1", "--assert-window=tps>90,tps<110,ok>=100,p99<5ms,max<1s"}
	r := steady("r", 2, 100, time.Millisecond)
	r.micros += 800
	agg(t, r.String(), gates...).exits(0)
	r.transactions = append(r.transactions, stream.Transaction{EndMicros: r.micros - 1, Latency: 9 * time.Millisecond})
	agg(t, r.String(), gates...).exits(0)
	r.transactions[200].Latency = 2 * time.Second
	agg(t, r.String(), gates...).exits(3, "max is 2000ms")

	first := steady("r", 2, 100, time.Millisecond)
	first.StartMicros -= 1000
	agg(t, first.String(), append(gates, "--align=clock")...).exits(0)
}

func TestComparisonOfRepeats(t *testing.T) {
	dir := t.TempDir()
	old := write(t, dir, "old", repeats("n=1", 100, 101, 102, 103))
	compare := func(text string, args ...string) outcome { return agg(t, text, append(args, "--baseline", old)...) }
	slower := repeats("n=1", 80, 81, 82, 83)

	compare(slower).exits(0).prints("medians of 4 baseline and 4 new runs", "tps 101.5 81.5 -19.7% -22.3% -17.0% 0.029\n", "too few samples for p90, p99, p99.9")
	compare(slower, "-q", "--max-regression=p99=30%,tps=5%").exits(3, "tps=5% failed for phase=run n=1: tps went from 101.5 to 81.5, -19.7%").prints("p99_ms")
	compare(slower, "--max-regression=p99=10%").exits(3, "p99 went from")
	compare(slower, asJSON).prints(`"tps":{"old":101.5,"new":81.5,"change_percent":-19.704433,`, `"significant":true`)
	compare(slower, "--format=csv").prints("run,n=1,,,,,u-test,4,4,tps,101.5,81.5,")

	small := compare(slower, "-q", "--max-regression=tps=25%").exits(0)
	equal(t, "the output of a quiet pass", small.stdout+small.stderr, "")
	compare(repeats("n=1", 120, 121, 122, 123), "--max-regression=tps=0%,p99=0%").exits(0).prints("+19.7%")
	compare(repeats("n=1", 50, 60, 70, 150), "--max-regression=tps=5%").exits(0).prints("tps 101.5 65.0 ~")

	write(t, dir, "older", strings.ReplaceAll(repeats("n=1", 99), "n=10", "other"))
	agg(t, slower, "--baseline", filepath.Join(dir, "old*")).exits(0).prints("5 baseline and 4 new")
}

func TestAComparisonThatCannotDecideDoesNotPass(t *testing.T) {
	dir := t.TempDir()
	three := write(t, dir, "three", repeats("n=1", 100, 101, 102))
	const limit = "--max-regression=tps=5%"
	agg(t, repeats("n=1", 10, 11, 12), "-q", "--baseline", three, limit).exits(3, "assuming 10% noise between runs")
	agg(t, repeats("n=1", 10), "-q", "--baseline", write(t, dir, "one", repeats("n=1", 100)), limit).exits(3, "assuming 10% noise between runs")
	agg(t, repeats("n=1", 90, 91, 92), "-q", "--baseline", three, limit).exits(0, "is inconclusive", "assuming 10% noise between runs")
	other := repeats("n=2", 10, 11, 12, 13, 14)
	agg(t, other, "-q", "--baseline", three, limit).exits(1, "the baseline has nothing for phase=run n=2")
	agg(t, other, "--baseline", three).exits(1, "--ignore-label")
	agg(t, other, "--baseline", three, limit, "--ignore-label=n").exits(3)
}

func TestComparisonOfSingleRuns(t *testing.T) {
	before, after := steady("old", 10, 50, 10*time.Millisecond), steady("new", 10, 40, 12*time.Millisecond)
	before.transactions, after.transactions = before.transactions[5:], after.transactions[4:]
	before.Versions, after.Versions = map[string]string{"server": "17"}, map[string]string{"server": "18"}
	before.Settings, after.Settings = map[string]string{"seed": "1", "tls": "on"}, map[string]string{"seed": "2"}
	old := write(t, t.TempDir(), "old", before.String())
	first := agg(t, after.String(), "--baseline", old, "--max-regression=tps=5%").exits(0, "is inconclusive").prints(
		"assuming 10% noise between runs", "tps 49.5 39.6 ~ -39.4% +5.6%", "p99_ms 10.000 12.000 ~",
		"# differs: version server was 17, is 18\n# differs: setting tls was on, is \"\"\n")
	equal(t, "a second verdict", agg(t, after.String(), "--baseline", old).stdout, first.stdout)
	agg(t, before.String(), "--baseline", old, "--max-regression=tps=0%,p99=0%").exits(0).prints("tps 49.5 49.5 ~")

	for i := range after.transactions {
		after.transactions[i].Status = stream.Error
	}
	agg(t, after.String(), "--baseline", old, "--max-regression=tps=5%,p99=5%").exits(3, "tps went from 49.5 to 0")
}

func TestATrifleInAFixedThroughputIsNotShownAsAChange(t *testing.T) {
	runs := func(perSecond int64) string {
		var text strings.Builder
		for i := range int64(6) {
			r := steady(fmt.Sprint("r", i), 1, perSecond, time.Millisecond).at(2 * i)
			r.Labels = map[string]string{"rate": "1000"}
			text.WriteString(r.String())
		}
		return text.String()
	}
	old := write(t, t.TempDir(), "old", runs(1000))
	shown := agg(t, runs(1001), "--baseline", old).exits(0).stdout
	if !strings.Contains(shown, "note: the load fixes tps") || strings.Contains(shown, "+0.1%") {
		t.Errorf("got\n%s", shown)
	}
}
