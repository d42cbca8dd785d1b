package kv

import (
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestRepeatAutoEndsWithAVerdictOrItsBudget(t *testing.T) {
	t.Parallel()
	script := unit(t, `kv.put("key", "")`)
	// A tolerance of 0 leaves only the budget, or a real difference, to end it.
	run := benchKV(t, "--threads 1,2 --ops 2000 --repeat auto --tolerance 0 --budget 2s", script).MustRun()
	run.WantStderr("until the comparison by threads has a verdict, for at most 2s")
	found := regexp.MustCompile(`threads=2 against threads=1: (.*)`).FindStringSubmatch(run.Stderr)
	if found == nil {
		t.Fatalf("no verdict in %s", run.Stderr)
	}
	// Exit status 0 also shows that the last run says that none follows.
	read := harness.Command(t, "bench-agg", "--format=json").Stdin(run.Stdout).MustRun().Stdout
	if !strings.Contains(read, found[1]) && !strings.Contains(found[1], "one round") {
		t.Errorf("bench-agg does not say %q", found[1])
	}
}
