package kv

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// folders returns the report folders in dir, oldest first.
func folders(t *testing.T, dir string, want int) []string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(dir, "*Z*"))
	if len(found) != want {
		t.Fatalf("the report folders are %q, want %d", found, want)
	}
	return found
}

// operations returns what a points table says of the work that was done. With
// several threads, what a lookup finds depends on their timing.
func operations(points string) string {
	counts := columns(points, "threads", "workload", "engine", "sweep_value", "op", "count")
	hits := slices.DeleteFunc(columns(points, "threads", "hit_rate"), func(row string) bool { return !strings.HasPrefix(row, "1 ") })
	return strings.Join(append(counts, hits...), "\n")
}

func TestFullReportAndItsReplay(t *testing.T) {
	t.Parallel()
	data, reports := t.TempDir(), t.TempDir()
	engines := append([]string{"skiplist"}, persistentEngines()...)
	harness.Tool(t, "bench-plot")
	result := benchKV(t, "--threads 1,2 --repeat 3 --ops 301 --items 200 --users 40 --memtable-size 1M --cache-size 1M --auto-plot mixed cart",
		"--backend", strings.Join(engines, ","), "--data-dir", data, "--report-dir", reports).MustRun()
	folder := folders(t, reports, 1)[0]

	// Within a round the order is the plan's, which has its own tests.
	var order []string
	for round := 1; round <= 3; round++ {
		for _, workloadAndThreads := range []string{"cart/1", "cart/2", "mixed/1", "mixed/2"} {
			for _, engine := range slices.Sorted(slices.Values(engines)) {
				order = append(order, fmt.Sprintf("load/%[1]s/%[2]s/%[3]d run/%[1]s/%[2]s/%[3]d", workloadAndThreads, engine, round))
			}
		}
	}
	archived := harness.Command(t, harness.Require(t, "zstd", "zstd"), "-dc", filepath.Join(folder, "stream.log.zst")).MustRun().Stdout
	for _, text := range []string{result.Stdout, archived} {
		runs := parse(t, text)
		var made []string
		for loadAndRun := range slices.Chunk(runs, 2) {
			made = append(made, describe(loadAndRun, "workload", "threads", "engine", "repeat"))
		}
		for round := range slices.Chunk(made, len(order)/3) {
			slices.Sort(round)
		}
		wantEqual(t, "runs", strings.Join(made, " "), strings.Join(order, " "))
		for i := 1; i < len(runs); i += 2 {
			r, engine := runs[i], runs[i].Labels["engine"]
			wantEqual(t, "units", r.units(), 301)
			wantEqual(t, "cache size", r.Settings["cache_size"], "1M")
			wantEqual(t, engine+" has bytes on disk", r.engine["disk_bytes"] > 0, engine != "skiplist")
			wantEqual(t, engine+" has a version", r.Versions[engine] != "", engine != "skiplist")
		}
	}

	console, points := read(t, folder, "report.txt"), read(t, folder, "points.tsv")
	for _, want := range []string{"cart on pebble, threads=2", "wu/s (median of 3; min", "on disk", "mem_table_size=1M", "filesystem=", "warning: all the data would fit"} {
		if !strings.Contains(console, want) || !strings.Contains(result.Stderr, want) {
			t.Errorf("no %q in the report:\n%s", want, console)
		}
	}
	wantEqual(t, "rows of points", len(columns(points)), 2*len(engines)*2*4)
	metrics := columns(read(t, folder, "timeline.tsv"), "engine", "phase", "metric")
	for _, want := range []string{"pebble seed disk_bytes", "pebble run wu_per_s", "pebble run compactions_total", "badger run rss_bytes", "skiplist run host_load_average"} {
		wantEqual(t, "the timeline has "+want, slices.Contains(metrics, want), true)
	}
	wantEqual(t, "the page names the engines", strings.Contains(read(t, folder, "report.html"), "badger"), true)

	replayed := benchKV(t, "--report tsv --config", filepath.Join(folder, "replay.cnf")).Dir(t.TempDir()).MustRun().Stdout
	wantEqual(t, "replayed operations", operations(replayed), operations(points))
	folders(t, reports, 2)
	if left, _ := os.ReadDir(data); len(left) > 0 {
		t.Errorf("left in the data directory: %v", left)
	}
}

