package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/skiplist"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/workloads"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func openStore(t testing.TB, name string) engine.Store {
	t.Helper()
	driver, err := engine.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	setup, _ := driver.Configure(engine.Tuning{}, nil)
	store, _ := setup.Open(engine.Host{})
	return store
}

// runPhase runs one thread, and returns its result and what it printed.
func runPhase(t testing.TB, source string, store engine.Store, params Params, units int) (*load.Result, string) {
	t.Helper()
	var printed strings.Builder
	w, err := Open("-", strings.NewReader(source), &printed)
	if err != nil {
		t.Fatal(err)
	}
	params.Fields = map[string]Value{"items": Number(1000), "users": Number(100), "batch": Number(4), "valuebytes": Number(10)}
	result := runThread(t, w, store, params, units)
	return result, printed.String()
}

func runThread(t testing.TB, w *Workload, store engine.Store, params Params, units int) *load.Result {
	t.Helper()
	thread, err := w.NewThread(store, params)
	if err != nil {
		t.Fatal(err)
	}
	producer := load.NewProducer(context.Background(), &cli.Env{}, "test", load.Options{Detail: load.DetailNone})
	defer producer.Close()
	return producer.Run(load.Spec{Names: []string{w.Name}, Steps: Steps(), Workers: 1}, func(worker *load.Worker) error {
		if params.Phase == stream.PhaseLoad {
			return thread.Load(worker)
		}
		return thread.Run(worker, Budget{Units: units})
	})
}

func runUnits(t testing.TB, source string, store engine.Store, units int) (*load.Result, string) {
	t.Helper()
	return runPhase(t, source, store, Params{Phase: stream.PhaseRun, Threads: 1, Seed: 1}, units)
}

func unit(body string) string { return "return {run = function(ctx)\n" + body + "\nend}" }

func TestVerbs(t *testing.T) {
	result, printed := runUnits(t, unit(`
		local function show(rows) for _, row in ipairs(rows) do print(row.key, row.val) end print(#rows) end
		print(kv.put("a", 1)); kv.put(0.1 + 0.2, ""); kv.put(10, "ten")
		kv.mput{{key = "b", val = "2"}, {key = "c\0", val = "3"}, {key = "d", val = "4"}}
		print(kv.get("a"), kv.get("0.3") == "", kv.get("10"), kv.get("z"))
		show(kv.range("b", "d")); show(kv.range("a", "\xff", 1)); show(kv.range("d", "b", -1))
		local values = kv.mget{"x", "b", "y", "d"}
		print(values[1], values[2], values[3], values[4])
		print(kv.scan("a", "z", function(key, val) print(val, kv.get(key)); return key == "b" end), kv.scan("", "z", function() end, 3))
		print(kv.del("a"), kv.del("a"), kv.mdel{"a", "b", "d"})
		print(pcall(kv.scan, "", "z", function(key) kv.del(key) end))
		kv.put("after", "a failed scan")`), openStore(t, "skiplist"), 1)
	want := "\n1\ttrue\tten\tnil\nb\t2\nc\x00\t3\n2\na\t1\n1\n0\nnil\t2\tnil\t4\n1\t1\n2\t2\n2\t3\ntrue\tfalse\t2\n" +
		"false\tstdin:12: kv.del cannot be called inside a kv.scan callback; collect the keys and write after the scan\n"
	if printed != want || result.Err != nil {
		t.Errorf("printed %q, %v\nwant    %q", printed, result.Err, want)
	}
	var counts []string
	for verb, step := range result.Steps {
		counts = append(counts, fmt.Sprintf("%s %d/%d/%d/%d", Verb(verb), step.OK(), step.Ops, step.Hits, step.Misses))
	}
	const wantCounts = "put 4/4/0/0, get 6/6/5/1, del 2/2/0/0, range 5/5/0/0, mget 1/4/2/2, mput 1/3/0/0, mdel 1/3/0/0, rrange 0/0/0/0"
	if got := strings.Join(counts, ", "); got != wantCounts || result.Total.Ops != 27 {
		t.Errorf("calls/ops/hits/misses are %s with %d ops in all; want %s with 27", got, result.Total.Ops, wantCounts)
	}
}

