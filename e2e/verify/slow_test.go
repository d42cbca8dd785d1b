//go:build slow

package verify

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const postgres14 pgtest.Version = 14

func TestEqualTPCCDatabasesAgree(t *testing.T) {
	verifySuite(t, pgtest.Latest, "tpcc-like", 18)
}

func TestAnUpgradeGivesNoFalseAnswer(t *testing.T) {
	verifySuite(t, postgres14, "sysbench", 9)
	verifySuite(t, postgres14, "tpcc-like", 18)
}

func TestAnUpgradeThatChangesAnAnswerIsInvalid(t *testing.T) {
	const schema = "create table posts as select g as id from generate_series(1, 10) g"
	old := newDB(t, postgres14, schema)
	current := newDB(t, pgtest.Latest, schema)
	folder := filepath.Join(t.TempDir(), "suite")
	harness.Command(t, "bench-capture", "testdata/other-answer.log", "-o", folder).MustRun()
	for _, work := range [][]string{{"--suite", folder, "-t", "1"}, {"--replay", folder, "--speed", "max"}} {
		c := verifyTargets(t, old, current, work...)
		if c.Verdict != "invalid" || len(c.Answers.Different) != 1 || !strings.Contains(c.Reason, c.Answers.Different[0].Name) {
			t.Errorf("%s: the verdict is %s: %s", work[0], c.Verdict, c.Reason)
		}
		c.WantStderr("10.0 ^ -18", "0.000000000000000001")
	}
	// The two versions also end this one with different numbers of zeros.
	wantOutcomes(t, old, current, []query{{"select 10.0 ^ 2", "equal"}})
}
