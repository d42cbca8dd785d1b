package run

import (
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// verdictIn returns the verdict and its reason from a generator's last lines.
func verdictIn(t *testing.T, stderr string) string {
	t.Helper()
	found := regexp.MustCompile(`(?m) against \S+: (\w+: .*)$`).FindStringSubmatch(stderr)
	if found == nil {
		t.Fatalf("no verdict in %s", stderr)
	}
	return found[1]
}

func TestRepeatAutoStopsAtAVerdictThatReadersShare(t *testing.T) {
	t.Parallel()
	run := scripted(t, emptyDB(t), `\sleep :pause ms`, "-t 2 --vary :pause=100,5 --repeat auto --compare pause=5 --budget 2m").MustRun()
	run.WantStderr("until the comparison by pause has a verdict", "decided after", "pause=100 against pause=5: worse")
	verdict := verdictIn(t, run.Stderr)

	log := harness.WriteFile(t, "auto.log", run.Stdout)
	archive := harness.WriteFile(t, "archive.log", harness.Command(t, "bench-agg", "--format=stream", log).MustRun().Stdout)
	totals := harness.WriteFile(t, "totals.json", harness.Command(t, "bench-agg", "--format=json", log).MustRun().Stdout)
	for _, command := range [][]string{
		{"bench-agg", "--format=json", log},
		{"bench-agg", "--format=json", "--compare=pause", archive},
		{"bench-plot", "--format=html", log},
		{"bench-plot", "--format=html", totals},
	} {
		got := harness.Command(t, command[0], command[1:]...).MustRun().Stdout
		if !strings.Contains(strings.ReplaceAll(got, "&#43;", "+"), verdict) {
			t.Errorf("%q does not say %q", command, verdict)
		}
	}
	if got := harness.Command(t, "bench-agg", "--compare=pause", log).MustRun().Stdout; !strings.Contains(got, "a sequential t test") {
		t.Errorf("the test does not allow for the stopping:\n%s", got)
	}
}
