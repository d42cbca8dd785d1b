package kv

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestWorkThatIsPutOffLeadsTheRankingAndTheVerdict(t *testing.T) {
	t.Parallel()
	const options = "--backend pebble2 --vary pebble2.mem_table_size=256K,16M --items 500 --ops 2000 --repeat 2 --stream window --data-dir"
	result := benchKV(t, options, onDisk(t), "ycsb-a").MustRun().
		WantStderr("wu/s sustained", "Ranked by sustained wu/s, which counts the time to settle; all the data was in memory:")
	harness.Command(t, "bench-agg", "--compare", "pebble2.mem_table_size").Stdin(result.Stdout).MustRun().
		WantStdout(": sustained_tps ", "; all the data was in memory")
	harness.Command(t, "bench-agg", "--format", "json").Stdin(result.Stdout).MustRun().WantStdout(`"sustained_tps":`)

	unsettled := benchKV(t, options, onDisk(t), "--no-settle", "--repeat=1", "ycsb-a").MustRun().WantStderr("Ranked by wu/s")
	harness.Command(t, "bench-agg", "--assert", "sustained_tps>0").Stdin(unsettled.Stdout).Run().WantStatus(3)
}

func TestItemsAutoOutgrowsTheEnginesMemory(t *testing.T) {
	t.Parallel()
	const options = "--backend pebble --items auto --cache-size 1M --memtable-size 256K --ops 100 --stream window -D valuebytes=500,5000 --data-dir"
	result := benchKV(t, options, onDisk(t), "valsize", "cart").MustRun().WantStderr("valsize with valuebytes=500 gets 11000 items", " users, for at least 5")
	wantEqual(t, "a word of memory", strings.Contains(result.Stderr, "fits in memory"), false)
	for _, r := range parse(t, result.Stdout) {
		if r.Phase == "run" {
			wantNear(t, fmt.Sprint("the data of ", r.Labels), r.engine["disk_bytes"]/r.storage["space_amp"], 5.5e6, 0.1)
		}
	}
	benchKV(t, "--items auto", unit(t, "")).Run().WantStatus(1).WantStderr("it has no load function")
}

func TestAFreshStoreAndACopyStartAlike(t *testing.T) {
	t.Parallel()
	eachPersistentEngine(t, func(t *testing.T, engine string) {
		dir := onDisk(t)
		measure := func(options string) map[string]float64 {
			const common = " --seed-threads 1 --items 2500 --ops 600 --stream window --backend"
			return measured(t, benchKV(t, options+common, engine, "--data-dir", dir, "ycsb-a").Dir(dir).MustRun()).storage
		}
		fresh := measure("")
		for _, options := range []string{"--keep", "--from ."} {
			copied := measure(options)
			wantNear(t, options+": space_amp", copied["space_amp"], fresh["space_amp"], 0.25)
			// Another process's sync makes the kernel count bbolt's pages anew, so this bound is wider.
			if engine == "bbolt" && copied["write_amp"] > 4*fresh["write_amp"] {
				t.Errorf("%s: write_amp is %g, and %g on a fresh store", options, copied["write_amp"], fresh["write_amp"])
			} else if engine != "bbolt" {
				wantNear(t, options+": write_amp", copied["write_amp"], fresh["write_amp"], 0.25)
			}
			if read := copied["disk_read_bytes"]; read > 1e6 {
				t.Errorf("%s: a warm copy read %.0f bytes from the disk", options, read)
			}
		}
	})
}

func TestFromRefusesAStoreWithOtherKeys(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inDir := func(options string, more ...string) harness.Result {
		return benchKV(t, "--ops 20 --data-dir . "+options, more...).Dir(dir).Run()
	}
	inDir("--keep --backend pebble --items 300 --threads 3 ycsb-a").WantStatus(0)
	inDir("--from . ycsb-c ycsb-e").WantStatus(0)
	refused := inDir("--from . ycsb-c mixed").WantStatus(1).WantStderr("which ycsb-a loaded, does not suit mixed", `other keys, such as "k:0000`)
	wantEqual(t, "the stream", refused.Stdout, "")

	// These keys depend on the seed and on the threads of the load, and some are deleted again.
	const random = `return {run = function() end, load = function(ctx)
		for i = 1, 50 do kv.put(ctx.thread .. ":" .. math.random(1e9), "") end
		kv.put("gone", "") kv.del("gone") %s end}`
	inDir("--keep --backend pebble --threads 2 --seed 5", harness.WriteFile(t, "random.lua", fmt.Sprintf(random, ""))).WantStatus(0)
	inDir("--from random-pebble", harness.WriteFile(t, "same.lua", fmt.Sprintf(random, "local edited"))).WantStatus(0)
	inDir("--from random-pebble", harness.WriteFile(t, "more.lua", fmt.Sprintf(random, `kv.put("last", "")`))).WantStatus(1).WantStderr(`"last"`)
}

func TestFindRateKeepsOneStoreAndNeedsItsSteadyState(t *testing.T) {
	t.Parallel()
	// The unit is slow enough for the search to end soon, and writes too little to fill 20 memtables.
	slow := script(t, "put(i)", `for i = 1, 200000 do end kv.put("k", "v")`)
	result := benchKV(t, "--backend pebble2 --find-rate max<1m --secs 0.3 --items 10 --stream window --data-dir", t.TempDir(), slow).Run()
	result.WantStatus(2).WantStderr("short of the steady state", "to reach the steady state, and the limit is 600 s")
	runs := describe(parse(t, result.Stdout))
	wantEqual(t, "loads in "+runs, strings.Count(runs, "load"), 1)
	wantEqual(t, "a capacity", strings.Contains(result.Stderr, "confirmed"), false)
}

// TestTheManualsQuestionsGetVerdicts runs the commands of the manual at a small size.
func TestTheManualsQuestionsGetVerdicts(t *testing.T) {
	t.Parallel()
	harness.Tool(t, "bench-kv")
	harness.Tool(t, "bench-agg")
	blocks := regexp.MustCompile("(?s)```shell\n(bench-kv .*?)```").FindAllStringSubmatch(read(t, harness.Root(), "docs", "guides", "choose-an-engine.md"), -1)
	wantEqual(t, "commands", len(blocks), 2)
	smaller := strings.NewReplacer(
		"--items auto", "--items 500",
		"--secs 150", "--secs 0.1",
		"--ops 11000000", "--ops 1000",
		"--repeat 5", "--repeat 2",
		"/mnt/disk", ".",
	)
	for i, block := range blocks {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			path := harness.BinDir() + string(filepath.ListSeparator) + os.Getenv("PATH")
			harness.Command(t, "bash", "-o", "pipefail", "-c", smaller.Replace(block[1])).Dir(t.TempDir()).Env("PATH="+path).
				MustRun().WantStdout("sustained_tps", "all the data was in memory")
		})
	}
}
