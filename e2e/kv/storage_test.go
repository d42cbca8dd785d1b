package kv

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/figure"
)

// onDisk returns a folder that is not on a RAM filesystem, where the kernel
// would count no reads and writes.
func onDisk(t *testing.T) string {
	t.Helper()
	const tmpfs = 0x01021994
	var filesystem syscall.Statfs_t
	if dir := t.TempDir(); syscall.Statfs(dir, &filesystem) == nil && filesystem.Type != tmpfs {
		return dir
	}
	dir, err := os.MkdirTemp("/var/tmp", "bench-kv-test-") //nolint:usetesting // t.TempDir is in memory
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// script writes a workload whose rows have 1,000 bytes with their keys.
func script(t *testing.T, load, run string) string {
	t.Helper()
	return harness.WriteFile(t, "rows.lua", `local function key(i) return string.format("k%015d", i) end
		local function put(i) kv.put(key(i), gen.value(984)) end
		return {load = function(ctx) for i = 1, ctx.items do `+load+` end end, run = function(ctx) `+run+` end}`)
}

func measured(t *testing.T, result harness.Result) *run {
	t.Helper()
	runs := parse(t, result.Stdout)
	return runs[len(runs)-1]
}

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*want) {
		t.Errorf("%s: got %g, want %g within %g%%", what, got, want, 100*tolerance)
	}
}

