package config

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/pebble"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/rocksdb"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/skiplist"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// resolve reads a command line and, unless it is empty, a file on standard input.
func resolve(file string, args ...string) (*Config, error) {
	if file != "" {
		args = append(args, "--config", "-")
	}
	c, groups := New()
	var stderr strings.Builder
	command := &cli.Command{Name: "bench-kv", Operands: "WORKLOAD...", Groups: groups, Run: func(_ context.Context, operands []string) error {
		err := c.Resolve(operands, strings.NewReader(file))
		if err == nil {
			_, err = c.Setups()
		}
		return err
	}}
	if command.Execute(context.Background(), &cli.Env{Args: args, Stdout: io.Discard, Stderr: &stderr}) != cli.ExitOK {
		return nil, errors.New(stderr.String())
	}
	return c, nil
}

func mustResolve(t *testing.T, file string, args ...string) *Config {
	t.Helper()
	c, err := resolve(file, args...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const clean = `# a comment
[bench]
workload = mixed
workload = cart ; another
backend = skiplist, pebble
threads = 1,4
secs = 2.5
seed_once = yes
data_dir = /mnt/a#b
report = console,tsv:out.tsv
define = rows=7

[pebble]
cache_size = 64MiB

[rocksdb]
block_based_table_factory = {block_cache=64M;filter_policy=bloomfilter:10:false} # tuned
`

func TestBenchRunsNamesWorkAndWinOverTheFile(t *testing.T) {
	c := mustResolve(t, "[bench]\nsecs = 9\nseed = 9\n", "--time=3", "--random-seed=4", "--probe=host", "mixed")
	if c.Duration != 3*time.Second || c.Seed != 4 || c.Probes != (Probes{System: true}) {
		t.Errorf("got %v, seed %d and probes %+v", c.Duration, c.Seed, c.Probes)
	}
}

func TestFileIsRead(t *testing.T) {
	c := mustResolve(t, clean)
	setups, _ := c.Setups()
	got := []any{c.Workloads, len(c.Engines), c.Threads, c.Duration, c.SeedOnce, c.DataDir, c.Reports, c.Defines,
		setups["pebble"].Settings["cache_size"], c.sections["rocksdb"][0].Value}
	want := []any{[]string{"mixed", "cart"}, 2, []int{1, 4}, 2500 * time.Millisecond, true, "/mnt/a#b",
		[]Report{{Kind: Console}, {Points, "out.tsv"}}, map[string]string{"rows": "7"},
		"64M", "{block_cache=64M;filter_policy=bloomfilter:10:false}"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func saved(c *Config) string { return string(c.INI(c.Scripts())) }

func TestFileAsUsersSaveIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := saved(mustResolve(t, clean))
	for name, file := range map[string]string{
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       wide,
		"indented":     strings.ReplaceAll(clean, "\n", " \n\n\t"),
		"tight":        strings.TrimSpace(strings.ReplaceAll(clean, " = ", "=")),
		"letter case":  strings.NewReplacer("[bench]", "[Bench]", "threads", "THREADS", "yes", "True").Replace(clean),
		"unset keys":   strings.Replace(clean, "[bench]", "[bench]\nops = 0\nreport_dir =", 1),
	} {
		if got := saved(mustResolve(t, file)); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

func TestOptionsWinOverTheFile(t *testing.T) {
	c := mustResolve(t, clean+"[bench]\ndefine = kept=1\n", "--ops", "5", "--threads", "2", "-D", "rows=9", "-O", "pebble.cache_size=8M", "scan")
	setups, _ := c.Setups()
	got := []any{c.Workloads, c.Ops, c.Duration, c.Threads, c.Defines, setups["pebble"].Settings["cache_size"]}
	want := []any{[]string{"scan"}, 5, time.Duration(0), []int{2}, map[string]string{"rows": "9", "kept": "1"}, "8M"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestWhatAnEngineStandsFor(t *testing.T) {
	const one, two = "[null:b]\n", "[null:b]\n[null:a]\n"
	for _, test := range []struct{ file, list, want string }{
		{one, "null", "[null null:b]"}, {two, "skiplist,null", "[skiplist null:a null:b]"},
		{two, "null:B", "[null:b]"}, {two, "null:b,null", "[null:b null]"}, {two, "skiplist", "[skiplist]"},
	} {
		if got := fmt.Sprint(mustResolve(t, test.file, "mixed", "--backend", test.list).Backends); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestKeyThatIsSetTwiceIsWarnedOf(t *testing.T) {
	c := mustResolve(t, "[bench]\nthreads = 1\nThreads = 2", "mixed")
	if want := []string{"-:3: Threads replaces the value at -:2"}; !reflect.DeepEqual(c.Warnings, want) || c.Threads[0] != 2 {
		t.Errorf("got %q and %v threads", c.Warnings, c.Threads)
	}
}

func TestSavedFileGivesTheSameSettings(t *testing.T) {
	for _, args := range [][]string{
		{"mixed"},
		{"--settle", "--no-settle", "--items=auto", "mixed"},
		{"--no-settle", "--settle", "mixed"},
		{"--sync", "--cache-size=1.5G", "--compression=zstd", "--rate=0.5,10", "--warmup=2m", "--seed=-3", "--batch=1,8", "--repeat=3", "a b ;c.lua"},
		{"-D", `text=a "b" #c \d`, "--label", "note= x\ty", "--data-dir", "/é ;x", "--report-dir", "/r", "--auto-plot", "--probe=none", "mixed"},
		{"--backend=pebble", "--data-dir=/d", "--settle", "--settle-limit=1m", "--keep", "--vary", "pebble.sync=on,off", "--vary", "pebble.block_size=1K,2K", "--background", "a:b.lua:2@0.5", "mixed"},
		{"--find-rate", "p99<10ms", "--find-rate", "p50<1ms", "--seed-threads=2", "--timeline=0.1", "-O", "pebble.block_size=16K", "mixed"},
	} {
		first := mustResolve(t, "", args...)
		second := mustResolve(t, saved(first))
		if saved(second) != saved(first) || !maps.Equal(first.Settings(), second.Settings()) {
			t.Errorf("%q was saved as\n%s\nand then as\n%s", args, saved(first), saved(second))
		}
		for _, c := range []*Config{first, second} {
			c.Engines, c.Backends, c.Load.Objective, c.file, c.sections, c.options, c.chosen = nil, nil, nil, "", nil, nil, nil // they hold functions or origins
		}
		if !reflect.DeepEqual(first, second) {
			t.Errorf("%q gave\n%+v\nand its file\n%+v", args, first, second)
		}
	}
}

func TestSettlingIsTheDefault(t *testing.T) {
	for _, test := range []struct {
		setting, flag string
		want          bool
	}{
		{"", "", true},
		{"", "--no-settle", false},
		{"settle = false", "", false},
		{"settle = true", "--no-settle", false},
		{"no_settle = true", "", false},
		{"no_settle = true", "--settle", true},
	} {
		c := mustResolve(t, "[bench]\n"+test.setting, strings.Fields(test.flag+" mixed")...)
		if c.Settle != test.want {
			t.Errorf("%q with %q: settling is %t", test.setting, test.flag, c.Settle)
		}
	}
}

func TestWorkloadIsFoundBesideTheFile(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"my.cnf": "[bench]\nworkload = mine.lua\nworkload = mixed", "mine.lua": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c := mustResolve(t, "", "--config", filepath.Join(dir, "my.cnf"))
	if want := []string{filepath.Join(dir, "mine.lua"), "mixed"}; !reflect.DeepEqual(c.Workloads, want) {
		t.Errorf("got %q, want %q", c.Workloads, want)
	}
}

func TestBadFileIsRefusedWithItsLine(t *testing.T) {
	for file, want := range map[string]string{
		"threads = 1":                      ":1: this key is in no section",
		"[bench]\r\n\r\nthreads":           ":3: want key = value",
		"[bench]\nthread = 1":              ":2: thread = 1: unknown key",
		"[bench]\nthreads = 1,x":           ":2: threads = 1,x",
		"[bench]\nops = 1,000":             ":2: ops = 1,000",
		"[bench]\nseed_once = maybe":       ":2: seed_once = maybe: want true or false",
		"\n[leveldb]":                      `:2: a section is [bench] or names an engine: unknown engine "leveldb"`,
		"[pebble]\ncache_size = 64 apples": ":2: cache_size = 64 apples: want a size",
		"[skiplist]\nheight = 3":           ":2: height = 3: this engine has no options",
		strings.Repeat("#\n", 1<<20):       "larger than 1 MiB",
	} {
		if _, err := resolve(file, "mixed"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", file, err, want)
		}
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for args, want := range map[string]string{
		"":                                      "no workload",
		"mixed --background mixed":              "WORKLOAD:THREADS",
		"mixed --background mixed:1@":           "above zero",
		"mixed --vary pebble.sync=on,off":       "add pebble to --backend",
		"mixed --vary sync=on,off":              "ENGINE.KEY",
		"mixed --vary null.a=1 --vary null.A=2": "varied twice",
		"mixed --backend null:big":              "needs a section [null:big]",
		"mixed --threads 2,2":                   "there twice",
		"mixed --threads 2,02":                  "there twice",
		"mixed --rate 1000,1e3":                 "there twice",
		"mixed --rate nan":                      "above zero",
		"mixed --backend pebble":                "give --data-dir",
		"mixed --auto-plot":                     "needs --report-dir",
		"mixed --report tsv,timeline":           "only one TSV report",
		"mixed --report tsv:a,timeline:./a":     "two reports",
		"mixed --report tsv --stream txn":       "cannot share standard output",
		"mixed --find-rate p99<1ms --ops 5":     "use --secs",
		"mixed --find-rate p99<1ms --repeat 2":  "drop --repeat",
		"mixed --shard 0/2":                     "at least their number",
		"mixed -D items=5":                      "set with --items",
	} {
		if _, err := resolve("", strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}
