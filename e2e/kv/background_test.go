package kv

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestBackgroundSharesTheStoreButNoFigure(t *testing.T) {
	t.Parallel()
	reports := t.TempDir()
	writer := harness.WriteFile(t, "writer.lua", `return {run = function(ctx) kv.put("seen" .. ctx.thread, "") end}`)
	reader := unit(t, `while not (kv.get("seen0") and kv.get("seen1")) do end`)
	first := benchKV(t, "--ops 50 --report-dir", reports, "--background", writer+":2@500", reader).MustRun().
		WantStderr("in its background: writer, threads=2, rate=500")
	if err := os.Remove(writer); err != nil {
		t.Fatal(err)
	}
	folder := folders(t, reports, 1)[0]
	for _, result := range []harness.Result{first, benchKV(t, "--config", filepath.Join(folder, "replay.cnf")).MustRun()} {
		runs := parse(t, result.Stdout)
		wantEqual(t, "runs", describe(runs, "workload", "threads", "rate", "foreground_workload"), "background/writer/2/500/unit run/unit/1//")
		wantEqual(t, "units and puts", fmt.Sprint(runs[1].units(), runs[1].calls["put"], len(runs[0].lines), runs[0].calls["put"] >= 2), "50 0 0 true")
	}
	wantEqual(t, "points", fmt.Sprint(columns(read(t, folder, "points.tsv"), "workload", "op")), "[unit get unit:background put]")
	for _, options := range []string{"", "--merge", "--by name"} {
		totals := harness.Command(t, "bench-agg", append(strings.Fields(options), "--format", "json")...).Stdin(first.Stdout).MustRun().WantStdout(`"ok":50,`).Stdout
		wantEqual(t, "totals with "+options, strings.Count(totals, `"type":"total"`), 1)
	}
	harness.Command(t, "bench-agg", "--phase", "background").Stdin(first.Stdout).MustRun().WantStdout("workload=writer")
}

func TestReadWhileWritingBringsItsOwnWriter(t *testing.T) {
	t.Parallel()
	runs := parse(t, benchKV(t, "--items 100 --warmup 0.1 --secs 0.3 --rate 1000 --stream window readwhilewriting").MustRun().Stdout)
	wantEqual(t, "runs", describe(runs, "foreground_threads"), "load/ warmup/1 warmup/ background/1 run/")
	wantEqual(t, "the writer reads, or the reader writes", runs[3].calls["get"]+runs[4].calls["put"], 0)
	wantEqual(t, "the writer has written", runs[1].calls["put"]+runs[3].calls["put"] > 0, true)
}

func TestFailingBackgroundEndsTheRun(t *testing.T) {
	t.Parallel()
	result := benchKV(t, "--secs 600 --rate 10 --items 10 mixed --background", unit(t, `error("boom")`)+":1").Run().WantStatus(2).WantStderr("in the background: ", "unit.lua:2: boom")
	wantEqual(t, "outcome", lastOutcome(t, result.Stdout), stream.Aborted)
}
