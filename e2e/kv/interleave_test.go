package kv

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// An interleavedTotal is a line of bench-agg's JSON.
type interleavedTotal struct {
	Labels     map[string]string
	OK         int64
	Secs, TPS  float64
	PutOffWork bool `json:"put_off_work"`
}

func interleavedTotals(t *testing.T, log string) (totals []interleavedTotal, output string) {
	t.Helper()
	output = harness.Command(t, "bench-agg", "--format=json").Stdin(log).MustRun().Stdout
	return harness.JSONRows[interleavedTotal](t, output, "total"), output
}

func TestInterleavedRatesCountOnlyOwnTurns(t *testing.T) {
	t.Parallel()
	log := benchKV(t, "--items 1 --threads 1,2 --rate 1000 --secs 1 --interleave 50ms", unit(t, `kv.put("key", "")`)).MustRun().Stdout
	totals, output := interleavedTotals(t, log)
	if len(totals) != 2 || strings.LastIndex(log, "#run") > strings.Index(log, "\tok\t") {
		t.Fatalf("want two runs that are open together:\n%s", output)
	}
	for _, total := range totals {
		if total.TPS < 750 || total.TPS > 1200 || total.Secs > 1.3 || total.PutOffWork {
			t.Errorf("1000 units a second for 1 s, in memory, gave %+v", total)
		}
	}
}

func TestInterleavedStoresThatWriteAreNotRanked(t *testing.T) {
	t.Parallel()
	const line = "--backend pebble,skiplist --items 1 --ops 20000 --repeat 4 --seed-once --interleave 10ms --stream window --data-dir"
	run := benchKV(t, line, t.TempDir(), unit(t, `kv.put("key", "")`)).MustRun().WantStderr("are not ranked")
	totals, output := interleavedTotals(t, run.Stdout)
	wantEqual(t, "runs", len(totals), 8)
	for _, total := range totals {
		wantEqual(t, "units", total.OK, 20000)
		wantEqual(t, "put-off work of "+total.Labels["engine"], total.PutOffWork, total.Labels["engine"] == "pebble")
	}
	// These are counted for the whole process, or need the time between turns.
	for _, name := range []string{"write_amp", "peak_memory_bytes", "sustained_tps", "cpu_ms_per_txn"} {
		if strings.Contains(run.Stdout, `"`+name+`"`) {
			t.Errorf("the stream has %s", name)
		}
	}
	if strings.Contains(output, `"verdict":"better"`) || strings.Contains(output, `"verdict":"same"`) {
		t.Errorf("a verdict ignores the compactions:\n%s", output)
	}
}

func TestInterleaveNeedsSeveralConfigurationsAndNoBackground(t *testing.T) {
	t.Parallel()
	benchKV(t, "--interleave 100ms mixed").Run().WantStatus(1).WantStderr("needs configurations to take turns")
	benchKV(t, "--interleave 100ms --threads 1,2 --background mixed:1 mixed").Run().WantStatus(1).WantStderr("cannot be used with --background")
}
