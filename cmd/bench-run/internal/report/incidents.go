package report

import (
	"fmt"
	"strings"
	"time"
)

// Incidents returns a line for each outage of a run, and for the transactions
// whose fate is out of the ordinary.
func Incidents(m *Measurement) string {
	var b strings.Builder
	start := time.UnixMicro(m.Header.StartMicros).UTC()
	for i, outage := range m.State.Outages.List() {
		fmt.Fprintf(&b, "outage %d: started at %.3f s (%s), ", i+1, outage.Start.Seconds(), start.Add(outage.Start).Format("2006-01-02T15:04:05.000Z"))
		if outage.End > 0 {
			fmt.Fprintf(&b, "lasted %.3f s\n", (outage.End - outage.Start).Seconds())
		} else {
			fmt.Fprintf(&b, "had not ended after %.3f s\n", (m.Elapsed + m.Overtime - outage.Start).Seconds())
		}
	}
	count := func(what string, n int64) {
		if n > 0 {
			fmt.Fprintf(&b, "number of transactions %s: %d\n", what, n)
		}
	}
	totals := m.State.Totals()
	count("in doubt (the commit outcome is unknown)", totals.UnknownCommits)
	count("stuck, and cancelled at the end of the grace period", totals.Overdue)
	count("cancelled by the interrupt, and not counted", totals.Abandoned)
	return b.String()
}
