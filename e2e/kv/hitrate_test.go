package kv

import (
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// The null engine keeps nothing, so it is the fastest and finds no key.
func TestAnEngineThatFindsNothingNeverWins(t *testing.T) {
	t.Parallel()
	log := harness.Command(t, "bench-kv", "ycsb-c", "--backend=skiplist,null", "--items=500", "--ops=500", "--threads=1", "--repeat=2").
		Dir(t.TempDir()).MustRun().Stdout
	harness.Command(t, "bench-agg", "--compare=engine", "-q", "--max-regression=tps=99%").Stdin(log).Run().
		WantStatus(3).WantStderr("invalid: the hit rate of get is 0% with engine=null, but 100% with engine=skiplist")
}
