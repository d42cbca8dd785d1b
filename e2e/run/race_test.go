package run

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// Only a whole run has loops, collector, probes, progress lines and the
// reader's goroutines going at once.
func TestAPipelineHasNoDataRace(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		db := loaded(t, pgtest.Shared(t, pgtest.Latest))
		const pipeline = `"$1" -c 4 -j 2 -T 2 -M prepared -r -P 1 -l --probe all --reconnect --timeout 1m --check | "$2" -i 1 --format json`
		result := harness.Shell(t, pipeline, harness.RaceTool(t, "bench-run"), harness.RaceTool(t, "bench-agg")).
			Dir(t.TempDir()).Env(db.Env()...).Env(driver).Run()
		if strings.Contains(result.Stderr, "DATA RACE") {
			t.Fatal(result.Stderr)
		}
		wantBooksBalance(t, db, total(t, result.WantStatus(0).Stdout).OK)
	})
}