func TestContextAndSeeds(t *testing.T) {
	const source = `local function show(ctx) print(ctx.thread, ctx.threads, ctx.seed, ctx.iter, ctx.none, math.random(1000000)) end
		return {load = show, run = show}`
	printed := map[stream.Phase]string{}
	for _, phase := range []stream.Phase{stream.PhaseLoad, stream.PhaseWarmup, stream.PhaseRun} {
		_, printed[phase] = runPhase(t, source, nil, Params{Phase: phase, Thread: 2, Threads: 3, Seed: 40}, 2)
	}
	_, want := runUnits(t, unit("math.randomseed(42) for i = 1, 2 do print(2, 3, 40, i, nil, math.random(1000000)) end"), nil, 1)
	if printed[stream.PhaseRun] != want {
		t.Errorf("the run printed %q, want %q", printed[stream.PhaseRun], want)
	}
	firstDraw := func(phase stream.Phase) string { return strings.Fields(printed[phase])[5] }
	if run := firstDraw(stream.PhaseRun); run == firstDraw(stream.PhaseLoad) || run == firstDraw(stream.PhaseWarmup) {
		t.Errorf("the run replays another phase: %q", printed)
	}
}

// A faultyStore fails the first Gets.
type faultyStore struct {
	engine.Store
	failures int
	err      error
}

func (s *faultyStore) Get(key, buffer []byte) ([]byte, bool, error) {
	if s.failures--; s.failures >= 0 {
		return buffer, false, s.err
	}
	return s.Store.Get(key, buffer)
}

func TestTransientErrorIsRetriedAndCounted(t *testing.T) {
	store := &faultyStore{openStore(t, "skiplist"), 3, fmt.Errorf("%w: busy", engine.ErrTransient)}
	result, printed := runUnits(t, unit(`kv.put("k", "v") print(kv.get("k"))`), store, 2)
	if get := &result.Steps[Get]; printed != "v\nv\n" || result.Total.Retries != 3 || get.Retries != 3 || get.Hits != 2 || get.Misses != 0 {
		t.Errorf("printed %q with %d retries, %d hits and %d misses", printed, result.Total.Retries, get.Hits, get.Misses)
	}
}

func TestEngineErrorIsNeitherMissNorSuccess(t *testing.T) {
	for _, body := range []string{`kv.get("k")`, `pcall(kv.get, "k")`, `coroutine.resume(coroutine.create(function() kv.get("k") end))`} {
		result, _ := runUnits(t, unit(body), &faultyStore{openStore(t, "skiplist"), 1, io.ErrUnexpectedEOF}, 5)
		_, blamed := errors.AsType[*EngineError](result.Err)
		if !blamed || result.Err.Error() != "stdin:2: kv.get failed: unexpected EOF" {
			t.Errorf("%s: the error is %v", body, result.Err)
		}
		if get := &result.Steps[Get]; result.Total.OK() != 0 || result.Total.Failed() != 1 || get.Failed() != 1 || get.Misses != 0 {
			t.Errorf("%s: units %v, gets %v, %d misses", body, result.Total.Counts, get.Counts, get.Misses)
		}
	}
}

// A panickingStore fails as Pebble does when it cannot write its log.
type panickingStore struct{ engine.Store }

func (panickingStore) Put(_, _ []byte) error { panic(io.ErrShortWrite) }

func TestEnginePanicIsAnEngineError(t *testing.T) {
	result, _ := runUnits(t, unit(`pcall(kv.put, "k", "v")`), panickingStore{}, 5)
	if _, blamed := errors.AsType[*EngineError](result.Err); !blamed || result.Err.Error() != "stdin:2: kv.put failed: short write" || result.Total.OK() != 0 {
		t.Errorf("%d units succeeded, and the error is %v", result.Total.OK(), result.Err)
	}
}

