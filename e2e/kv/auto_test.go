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
	// A store on disk is judged by figures of its #end line, which the generator must use too.
	run := benchKV(t, "--backend skiplist,pebble --items 1 --ops 2000 --repeat auto --tolerance 0 --budget 3s --data-dir", t.TempDir(), script).MustRun()
	run.WantStderr("until the comparison by engine has a verdict, for at most 3s")
	found := regexp.MustCompile(`engine=pebble against engine=skiplist: (.*)`).FindStringSubmatch(run.Stderr)
	if found == nil {
		t.Fatalf("no verdict in %s", run.Stderr)
	}
	// Exit status 0 also shows that the last run says that none follows.
	read := harness.Command(t, "bench-agg", "--format=json").Stdin(run.Stdout).MustRun().Stdout
	if !strings.Contains(read, found[1]) && !strings.Contains(found[1], "one round") {
		t.Errorf("bench-agg does not say %q", found[1])
	}
}
