package kv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// fingerprint covers the names and the contents of a folder's files.
func fingerprint(t *testing.T, dir string) (all string) {
	t.Helper()
	files, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		all += fmt.Sprintf("%s %x\n", file.Name(), sha256.Sum256([]byte(read(t, dir, file.Name()))))
	}
	return all
}

func TestEveryRunStartsFromTheKeptStore(t *testing.T) {
	t.Parallel()
	eachPersistentEngine(t, func(t *testing.T, engine string) {
		// Each run takes every row away, and writes enough to compact the tables.
		rows := script(t, "put(i)", `assert(ctx.items == 1500 and ctx.size == 7 and kv.get(key(ctx.iter)) and not kv.get(key(-ctx.iter)))
			kv.del(key(ctx.iter)) put(-ctx.iter)`)
		const options = "--memtable-size 256K --ops 1500 --data-dir"
		dir := t.TempDir()
		store := filepath.Join(dir, "rows-"+engine)
		first := benchKV(t, options, dir, "--keep", "--repeat=2", "--items=1500", "-Dsize=7", "--backend", engine, rows).MustRun().WantStderr("kept in " + store)
		wantEqual(t, "runs", describe(parse(t, first.Stdout)), "load run run")
		before := fingerprint(t, store)

		runs := parse(t, benchKV(t, options, dir, "--from", store, "--repeat=2", rows).MustRun().Stdout)
		wantEqual(t, "runs", describe(runs, "engine"), "run/"+engine+" run/"+engine)
		wantEqual(t, "the kept store", fingerprint(t, store), before)
		left, _ := os.ReadDir(dir)
		wantEqual(t, "folders", len(left), 1)
	})
}

func TestFromPicksAStoreOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inDir := func(options string) harness.Result {
		return benchKV(t, "--ops 20 --data-dir . "+options).Dir(dir).Run()
	}
	inDir("--keep --backend pebble --items 50 -D valuebytes=8,16 valsize").WantStatus(0)
	const small = "valsize-pebble-valuebytes=8"

	picked := parse(t, inDir("--from . -D valuebytes=16,8 --save-config saved.cnf valsize").WantStatus(0).Stdout)
	replayed := parse(t, benchKV(t, "--config", filepath.Join(dir, "saved.cnf")).MustRun().Stdout)
	for _, runs := range [][]*run{picked, replayed} {
		wantEqual(t, "stores", runs[0].Settings["from"]+" "+runs[1].Settings["from"], "valsize-pebble-valuebytes=16 "+small)
	}
	inDir("--from "+small+" --items 70 --compression zstd mixed").WantStatus(0).WantStderr("loaded with items=50, not 70", "pebble.compression=snappy, not zstd")
	for options, want := range map[string]string{
		"--from " + small + " --backend badger mixed":          "written by pebble, not by badger",
		"--from " + small + " -D valuebytes=16 valsize":        "cannot stand for valuebytes=16",
		"--from " + small + " --data-dir " + small + "/a scan": "inside the store",
		"--from . scan":                          "has 2 stores",
		"--from . --keep scan":                   "nothing for --keep",
		"--from " + t.TempDir() + " scan":        "holds no store",
		"--keep scan":                            "keeps its data on disk",
		"--keep --backend pebble " + unit(t, ""): "no load function",
	} {
		wantEqual(t, options, inDir(options).WantStatus(1).WantStderr(want).Stdout, "")
	}

	tables, _ := filepath.Glob(filepath.Join(dir, small, "*.sst"))
	if err := os.Remove(tables[0]); err != nil {
		t.Fatal(err)
	}
	inDir("--from " + small + " mixed").WantStatus(1).WantStderr("has changed since it was kept")
	wantEqual(t, "the note", strings.Contains(read(t, dir, small, "bench-kv.json"), `"workload": "valsize"`), true)
}
