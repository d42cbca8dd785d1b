package kv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestStreamHasALinePerUnitAndAWindowPerVerb(t *testing.T) {
	t.Parallel()
	script := unit(t, `kv.put("k", "v") kv.mget{"k", "x", "y"} kv.scan("a", "z", function() end)`)
	log := benchKV(t, "--threads 3 --ops 100 --label disk=nvme", script).MustRun().Stdout
	runs := parse(t, log)
	wantEqual(t, "runs", describe(runs, "workload", "disk"), "run/unit/nvme")
	wantEqual(t, "calls", fmt.Sprint(runs[0].calls), "map[mget:100 put:100 range:100]")
	lines := map[string]int{}
	for _, line := range runs[0].lines {
		lines[fmt.Sprintf("%d %s %s %d", line.Client, line.Name, line.Status, line.Ops)]++
	}
	wantEqual(t, "lines", fmt.Sprint(lines), "map[0 unit ok 5:34 1 unit ok 5:33 2 unit ok 5:33]")
	harness.Command(t, "bench-agg", "-i", "1", "--format", "json").Stdin(log).MustRun().WantStdout(`"type":"total"`, `"ok":100,`)
}

func TestSeedOnceLoadsOneStorePerSweptValue(t *testing.T) {
	t.Parallel()
	runs := parse(t, benchKV(t, "--seed-once --seed-threads 3 --threads 1,2 --ops 10 --items 50 -D valuebytes=8,16 valsize").MustRun().Stdout)
	wantEqual(t, "runs", describe(runs, "valuebytes", "threads"), "load/8/1 run/8/1 run/8/2 load/16/1 run/16/1 run/16/2")
	wantEqual(t, "loaded", fmt.Sprintln(runs[0].units(), runs[0].Settings["seed_threads"], runs[0].Settings["sweep"]), "50 3 valuebytes\n")
}

func TestWarmUpUsesTheSameStoreAndIsNotCounted(t *testing.T) {
	t.Parallel()
	script := unit(t, `if ctx.pass == 0 then kv.put("warm", "") else kv.get("warm") end`)
	result := benchKV(t, "--warmup 1 --rate 200 --ops 20", script).MustRun().WantStderr("hit rate 100%")
	runs := parse(t, result.Stdout)
	wantEqual(t, "runs", describe(runs), "warmup run")
	wantEqual(t, "calls", fmt.Sprint(runs[1].calls), "map[get:20]")
	wantEqual(t, "the report has the warm-up's puts", strings.Contains(result.Stderr, "  put "), false)
}

func TestRateSweepFollowsItsSchedule(t *testing.T) {
	t.Parallel()
	const units = 400
	runs := parse(t, benchKV(t, "--backend null --threads 2 --rate 1000,4000 --ops", strconv.Itoa(units), unit(t, `kv.get("k")`)).MustRun().Stdout)
	wantEqual(t, "runs", describe(runs, "rate"), "run/1000 run/4000")
	for i, rate := range []float64{1000, 4000} {
		// When units were due does not depend on the machine's speed.
		var due []int64
		for _, line := range runs[i].lines {
			if line.Client == 0 {
				due = append(due, line.EndMicros-line.Latency.Microseconds())
			}
		}
		if offered := units / (float64(slices.Max(due)-slices.Min(due)) / 1e6); offered < 0.8*rate || offered > 1.2*rate {
			t.Errorf("at --rate %g, %.0f units a second were due", rate, offered)
		}
	}
}

func TestRatesBeyondReachAndBelowOne(t *testing.T) {
	t.Parallel()
	result := benchKV(t, "--rate 1e9,0.5 --secs 0.2 --items 100 --stream window mixed").MustRun().WantStderr("the requested rate was missed", "rate=0.5")
	if all := result.Stdout + result.Stderr; strings.Contains(all, "NaN ") || strings.Contains(all, "Inf ") {
		t.Errorf("a figure is not finite\n%v", result)
	}
}

func TestFindRate(t *testing.T) {
	t.Parallel()
	slow := unit(t, `for i = 1, 5000 do end kv.get("k")`)
	result := benchKV(t, "--find-rate max<1m --rate 1600 --secs 0.25 --probe none", slow).Timeout(5 * time.Minute).MustRun()
	runs := parse(t, result.Stdout)
	wantEqual(t, "first trial", describe(runs[:1], "trial", "rate"), "run/1/1600")
	wantEqual(t, "objective", runs[0].Settings["objective"], "max<1m")
	// The answer depends on the machine. It is a rate that was tried twice, and
	// that one thread could keep up if every unit were as quick as the quickest.
	_, answer, _ := strings.Cut(result.Stderr, "  capacity: ")
	answer, _, _ = strings.Cut(answer, " ")
	tried, quickest := 0, time.Hour
	for _, r := range runs {
		if r.Labels["rate"] == answer {
			tried++
		}
		for _, line := range r.lines {
			quickest = min(quickest, line.Latency-line.Lag)
		}
	}
	if capacity, err := strconv.ParseFloat(answer, 64); err != nil || tried < 2 || capacity > 1.2/quickest.Seconds() {
		t.Errorf("the answer was tried %d times, and the quickest unit took %v\n%v", tried, quickest, result)
	}

	hopeless := benchKV(t, "--find-rate p50<1ns --rate 400 --secs 0.1 --stream none", unit(t, `kv.get("k")`)).Run()
	hopeless.WantStatus(3).WantStdout("no rate meets p50<1ns")
}

func TestShardsMakeOneRun(t *testing.T) {
	t.Parallel()
	script := unit(t, `kv.put(ctx.thread, ctx.threads)`)
	shards := harness.RunShards(t, func() []*harness.Cmd {
		const options = "--threads 3 --ops 100 --run-id both --shard"
		return []*harness.Cmd{benchKV(t, options, "0/2", script), benchKV(t, options, "1/2", script)}
	})
	var logs []string
	for i, want := range []string{"map[0:34 1:33]", "map[2:33]"} {
		log := shards[i].WantStatus(0).WantStderr(fmt.Sprintf("shard %d/2 alone", i)).Stdout
		r, byThread := parse(t, log)[0], map[int]int{}
		for _, line := range r.lines {
			byThread[line.Client]++
		}
		wantEqual(t, "shard", *r.Shard, stream.Shard{Index: i, Count: 2})
		wantEqual(t, "units by thread", fmt.Sprint(byThread), want)
		logs = append(logs, harness.WriteFile(t, "shard.log", log))
	}
	harness.Command(t, "bench-agg", "--format", "json", logs[0], logs[1]).MustRun().WantStdout(`"ok":100,`)
	harness.Command(t, "bench-agg", logs[0]).Run().WantStatus(2)
}
