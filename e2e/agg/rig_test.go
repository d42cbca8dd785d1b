// Package agg tests the built bench-agg against real producers and consumers.
package agg

import (
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const epoch = 1798000000000000 // in microseconds

// A row is a window or a total of --format json.
type row struct {
	Type, Status                 string
	OK, Failed, Skipped, Retries float64
	Secs, TPS                    float64
	Latency                      map[string]float64 `json:"latency_ms"`
	Lag                          map[string]float64 `json:"lag_ms"`
}

func decode[T any](t *testing.T, result harness.Result) []T {
	t.Helper()
	all := harness.JSONLines[T](t, result.Stdout)
	if len(all) == 0 {
		t.Fatalf("no output\n%v", result)
	}
	return all
}

// newCounter returns a database with a table of one row for scripts to update.
func newCounter(t *testing.T, version pgtest.Version) *pgtest.DB {
	db := pgtest.Shared(t, version).NewDB(t)
	db.Exec("create table counter as select 0 as n")
	return db
}
