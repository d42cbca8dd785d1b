package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// A Table sums up several runs, with one row for those that differ only in
// their repeat.
type Table struct{ rows []*row }

type row struct {
	trial, clients, rate string
	tps                  []float64
	pooled               stats.Summary
}

// Add adds a run.
func (t *Table) Add(result *load.Result) {
	labels := result.Header.Labels
	at := slices.IndexFunc(t.rows, func(r *row) bool {
		return r.trial == labels["trial"] && r.clients == labels["clients"] && r.rate == labels["rate"]
	})
	if at < 0 {
		at, t.rows = len(t.rows), append(t.rows, &row{trial: labels["trial"], clients: labels["clients"], rate: labels["rate"]})
	}
	t.rows[at].tps = append(t.rows[at].tps, result.TPS())
	t.rows[at].pooled.Merge(&result.Total)
}

// String returns the table. Latencies are in milliseconds.
func (t *Table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	var b strings.Builder
	repeated := slices.ContainsFunc(t.rows, func(r *row) bool { return len(r.tps) > 1 })
	searched := slices.ContainsFunc(t.rows, func(r *row) bool { return r.trial != "" })
	aligned := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	write := func(trial string, point, spread, figures []string) {
		if !repeated {
			spread = nil
		}
		if searched {
			point = slices.Insert(point, 0, trial)
		}
		fmt.Fprintln(aligned, strings.Join(slices.Concat(point, spread, figures), "\t")+"\t")
	}
	headings := []string{"ok", "failed", "skipped"}
	for _, shown := range percentiles() {
		headings = append(headings, shown.name+"_ms")
	}
	write("trial", []string{"clients", "rate", "tps"}, []string{"tps_min", "tps_max", "runs"}, headings)
	for _, r := range t.rows {
		tps := slices.Sorted(slices.Values(r.tps))
		median := (tps[(len(tps)-1)/2] + tps[len(tps)/2]) / 2
		rate := r.rate
		if rate == "" {
			rate = "-"
		}
		write(r.trial, []string{r.clients, rate, fmt.Sprintf("%.1f", median)},
			[]string{fmt.Sprintf("%.1f", tps[0]), fmt.Sprintf("%.1f", tps[len(tps)-1]), fmt.Sprint(len(tps))},
			append([]string{fmt.Sprint(r.pooled.OK()), fmt.Sprint(r.pooled.Failed()), fmt.Sprint(r.pooled.Skipped())}, percentileCells(&r.pooled.Latency)...))
	}
	_ = aligned.Flush() // into memory
	if repeated {
		b.WriteString("tps is the median of the runs; counts and latencies are of all of them together\n")
	}
	return b.String()
}
