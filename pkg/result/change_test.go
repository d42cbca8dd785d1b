package result

import "testing"

func TestASignificantChangeIsNeverWrittenAsZero(t *testing.T) {
	for want, change := range map[string]Change{
		"+0.03%":   {Figure: "tps", Percent: 0.031, Significant: true},
		"-0.002%":  {Figure: "tps", Percent: -0.0021, Significant: true},
		"+0.1%":    {Figure: "tps", Percent: 0.06, Significant: true},
		"+0.0%":    {Figure: "tps", Percent: 0.031},
		"+0.004pt": {Figure: "failed", Percent: 0.004, Significant: true},
		"+0.03pt":  {Figure: "failed", Percent: 0.031, Significant: true},
	} {
		if got := change.Format(change.Percent); got != want {
			t.Errorf("%v is written as %s, want %s", change.Percent, got, want)
		}
	}
}