func eachPersistentEngine(t *testing.T, test func(t *testing.T, engine string)) {
	t.Helper()
	for _, engine := range append(persistentEngines(), "pebble2", "bbolt") {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func TestWriteAmplificationIsWhatTheKernelCounted(t *testing.T) {
	t.Parallel()
	eachPersistentEngine(t, func(t *testing.T, engine string) {
		// A shell's count includes the children that it has waited for.
		const command = `bench-kv --backend "$1" --data-dir "$2" --settle --memtable-size 512K --items 4000 --ops 6000 "$3" && cat /proc/$$/io >&2`
		result := harness.Shell(t, command, engine, onDisk(t), script(t, "", "put(math.random(ctx.items))")).MustRun().WantStderr("on disk (settled)")
		_, counted, _ := strings.Cut(result.Stderr, "\nwrite_bytes: ")
		written, _ := strconv.ParseFloat(strings.Fields(counted)[0], 64)
		r := measured(t, result)
		wantNear(t, "bytes written", r.storage["write_amp"]*6000*1000, written, 0.15)
		if strings.HasPrefix(engine, "pebble") { // the one that counts all its own writes
			own := r.engine["wal_written_bytes_total"] + r.engine["flush_written_bytes_total"] + r.engine["compaction_written_bytes_total"]
			wantEqual(t, "the engine's own count until the run's end is less", own > 6000*1000 && own < written, true)
		}
	})
}

func TestWriteAmplificationOfFewFlushesIsLeftOut(t *testing.T) {
	t.Parallel()
	rows := script(t, "", "put(ctx.iter)")
	for options, leftOut := range map[string]bool{
		"--backend pebble --ops 100 --no-settle":                       true,
		"--backend pebble --ops 100 --warmup 10ms":                     true,
		"--backend pebble --ops 100":                                   false,
		"--backend pebble --ops 5300 --memtable-size 256K --no-settle": false,
		"--backend bbolt --ops 100 --no-settle":                        false,
	} {
		result := benchKV(t, options+" --stream window --data-dir", onDisk(t), rows).MustRun()
		wantEqual(t, options+": the reason", strings.Contains(result.Stderr, "write_amp is left out, because it may be far off"), leftOut)
		wantEqual(t, options+": the figure", strings.Contains(result.Stderr, "write amplification "), !leftOut)
		gate := harness.Command(t, "bench-agg", "--assert", "write_amp<1000000").Stdin(result.Stdout).Run()
		wantEqual(t, options+": the gate passes", gate.Status == 0, !leftOut)
	}
}

func TestStorageFiguresAreOfTheRunAlone(t *testing.T) {
	t.Parallel()
	eachPersistentEngine(t, func(t *testing.T, engine string) {
		const options = "--settle --memtable-size 1M --cache-size 1M --items 3000 --ops 1000 --backend"
		reads := script(t, "put(i)", "kv.get(key(3 * ctx.iter))")
		result := benchKV(t, options, engine, "--data-dir", onDisk(t), "--cold", reads).MustRun()
		cold := measured(t, result)
		if _, known := cold.storage["write_amp"]; known || cold.storage["disk_read_bytes"] < 1e6 || strings.Contains(result.Stderr, "fits in memory") {
			t.Errorf("cold reads gave %v\n%s", cold.storage, result.Stderr)
		}
		wantNear(t, "read_amp", cold.storage["read_amp"], cold.storage["disk_read_bytes"]/(1000*1000), 0.001)
		wantNear(t, "space_amp", cold.storage["space_amp"], cold.engine["disk_bytes"]/(3000*1000), 0.001)

		// Were the load's writes counted, 3 MB would be set against 100 kB. Were its
		// dirty pages still there, a B-tree would seem to write nothing.
		settle, write := "--settle", "put(ctx.items + ctx.iter)" // which overlaps no table, and so is not compacted
		if engine == "bbolt" {
			settle, write = "--no-settle", "put(ctx.iter)"
		}
		result = benchKV(t, settle+" --items 3000 --ops 100 --backend", engine, "--data-dir", onDisk(t), script(t, "put(i)", write)).MustRun()
		if factor := measured(t, result).storage["write_amp"]; factor < 1 || factor > 28 {
			t.Errorf("write_amp is %g", factor)
		}
	})
}

func TestStorageFiguresReachEveryReporterAndTheGates(t *testing.T) {
	t.Parallel()
	dir := onDisk(t)
	result := benchKV(t, "--backend pebble --data-dir . --settle --items 2000 --ops 2000 --repeat 2 --report console,tsv:points.tsv,timeline:timeline.tsv mixed").Dir(dir).MustRun().
		WantStderr("space amplification", "write amplification", "read amplification", "read from the disk", "cache hits", "peak memory", "loaded at", "pebble: get skips")
	wantEqual(t, "warnings that it fits", strings.Count(result.Stderr, "the whole store fits in memory"), 1)
	last, timeline := measured(t, result), read(t, dir, "timeline.tsv")
	for _, name := range figure.Names(figure.From(figure.Storage)) {
		value, known := last.storage[name]
		row := "\trun " + name + " " + strconv.FormatFloat(value, 'f', -1, 64) + " 2\t"
		if cell := columns(read(t, dir, "points.tsv"), name)[0]; !known || cell == "" || strings.Trim(cell, "0123456789.") != "" ||
			!strings.Contains("\t"+strings.Join(columns(timeline, "phase", "metric", "value", "repeat"), "\t")+"\t", row) {
			t.Errorf("%s is %g (%t) in the stream and %q in the points, or not in the timeline", name, value, known, cell)
		}
	}
	wantEqual(t, "the timeline's last column", strings.Contains(timeline, "\tvalue\trepeat\n"), true)
	harness.Command(t, "bench-agg", "--assert", "write_amp<100").Stdin(result.Stdout).MustRun()
	harness.Command(t, "bench-agg", "--assert", "write_amp<1").Stdin(result.Stdout).Run().WantStatus(3)
}

func TestDebtIsWaitedFor(t *testing.T) {
	t.Parallel()
	// With so much room in its first level, Badger only falls behind.
	const options = "--backend badger --memtable-size 256K -O badger.num_level_zero_tables=1 -O badger.num_level_zero_tables_stall=1000 --items 3000 --ops 10 --data-dir"
	rows := script(t, "put(i * 1237 % ctx.items)", "kv.get(key(1))")
	settled := benchKV(t, options, t.TempDir(), "--settle", rows).MustRun().WantStderr("on disk (settled)")
	wantEqual(t, "a word of debt", strings.Contains(settled.Stderr, "debt"), false)
	wantEqual(t, "tables in level 0", measured(t, settled).engine["level_files:0"], 0)
}

func TestPeakMemoryIsNotThatOfAnEarlierEngine(t *testing.T) {
	t.Parallel()
	rows := harness.WriteFile(t, "rows.lua", `return {run = function(ctx) kv.put(ctx.iter, gen.value(2000)) end}`)
	engine := cmp.Or(append(harness.Engines(), "badger")...) // C's allocator keeps the most
	var peaks []float64
	for _, r := range parse(t, benchKV(t, "--repeat 2 --ops 20000 --stream window --backend null,"+engine, "--data-dir", t.TempDir(), rows).MustRun().Stdout) {
		if r.Labels["engine"] == "null" {
			peaks = append(peaks, r.storage["peak_memory_bytes"])
		}
	}
	if len(peaks) != 2 || peaks[1] > peaks[0]+20e6 {
		t.Errorf("the peaks before and after %s are %.0f", engine, peaks)
	}
}

func TestRepeatedBytesAreWarnedOf(t *testing.T) {
	t.Parallel()
	const options, warning = "--backend badger --settle --items 1000 --ops 10 --stream none --data-dir", "far smaller than the data written"
	for value, warned := range map[string]bool{`string.rep("x", 10000)`: true, "gen.value(10000, 0.5)": false} {
		result := benchKV(t, options, t.TempDir(), script(t, "kv.put(key(i), "+value+")", "kv.get(key(1))")).MustRun()
		wantEqual(t, value, strings.Contains(result.Stderr, warning), warned)
	}
}

func TestKeybenchOptionsAndAMistypedDataDir(t *testing.T) {
	t.Parallel()
	result := benchKV(t, "--seed-threads 0 --pin --ops 5 --secs 0.2 --threads 2 --rate 1e9,2e9 --repeat 2 --items 10 --stream window mixed").MustRun()
	runs := parse(t, result.Stdout)
	wantEqual(t, "load threads and length", runs[0].Settings["seed_threads"]+" "+runs[1].Settings["secs"]+runs[1].Settings["ops"], "2 0.2")
	for _, warning := range []string{"secs decides", "--pin has no effect", "the requested rate was missed"} {
		wantEqual(t, warning, strings.Count(result.Stderr, warning), 1)
	}
	dir := t.TempDir()
	benchKV(t, "--backend pebble mixed --data-dir", filepath.Join(dir, "mtn", "disk")).Run().WantStatus(1).WantStderr("mtn does not exist")
	left, _ := os.ReadDir(dir)
	wantEqual(t, "folders made", len(left), 0)
}