func TestInsertsAreNewInEveryPass(t *testing.T) {
	for _, name := range []string{"ycsb-d", "ycsb-e"} {
		source, _ := workloads.Source(name)
		store, inserts := openStore(t, "skiplist"), int64(0)
		for pass := range 2 {
			for thread := range 2 {
				result, _ := runPhase(t, source, store, Params{Phase: stream.PhaseRun, Thread: thread, Threads: 2, Pass: pass}, 300)
				inserts += result.Steps[Put].OK()
			}
		}
		if keys := store.(engine.Reporter).Stats()["live_keys"]; inserts == 0 || int64(keys) != inserts {
			t.Errorf("%s: %d inserts made %g keys", name, inserts, keys)
		}
	}
}

func TestMalformedWorkloads(t *testing.T) {
	const run = "run = function() end"
	for source, want := range map[string]string{
		"":                               "must end by returning a table",
		"return {}":                      "needs a function called run",
		"return {load = 1, " + run + "}": "load must be a function",
		"\nkv.get('k')":                  "stdin:2: kv can be used only inside load and run",
		"return {sweep = {param = 'x', values = {}}, " + run + "}":        "sweep must look like",
		"return {sweep = {param = 'x', values = {{}}}, " + run + "}":      "value 1 of the sweep is a table",
		"return {sweep = {param = 'threads', values = {1}}, " + run + "}": `cannot be "threads"`,
	} {
		if _, err := Open("-", strings.NewReader(source), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func TestBundledWorkloadsHaveTheirMix(t *testing.T) {
	const units = 4000
	// Calls per 100 units, and whether every lookup finds its key.
	mixes := map[string]struct {
		calls  map[Verb]float64
		allHit bool
	}{
		"mixed":            {map[Verb]float64{Get: 50, Put: 30, Del: 10, Range: 10}, false},
		"valsize":          {map[Verb]float64{Get: 50, Put: 30, Del: 10, Range: 10}, false},
		"cart":             {map[Verb]float64{Get: 25, Range: 30}, false},
		"scan":             {map[Verb]float64{Range: 100}, true},
		"batch":            {map[Verb]float64{MGet: 50, MPut: 50}, true},
		"readwhilewriting": {map[Verb]float64{Get: 100, Put: 0}, true},
		"social":           {map[Verb]float64{Get: 85, Put: 14, Range: 1}, true},

		"ycsb-a": {map[Verb]float64{Get: 50, Put: 50}, true},
		"ycsb-b": {map[Verb]float64{Get: 95, Put: 5}, true},
		"ycsb-c": {map[Verb]float64{Get: 100, Put: 0}, true},
		"ycsb-d": {map[Verb]float64{Get: 95, Put: 5}, true},
		"ycsb-e": {map[Verb]float64{Range: 95, Put: 5}, true},
		"ycsb-f": {map[Verb]float64{Get: 100, Put: 50}, true},
	}
	for _, name := range workloads.Names() {
		source, _ := workloads.Source(name)
		source = strings.Replace(source, "ctx.rows or 1000", "10", 1) // to keep the test short
		store := openStore(t, "skiplist")
		for thread := range 2 {
			if loaded, _ := runPhase(t, source, store, Params{Phase: stream.PhaseLoad, Thread: thread, Threads: 2}, 0); loaded.Err != nil {
				t.Fatal(loaded.Err)
			}
		}
		result, _ := runPhase(t, source, store, Params{Phase: stream.PhaseRun, Thread: 1, Threads: 2}, units)
		mix, known := mixes[name]
		if misses := result.Steps[Get].Misses + result.Steps[MGet].Misses; result.Err != nil || !known || (misses == 0) != mix.allHit {
			t.Errorf("%s: %d misses, error %v", name, misses, result.Err)
		}
		for verb, want := range mix.calls {
			if got := 100 * float64(result.Steps[verb].OK()) / units; got < want-2.5 || got > want+2.5 {
				t.Errorf("%s: %.1f calls of %s in 100 units, want %g", name, got, verb, want)
			}
		}
	}
}
