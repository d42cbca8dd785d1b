package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// report returns what is printed of a run. One of several gets a line, since a table has the rest.
// A search has that line for its first trial, and for any that was not faithful.
func (p *player) report(result *load.Result) string {
	t := &p.tally
	if t.transactions == 0 {
		return "the replay finished no transaction\n"
	}
	if p.options.Load.Objective != nil && !isFirstTrial(result) && t.fidelity() >= leastFidelity {
		return ""
	}
	unmatched, writes := t.unmatchedWrites()
	if p.options.Sweeping() {
		return fmt.Sprintf("%s: fidelity %s; %d of %d writes matched no row; %s\n",
			experiment.Describe(result.Header.Labels), formatFidelity(t.fidelity()), unmatched, writes, p.describeOrder())
	}

	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	line("replay of %s at speed %s", p.options.Replay.Folder, p.database.Speed)
	line("number of sessions: %d (%d at once)", p.header.Sessions, p.header.PeakSessions)
	line("duration: %s (%s in the log)", formatDuration(result.Elapsed), formatDuration(p.header.Duration))
	line("number of transactions actually processed: %d/%d", result.Total.OK(), p.header.Transactions)
	line("number of failed transactions: %d (%.3f%%)", result.Total.Failed(), 100*float64(result.Total.Failed())/float64(t.transactions))
	if t.abandoned > 0 {
		line("number of transactions cut off by the end of the run, and not counted: %d", t.abandoned)
	}
	line("number of statements: %d (%.1f a second), of which %d failed as in the log", t.queries, float64(t.queries)/result.Elapsed.Seconds(), t.loggedErrors)
	line("fidelity: %s of the transactions ended as they did in the log", formatFidelity(t.fidelity()))
	line("writes that matched no row: %d of %d", unmatched, writes)
	for _, count := range t.mostUnmatched() {
		line(" - %s: %d of %d", count, count.unmatched, count.calls)
	}
	line("%s", p.describeOrder())
	line("tps = %f", result.TPS())
	return b.String() + report.Latencies(result)
}

func (p *player) describeOrder() string {
	t := &p.tally
	text := fmt.Sprintf("waiting for order took %s, or %s a transaction", formatDuration(t.orderWait), formatDuration(t.orderWait/time.Duration(t.transactions)))
	if t.orderWait == 0 {
		text = "no waiting for order"
	}
	if t.releases > 0 {
		text += fmt.Sprintf("; %d of the waits were given up because of locks", t.releases)
	}
	return text
}

// mostUnmatched returns the kinds of write that most often matched no row.
func (t *tally) mostUnmatched() []*writeCount {
	const most = 10
	counts := slices.SortedFunc(maps.Values(t.writes), func(a, b *writeCount) int {
		return cmp.Or(cmp.Compare(b.unmatched, a.unmatched), strings.Compare(a.table, b.table), strings.Compare(a.verb, b.verb))
	})
	counts = slices.DeleteFunc(counts, func(count *writeCount) bool { return count.unmatched == 0 })
	return counts[:min(len(counts), most)]
}

func formatDuration(d time.Duration) string { return figure.Milliseconds.Format(1000 * d.Seconds()) }
