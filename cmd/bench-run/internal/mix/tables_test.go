package mix

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wiretest"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

func TestVacuumGoesOnAfterAnErrorAndTellsItOnce(t *testing.T) {
	codes := map[string]string{"vacuum pgbench_branches": "42P01"}
	connInfo := wiretest.Listen(t, func(sql string) wiretest.Reply {
		reply := wiretest.Reply{Code: codes[sql]}
		if strings.Contains(sql, "pgbench_accounts") {
			codes[sql] = "42501" // This one fails from the second time on.
		}
		return reply
	})
	config, err := pgconnect.Target{Database: connInfo}.Config("test")
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgconnect.Connect(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())

	var stderr strings.Builder
	v := newVacuum(&cli.Env{Stderr: &stderr})
	for range 3 {
		if err := v.run(t.Context(), conn, true); err != nil {
			t.Fatal(err)
		}
	}
	if !v.lacksTables {
		t.Error("the missing table went unnoticed")
	}
	for _, want := range []string{"starting vacuum...", "42P01", "42501"} {
		if got := strings.Count(stderr.String(), want); got != 1 {
			t.Errorf("%q is there %d times in:\n%s", want, got, &stderr)
		}
	}
}
