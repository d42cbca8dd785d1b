package kv

import (
	"maps"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestMeasurementsOnOneStoreDrawNewKeys(t *testing.T) {
	t.Parallel()
	script := unit(t, `local key = math.random(1, 2^50); assert(not kv.get(key), "drawn before"); kv.put(key, "")`)
	runs := parse(t, benchKV(t, "--seed-once --threads 1,2 --repeat 3 --ops 20", script).MustRun().Stdout)
	wantEqual(t, "runs", describe(runs, "repeat", "threads"), "run/1/1 run/1/2 run/2/2 run/2/1 run/3/1 run/3/2")
	rounds := map[string]string{}
	for _, r := range runs {
		rounds[r.Settings["seed"]] += r.Labels["repeat"]
		if delete(r.Settings, "seed"); !maps.Equal(r.Settings, runs[0].Settings) {
			t.Errorf("the settings %v became %v", runs[0].Settings, r.Settings)
		}
	}
	if len(rounds) != 3 || rounds["1"] != "11" {
		t.Errorf("want a seed for each round, the first as given: %v", rounds)
	}
}

func TestAnEditedWorkloadIsNoRepeat(t *testing.T) {
	t.Parallel()
	log := func(source string) string {
		return benchKV(t, "--repeat 2 --ops 5", harness.WriteFile(t, "mine.lua", source)).MustRun().Stdout
	}
	configurations := func(logs string) int {
		return strings.Count(harness.Command(t, "bench-agg", "--format", "json").Stdin(logs).MustRun().Stdout, `"type":"repeats"`)
	}
	const source = "return {run = function()\nkv.get('a')\nend}\n"
	original := log(source)
	wantEqual(t, "saved on Windows", configurations(original+log("\ufeff"+strings.ReplaceAll(source, "\n", "\r\n"))), 1)
	wantEqual(t, "edited", configurations(original+log(strings.Replace(source, "'a'", "'b'", 1))), 2)
}
