package kv

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// sharedDataDir returns a data directory with other people's files in it, and a
// function that reports whether it holds exactly those, as it must in the end.
func sharedDataDir(t *testing.T) (dir string, clean func() bool) {
	t.Helper()
	dir = t.TempDir()
	theirs := &fstest.MapFile{Data: []byte("theirs")}
	if err := os.CopyFS(dir, fstest.MapFS{"MANIFEST": theirs, "bench-kv-1/pebble-1/LOCK": theirs}); err != nil {
		t.Fatal(err)
	}
	contents := func() (all string) {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
			text, _ := os.ReadFile(filepath.Join(dir, path))
			all += path + "=" + string(text[:min(len(text), 10)]) + " "
			return nil
		})
		return all
	}
	before := contents()
	t.Cleanup(func() { wantEqual(t, "the data directory", contents(), before) })
	return dir, func() bool { return contents() == before }
}

func lastOutcome(t *testing.T, log string) stream.Outcome {
	t.Helper()
	runs := parse(t, log)
	return runs[len(runs)-1].outcome
}

func TestLuaErrorEndsTheRun(t *testing.T) {
	t.Parallel()
	dir, _ := sharedDataDir(t)
	script := unit(t, `if ctx.iter == 4 then error("boom") end kv.put("k", "v")`)
	result := benchKV(t, "--backend pebble --repeat 2 --data-dir", dir, script).Run().WantStatus(2).WantStderr("unit.lua:2: boom", "these figures are incomplete")
	runs := parse(t, result.Stdout)
	wantEqual(t, "runs", describe(runs), "run")
	wantEqual(t, "outcome", runs[0].outcome, stream.Aborted)
	wantEqual(t, "last unit", runs[0].lines[3].Status, stream.Error)

	inLoad := harness.WriteFile(t, "load.lua", "return {run = print,\nload = function() kv.put(nil, 1) end}")
	benchKV(t, "--backend badger --data-dir", dir, inLoad).Run().WantStatus(2).WantStderr("load.lua:2: bad argument #1", "in the load phase")
}

func TestWhatCannotStartWritesNothing(t *testing.T) {
	t.Parallel()
	dir, _ := sharedDataDir(t)
	refusals := map[string]string{
		"--backend pebble mixed":                                     "give --data-dir",
		"--backend pebble --data-dir MANIFEST mixed":                 "not a directory",
		"--backend pebble --data-dir . -O pebble.cache=1 mixed":      "unknown key",
		"--backend pebble --data-dir . --report tsv:no/such mixed":   "cannot write the report",
		"--backend pebble --data-dir . mixed mxied":                  `"mxied" is neither a file nor`,
		"--backend pebble --data-dir . " + unit(t, "local x = 7//2"): "unit.lua:2: the operator // is not available; write math.floor",
	}
	if !slices.Contains(harness.Engines(), "tidesdb") {
		refusals["--backend tidesdb --data-dir . mixed"] = "make build ENGINES=tidesdb"
	}
	for options, want := range refusals {
		wantEqual(t, options, benchKV(t, options).Dir(dir).Run().WantStatus(1).WantStderr(want).Stdout, "")
	}
}

func TestInterruptEndsAnEndlessLoop(t *testing.T) {
	t.Parallel()
	const announce = `kv.put("k", "v") print("looping") `
	for name, source := range map[string]string{
		"in run":           `return {run = function() ` + announce + `while true do end end}`,
		"in load":          `return {run = print, load = function() ` + announce + `while true do end end}`,
		"around verbs":     `return {run = function() ` + announce + `while true do pcall(kv.get, "k") end end}`,
		"in a callback":    `return {run = function() ` + announce + `kv.scan("a", "z", function() while true do end end) end}`,
		"at the top level": `print("looping") while true do end`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, _ := sharedDataDir(t)
			process := benchKV(t, "--backend pebble --data-dir", dir, harness.WriteFile(t, "loop.lua", source)).Start()
			process.WaitForStderr("looping")
			process.Signal(syscall.SIGINT)
			if log := process.Wait().WantStatus(2).WantStderr("interrupted").Stdout; strings.Contains(source, announce) {
				wantEqual(t, "outcome", lastOutcome(t, log), stream.Interrupted)
			}
		})
	}
}

func TestKilledProcessLeavesNoStore(t *testing.T) {
	t.Parallel()
	dir, clean := sharedDataDir(t)
	process := benchKV(t, "--backend pebble --rate 10 --secs 60 --data-dir", dir, unit(t, `kv.put("k", "v") print("written")`)).Start()
	process.WaitForStderr("written")
	wantEqual(t, "clean during the run", clean(), false)
	process.Signal(syscall.SIGKILL)
	process.Wait()
	for deadline := time.Now().Add(time.Minute); !clean() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	t.Parallel()
	dir, _ := sharedDataDir(t)
	result := harness.Shell(t, `bench-kv --backend pebble --data-dir "$1" --secs 600 --rate 100 --items 10 mixed | head -n 1`, dir).Run().WantStatus(2).WantStdout("#run")
	for line := range strings.Lines(result.Stderr) {
		wantEqual(t, line, strings.Contains(line, "RAM filesystem"), true)
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	harness.Require(t, "unshare", "util-linux")
	// A mount namespace gives an ordinary user a small filesystem.
	const script = `unshare --map-root-user --mount sh -c '
		mount -t tmpfs -o size=16m none "$1" && echo theirs >"$1/file" || exit 99
		bench-kv --backend "$2" --data-dir "$1" --threads 2 --secs 600 --stream none "$3" >&2
		echo $? $(ls -A "$1")' sh "$@"`
	filler := unit(t, `kv.put(ctx.thread .. ":" .. ctx.iter, gen.value(50000))`)
	for _, engine := range append(persistentEngines(), "pebble2", "bbolt") {
		result := harness.Shell(t, script, t.TempDir(), engine, filler).MustRun().WantStderr("RAM filesystem", "unit.lua:2: kv.put failed: the disk under --data-dir is nearly full")
		wantEqual(t, engine+": status and files", result.Stdout, "2 file\n")
	}
}

func TestFailedWriteCannotBeCaught(t *testing.T) {
	t.Parallel()
	const script = `ulimit -f 100; bench-kv --backend "$1" --data-dir "$2" --threads 2 --secs 600 --stream window "$3"`
	for _, engine := range []string{"pebble", "pebble2", "bbolt"} {
		dir, _ := sharedDataDir(t)
		result := harness.Shell(t, script, engine, dir, unit(t, `pcall(kv.put, ctx.iter, gen.value(1000))`)).Run().WantStatus(2).WantStderr("file too large")
		wantEqual(t, engine+": outcome", lastOutcome(t, result.Stdout), stream.Aborted)
	}
}
