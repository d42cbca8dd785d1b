//go:build slow

package kv

import (
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// TestAConfirmedRateLasts holds the answer of a search for five times its
// confirming trial. It needs a machine that is otherwise idle.
func TestAConfirmedRateLasts(t *testing.T) {
	const objective = "p99<50ms"
	const options = "--memtable-size 2M --cache-size 8M --items auto --stream window --backend"
	overwrites := script(t, "put(i)", "put(math.random(ctx.items))")
	answer := regexp.MustCompile(`"rate":([\d.]+).*"steady_secs":([\d.]+)`)
	for _, engine := range []string{"pebble2", "rocksdb"} {
		t.Run(engine, func(t *testing.T) {
			if engine == "rocksdb" && !slices.Contains(harness.Engines(), engine) {
				t.Skip("this needs ENGINES=rocksdb")
			}
			dir := onDisk(t)
			search := benchKV(t, options, engine, "--data-dir", dir, "--secs=1", "--find-rate", objective, overwrites).Timeout(15 * time.Minute).MustRun()
			t.Log(search.Stderr)
			found := answer.FindStringSubmatch(search.Stdout)
			if found == nil {
				t.Fatal("no rate was confirmed in the steady state")
			}
			seconds, _ := strconv.ParseFloat(found[2], 64)
			length := strconv.FormatFloat(5*seconds, 'f', 1, 64)
			held := benchKV(t, options, engine, "--data-dir", dir, "--secs", length, "--rate", found[1], overwrites).Timeout(15 * time.Minute).MustRun()
			t.Log(harness.Command(t, "bench-agg", "--assert", objective).Stdin(held.Stdout).MustRun().Stdout)
		})
	}
}
