package agg

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// Cron mails whatever a job prints, so the script must print on bad nights only.
func TestTheNightlyRecipe(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "guides", "guard-a-nightly-build.md"))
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
	night("update counter set n = 300").WantStatus(0).WantStderr("it takes 4 earlier results to know the spread, and there are 0")
	// Copies of that night make a history whose spread no load on this machine can widen.
	first := harness.Shell(t, `zstd -dc "$1"/2*.log.zst && rm "$1"/2*.log.zst`, archive).MustRun().Stdout
	for day := 1; day <= 6; day++ {
		earlier := regexp.MustCompile(`"(start|end|time)_us":\d+`).ReplaceAllStringFunc(first, func(field string) string {
			key, value, _ := strings.Cut(field, ":")
			micros, _ := strconv.Atoi(value)
			return fmt.Sprint(key, ":", micros-day*86400e6)
		})
		harness.Command(t, "bench-agg", "-o", filepath.Join(archive, fmt.Sprint(2000+day, ".log.zst"))).Stdin(earlier).MustRun()
	}
	if result := night("update counter set n = 0").WantStatus(0); result.Stdout+result.Stderr != "" {
		t.Errorf("cron would send mail after an improvement\n%v", result)
	}
	night("update counter set n = 1500").WantStatus(3).WantStdout("24 runs in 8 invocations").WantStderr("tps=5% failed", "p99=10% failed")
	night("drop table counter").WantStatus(2).WantStderr(`"counter" does not exist`)

	harness.Shell(t, `bench-agg --merge --format json "$1"/20*.log.zst`, archive).MustRun().WantStdout(`"ok":24,`)
}
