package verify

import (
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func loadedSuite(t *testing.T, version pgtest.Version, suite string) *pgtest.DB {
	t.Helper()
	db := newDB(t, version, "")
	harness.Command(t, "bench-init", "-q", "--suite", suite).Env(db.Env()...).MustRun()
	return db
}

// verifySuite loads a suite on a version and on the latest, and requires the same answers.
func verifySuite(t *testing.T, old pgtest.Version, suite string, fewestEqual int) {
	t.Helper()
	c := verifyTargets(t, loadedSuite(t, old, suite), loadedSuite(t, pgtest.Latest, suite), "--suite", suite, "-t", "1")
	c.wantNoFalseAnswer(t, fewestEqual)
	if old == pgtest.Latest && len(c.Plans) > 0 {
		t.Errorf("plans changed between equal databases: %+v", c.Plans)
	}
}

func TestEqualSysbenchDatabasesAgree(t *testing.T) {
	t.Parallel()
	verifySuite(t, pgtest.Latest, "sysbench", 9)
}
