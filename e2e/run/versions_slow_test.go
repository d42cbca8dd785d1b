//go:build slow

package run

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/result"
)

func TestTwoVersionsDifferOnlyInWhatIsReal(t *testing.T) {
	var dbs []*pgtest.DB
	for _, version := range []pgtest.Version{14, 18} {
		// These are initdb's shared buffers, which are the built-in default of only one of them.
		settings := map[string]string{"shared_preload_libraries": "pg_stat_statements", "shared_buffers": "128MB", "fsync": "on"}
		db := pgtest.New(t, pgtest.Options{Version: version, Settings: settings}).NewDB(t)
		db.Exec("create extension pg_stat_statements")
		harness.Command(t, "bench-init", "-q", "--suite=tpcc-like").Env(db.Env()...).MustRun()
		dbs = append(dbs, db)
	}
	log := benchRun(t, dbs[0], "--suite tpcc-like -c 2 -R 80 -T 2 --repeat 4 --probe all",
		"--target=old="+dbs[0].ConnInfo(), "--target=new="+dbs[1].ConnInfo()).MustRun().Stdout
	var comparison struct {
		Type           string
		Slower, Faster []result.Cause
		Differences    []result.Difference
	}
	for line := range strings.Lines(harness.Command(t, "bench-agg", "--compare=target", "--format=json").Stdin(log).MustRun().Stdout) {
		if pgtest.Must(t, json.Unmarshal([]byte(line), &comparison)); comparison.Type == "comparison" {
			break
		}
	}
	t.Logf("%+v", comparison)

	var settings []string
	for _, d := range comparison.Differences {
		if name, isServers := strings.CutPrefix(d.Name, "server."); isServers {
			settings = append(settings, name)
			if old, current := dbs[0].Text("show "+name), dbs[1].Text("show "+name); old != d.Old || current != d.New || old == current {
				t.Errorf("%+v, but the servers say %q and %q", d, old, current)
			}
		}
	}
	if !slices.Contains(settings, "data_checksums") {
		t.Errorf("data_checksums is not among %q", settings)
	}
	// Both servers run the same statements, and both sync their WAL.
	for _, cause := range slices.Concat(comparison.Slower, comparison.Faster) {
		isOnBoth := cause.Kind == result.CauseStatement || strings.EqualFold(cause.Name, "IO/WalSync")
		if isOnBoth && (cause.Old.Millis == 0 || cause.New.Millis == 0) {
			t.Errorf("only one side has %+v", cause)
		}
	}
}
