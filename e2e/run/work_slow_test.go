//go:build slow

package run

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// Equal targets drift apart as they run, and their rare scripts get few calls.
// Neither may make a comparison invalid.
func TestEqualTargetsOfTheSuitesAreValid(t *testing.T) {
	const seeds = 30
	for _, suite := range []string{"tpcc-like", "sysbench"} {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			a := emptyDB(t)
			harness.Command(t, "bench-init", "-q", "--suite", suite).Env(a.Env()...).MustRun()
			b := a.Clone(t)
			for seed := range seeds {
				line := fmt.Sprintf("--suite %s -c 2 -t %d --repeat %d --max-tries 5 --target=a=%s --target=b=%s", suite, 10+seed, 1+seed%3, a.Name, b.Name)
				// A round gives both targets the same draws, so another experiment is compared too.
				first := benchRun(t, a, line, "--random-seed", strconv.Itoa(2*seed+1)).MustRun().Stdout
				second := benchRun(t, a, line, "--random-seed", strconv.Itoa(2*seed+1000)).MustRun().Stdout
				if judged := judgeWork(t, first, "target"); judged.Verdict == result.Invalid {
					t.Errorf("seed %d: %s", seed, judged.Reason)
				}
				baseline := harness.WriteFile(t, "first.log", first)
				if output := harness.Command(t, "bench-agg", "--baseline", baseline).Stdin(second).MustRun().Stdout; strings.Contains(output, "invalid") {
					t.Errorf("seed %d, against a baseline:\n%s", seed, output)
				}
			}
		})
	}
}
