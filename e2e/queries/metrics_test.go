package queries

import (
	"math"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestMetricsCountTheTransactionsThatSucceed(t *testing.T) {
	t.Parallel()
	// Of the numbers 1 to 20, the multiples of 5 fail after they were recorded.
	script := harness.WriteFile(t, "s.sql", `select nextval('numbers') as n \gset
		\metric n :n
		select 1 / (:n % 5)`)
	stream := benchRun(t, newDB(t, "create sequence numbers"), "-nf", script, "-c", "4", "-j", "2", "-t", "5", "--continue-on-error").
		WantStatus(0).WantStderr("metric n = 10 ").Stdout
	if n := linesOf(t, "total", stream)[0].Metrics["n"]; n.Count != 16 || math.Abs(n.Mean-10) > 1e-9 || n.Min != 1 || n.Max != 19 {
		t.Errorf("got %+v", n)
	}
}

func TestAMetricIsGatedComparedAndDrawn(t *testing.T) {
	t.Parallel()
	script := harness.WriteFile(t, "s.sql", "select 1;\n\\metric recall :found / 100.0")
	stream := benchRun(t, newDB(t, ""), "-nf", script, "--vary", ":found=95,80", "--repeat", "3").WantStatus(0).Stdout
	archive := benchAgg(t, stream, "--format=stream").WantStatus(0).Stdout

	benchAgg(t, archive, "--assert=recall>=0.8").WantStatus(0)
	benchAgg(t, archive, "--assert=recall>0.9").WantStatus(3).WantStderr("recall is 0.8")
	benchAgg(t, archive, "--compare=found", "--max-regression=recall=5%").WantStatus(3).WantStderr("-15.8%")
	benchAgg(t, archive, "--compare=found", "--max-regression=recall=20%").WantStatus(0)
	for _, misspelt := range [][]string{
		{"--assert=recal<1"},
		{"--assert=recal!=1", "--by=name"},
		{"--compare=found", "--max-regression=recal=5%"},
		{"--trend", "--max-regression=recal=5%"},
	} {
		benchAgg(t, archive, misspelt...).WantStatus(1).WantStderr(`unknown figure "recal"`)
	}
	if recall := linesOf(t, "comparison", archive, "--compare=found")[0].Figures["recall"]; recall.Old != 0.95 || recall.New != 0.8 {
		t.Errorf("got %+v", recall)
	}
	for _, format := range []string{"table", "csv", "markdown", "prometheus"} {
		benchAgg(t, archive, "--format="+format).WantStatus(0).WantStdout("recall", "0.95")
	}

	plot := func(input string, args ...string) harness.Result {
		return harness.Command(t, harness.Tool(t, "bench-plot"), append(args, "--format=html")...).Stdin(input).Run()
	}
	for _, input := range []string{archive, benchAgg(t, archive, "--format=json").Stdout, benchAgg(t, archive).Stdout} {
		plot(input, "--x=recall", "--y=tps").WantStatus(0).WantStdout("tps against recall", "found is 80, 95")
	}
	plot(archive, "--x=recal", "--y=tps").WantStatus(1).WantStderr("metrics are recall")
	plot(archive, "--x=recall").WantStatus(1).WantStderr("--x and --y go together")
}

func TestALuaWorkloadRecordsMetrics(t *testing.T) {
	t.Parallel()
	benchKV := func(source string) harness.Result {
		workload := harness.WriteFile(t, "w.lua", source)
		return harness.Command(t, harness.Tool(t, "bench-kv"), workload, "--ops", "10", "--threads", "2").Dir(t.TempDir()).Run()
	}
	stream := benchKV(`return {
		load = function(ctx) metric("turn", 1000) end,
		run = function(ctx) kv.get("k"); metric("turn", ctx.iter) end}`).WantStatus(0).Stdout
	if turn := linesOf(t, "total", stream)[0].Metrics["turn"]; turn.Count != 10 || math.Abs(turn.Mean-3) > 1e-9 || turn.Min != 1 || turn.Max != 5 {
		t.Errorf("got %+v", turn)
	}
	if run := benchKV(`return {run = function(ctx) metric("tps", 1) end}`).WantStatus(1).WantStderr("like a built-in figure"); run.Stdout != "" {
		t.Errorf("it ran: %s", run.Stdout)
	}
	benchKV(`return {run = function(ctx) for i = 1, 33 do metric("m" .. i, 1) end end}`).WantStderr("at most 32 metrics")
	benchKV(`return {run = function(ctx) metric("x", 0/0) end}`).WantStderr("finite number")
}
