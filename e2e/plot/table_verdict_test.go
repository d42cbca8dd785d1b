package plot

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// Each mark changes the verdict on the same runs, or its reason.
func TestAReportOfATableKeepsWhatLimitsTheVerdict(t *testing.T) {
	t.Parallel()
	verdictPattern := regexp.MustCompile(`(worse|same|inconclusive): [^<]*`)
	verdictOf := func(input string) string {
		page := harness.Command(t, "bench-plot", "--format=html", "--chart=bars", "--compare=target").Stdin(input).MustRun().Stdout
		return verdictPattern.FindString(html.UnescapeString(page))
	}
	plain := roundsLog("target", "old", "new")
	unmarked := verdictOf(plain)
	for name, marked := range map[string]string{
		"interleaved writes": strings.ReplaceAll(plain, `"status":`, `"put_off_work":true,"status":`),
		"automatic rounds":   strings.ReplaceAll(plain, `"tool":`, `"design":{"repeat":"auto","compare":"target","budget_us":1,"tolerance_percent":60},"tool":`),
	} {
		want := verdictOf(marked)
		got := verdictOf(harness.Command(t, "bench-agg").Stdin(marked).MustRun().Stdout)
		if got != want || got == unmarked {
			t.Errorf("%s: the table gives %q and the stream %q, or %q without the mark", name, got, want, unmarked)
		}
	}
}