func TestReplayIssuesTheSameKeysAfterTheScriptIsEdited(t *testing.T) {
	t.Parallel()
	reports := t.TempDir()
	script := unit(t, `local key = ctx.prefix .. gen.zipfian(ctx.items) .. ":" .. math.random(1e9); kv.get(key); print("op", ctx.thread, ctx.iter, key)`)
	printed := func(result harness.Result) string {
		lines := slices.DeleteFunc(strings.Split(result.Stderr, "\n"), func(line string) bool { return !strings.HasPrefix(line, "op\t") })
		wantEqual(t, "units", len(lines), 7)
		return strings.Join(slices.Sorted(slices.Values(lines)), "\n")
	}
	first := printed(benchKV(t, "--threads 2 --ops 7 --seed 5 --items 50 -D", "prefix=a #b", "--report-dir", reports, script).MustRun())
	if err := os.Remove(script); err != nil {
		t.Fatal(err)
	}
	replay := filepath.Join(folders(t, reports, 1)[0], "replay.cnf")
	wantEqual(t, "keys", printed(benchKV(t, "--config", replay).MustRun()), first)
	wantEqual(t, "another seed gives the same keys", printed(benchKV(t, "--seed 9 --config", replay).MustRun()) == first, false)
}

// The fixtures are as releases wrote them, but for the path of the workload in
// the saved file. They must never be edited.
func TestFilesOfEveryFormatVersionStillOpen(t *testing.T) {
	t.Parallel()
	const folder = "testdata/report-v1"
	// That release's gen.scrambled was too skewed, and so hit more often.
	want := strings.ReplaceAll(operations(read(t, folder, "points.tsv")), "63.95", "54.36")
	for _, config := range []string{folder + "/replay.cnf", "testdata/saved-v1.cnf"} {
		points := benchKV(t, "--report tsv --config", config, "--data-dir", t.TempDir(), "--report-dir", t.TempDir()).MustRun().Stdout
		wantEqual(t, config, operations(points), want)
	}
	harness.Command(t, "bench-agg", folder+"/stream.log.zst").MustRun().WantStdout("engine=pebble", "workload=mine")
	page := filepath.Join(t.TempDir(), "report.html")
	harness.Command(t, "bench-plot", folder, "-o", page).MustRun()
	wantEqual(t, "the page names the workload", strings.Contains(read(t, page), "mine"), true)
}

func TestHandWrittenFilesSavedOnWindows(t *testing.T) {
	t.Parallel()
	counts := func(convert func(string) string) string {
		dir := t.TempDir()
		for _, name := range []string{"tuned.cnf", "lua54.lua"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(convert(read(t, "testdata", name))), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		benchKV(t, "--config tuned.cnf").Dir(dir).MustRun()
		return strings.Join(columns(read(t, dir, "points.tsv"), "engine", "sweep_param", "sweep_value", "op", "count", "hit_rate"), "\n")
	}
	var want []string
	for _, batch := range []int{2, 5} {
		for _, engine := range []string{"skiplist", "pebble"} {
			for _, verb := range []string{"range", "mget", "mput", "mdel"} {
				want = append(want, fmt.Sprintf("%s batch %d %s 50 100.00", engine, batch, verb))
			}
		}
	}
	wantEqual(t, "clean", counts(func(text string) string { return text }), strings.Join(want, "\n"))
	wantEqual(t, "CRLF and BOM", counts(func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }), strings.Join(want, "\n"))
}

func TestHitRateShowsKeysThatWereNeverWritten(t *testing.T) {
	t.Parallel()
	benchKV(t, "--ops 100", unit(t, `kv.put("a" .. ctx.iter, "v") kv.get("b" .. ctx.iter)`)).MustRun().
		WantStderr("hit rate 0%", "warning: no lookup found its key")
	quarter := benchKV(t, "--ops 100 --report tsv", unit(t, `kv.put("0", "v") kv.get(ctx.iter % 4)`)).MustRun().Stdout
	wantEqual(t, "hit rate", fmt.Sprint(columns(quarter, "op", "hit_rate")), "[put 25.00 get 25.00]")
}

func TestShownWorkloadRunsLikeTheBundledOne(t *testing.T) {
	t.Parallel()
	const small = "--ops 200 --items 100 --users 20 --report tsv"
	benchKV(t, "--list").MustRun().WantStdout("ycsb-f", "rocksdb", "tidesdb")
	shown := benchKV(t, "--show cart").MustRun().Stdout
	wantEqual(t, "operations", operations(benchKV(t, small, "-").Stdin(shown).MustRun().Stdout), operations(benchKV(t, small, "cart").MustRun().Stdout))
}

func TestProgressOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	terminal := harness.NewTerminal(t)
	benchKV(t, "--secs 1 --items 100 mixed").Env("TERM=xterm").On(terminal).MustRun()
	terminal.WaitFor("\x1b[Krun 1 of 1, ")
	terminal.WaitFor("hit rate")
	wantEqual(t, "the stream is on the terminal", strings.Contains(terminal.Screen(), "#run"), false)
	piped := benchKV(t, "--ops 100 --items 100 mixed").MustRun()
	wantEqual(t, "control codes in a pipe", strings.ContainsAny(piped.Stderr, "\r\x1b"), false)
}
