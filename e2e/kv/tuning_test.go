package kv

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestVariedOptionIsADimensionWithAVerdict(t *testing.T) {
	t.Parallel()
	// Without its log Pebble writes each byte once, not twice, however fast the machine is.
	result := benchKV(t, "--backend pebble,null --vary pebble.disable_wal=false,true --repeat 6 --settle --ops 1000 --items 1 --data-dir",
		onDisk(t), script(t, "", "put(ctx.iter)")).MustRun().WantStderr("rows on pebble, threads=1, pebble.disable_wal=true")
	var runs []string
	for _, r := range parse(t, result.Stdout)[:6] {
		if r.Phase == "run" {
			runs = append(runs, r.Labels["engine"]+"/"+r.Labels["pebble.disable_wal"]+"/"+r.Settings["pebble.disable_wal"])
		}
	}
	wantEqual(t, "label and setting", fmt.Sprint(runs), "[pebble/false/false pebble/true/true null//]")
	gate := func(base string) harness.Result {
		return harness.Command(t, "bench-agg", "--where", "engine=pebble", "--compare", "pebble.disable_wal="+base, "--max-regression", "write_amp=10%").Stdin(result.Stdout).Run()
	}
	gate("false").WantStatus(0)
	gate("true").WantStatus(3)
}

func TestVariantsRunSideBySideAndAreReplayed(t *testing.T) {
	t.Parallel()
	reports := t.TempDir()
	file := harness.WriteFile(t, "tuned.cnf", "[bench]\nbackend = pebble\n[pebble]\nblock_size = 8K\n[pebble:big]\nmem_table_size = 8M\n[Pebble:Plain]\n")
	first := benchKV(t, "--vary pebble:big.block_size=1K,2K --note v2 --ops 5 --data-dir", t.TempDir(), "--report-dir", reports, "--config", file, unit(t, `kv.put("k", "v")`)).MustRun()
	folder := folders(t, reports, 1)[0]
	for _, result := range []harness.Result{first, benchKV(t, "--config", filepath.Join(folder, "replay.cnf")).MustRun()} {
		var runs []string
		for _, r := range parse(t, result.Stdout) {
			runs = append(runs, strings.Join([]string{r.Labels["engine"], r.Settings["pebble.mem_table_size"], r.Settings["pebble.block_size"], r.Note}, "/"))
		}
		wantEqual(t, "runs", fmt.Sprint(runs), "[pebble:big/8M/1K/v2 pebble:big/8M/2K/v2 pebble:plain/64M/8K/v2]")
	}
	wantEqual(t, "points", fmt.Sprint(columns(read(t, folder, "points.tsv"), "engine", "options")),
		"[pebble:big pebble:big.block_size=1K pebble:big pebble:big.block_size=2K pebble:plain ]")
}
