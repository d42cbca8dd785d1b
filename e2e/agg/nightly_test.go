package agg

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// Cron mails whatever a job prints, so the script must print on bad nights only.
func TestTheNightlyRecipe(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "nightly.md"))
	pgtest.Must(t, err)
	script := regexp.MustCompile(`(?s)<<'EOF'\n(.*?)\nEOF\n`).FindSubmatch(page)
	if script == nil {
		t.Fatal("the page has no script")
	}
	harness.Tool(t, "bench-run")
	harness.Tool(t, "bench-agg")
	db, archive := newCounter(t, pgtest.Latest), filepath.Join(t.TempDir(), "archive")
	workload := harness.WriteFile(t, "work.sql", "select pg_sleep(n / 1000.0) from counter")
	night := func(change string) harness.Result {
		db.Exec(change)
		return harness.Command(t, "env", "-i", "PATH="+harness.BinDir()+":/usr/bin:/bin",
			"sh", "-c", string(script[1]), "bench-nightly", archive, "-n", "-t", "1", "-f", workload, db.URL()).Run()
	}
	for _, change := range []string{"update counter set n = 40", "update counter set n = 0"} {
		if result := night(change).WantStatus(0); result.Stdout+result.Stderr != "" {
			t.Errorf("cron would send mail after %q\n%v", change, result)
		}
	}
	night("update counter set n = 600").WantStatus(3).WantStdout("5 baseline and 5 new runs").WantStderr("tps=5% failed", "p99=10% failed")
	night("drop table counter").WantStatus(2).WantStderr(`"counter" does not exist`)

	harness.Shell(t, `bench-agg --merge --format json "$1"/20*.log.zst`, archive).MustRun().WantStdout(`"ok":15,`)
}
