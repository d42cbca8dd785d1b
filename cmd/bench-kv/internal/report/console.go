package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A console is the report for people: the setting, each point, and a comparison.
type console struct {
	bytes.Buffer
	sparse bool // a percentile has been marked as resting on too few samples
}

func consoleReport(c *config.Config, setups map[string]engine.Setup, results *grid.Results, summaries []*summary) []byte {
	var out console
	out.setting(c, setups, results)
	for _, s := range summaries {
		out.point(s)
	}
	if len(summaries) > 1 {
		out.comparison(summaries)
	}
	if out.sparse {
		out.printf("\n* too few samples for this percentile\n")
	}
	out.caveats(c, setups)
	for _, search := range results.Searches {
		out.printf("\n%s\n  %s\n", escaper.Replace(search.Point.String()), search.Capacity)
	}
	return out.Bytes()
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *console) point(s *summary) {
	c.printf("\n%s", escaper.Replace(s.String()))
	if s.outcome() != stream.Complete {
		c.printf(" (%s: these figures are incomplete)", s.outcome())
	}
	c.printf("\n")
	c.rates(s)
	c.printf("  %s\n", strings.Join(notes(s), ", "))
	for _, line := range storageLines(s) {
		c.printf("  %s\n", line)
	}
	for _, run := range s.configuration.LeftOut() {
		c.printf("  left out: repeat %s, %s at %s wu/s\n", run.Labels[result.RepeatLabel], run.Outcome, formatCount(run.Total()["tps"]))
	}
	if b := s.background; b != nil {
		c.printf("in its background: %s, threads=%d%s\n", escaper.Replace(b.Workload), b.Threads, when(b.Rate > 0, ", rate="+b.RateText()))
		c.rates(b)
	}
}

// rates prints the throughput, and the latency of each verb.
func (c *console) rates(s *summary) {
	if !s.oneRate() {
		c.rate(s, "tps", "wu/s")
	}
	c.rate(s, "ops_per_sec", "ops/s")
	const layout = "  %-6s %12s %10s %10s %10s %10s\n"
	rows := slices.DeleteFunc(append(s.verbs(), s.units()), func(r row) bool { return r.Figures["ok"] == 0 })
	if len(rows) > 0 {
		c.printf(layout, "", "count", "p50", "p99", "p99.9", "max")
	}
	for _, r := range rows {
		c.printf(layout, r.name, formatCount(r.Figures["ok"]), c.latency(r, "p50"), c.latency(r, "p99"), c.latency(r, "p99.9"), c.latency(r, "max"))
	}
}

func (c *console) rate(s *summary, name, unit string) {
	c.printf("  %s %s", formatCount(s.Median[name]), unit)
	if s.Runs > 1 {
		c.printf(" (median of %d; min %s, max %s)", s.Runs, formatCount(s.Min[name]), formatCount(s.Max[name]))
	}
	c.printf("\n")
}

func (c *console) latency(r row, name string) string {
	if _, known := r.Figures[name]; !known {
		return "-"
	} else if r.Thin(name) {
		c.sparse = true
		return "*" + formatDuration(r.duration(name))
	}
	return formatDuration(r.duration(name))
}

func notes(s *summary) (notes []string) {
	if percent, known := s.Median[grid.HitRate]; known {
		notes = append(notes, fmt.Sprintf("hit rate %.1f%%", percent))
	}
	if s.Max["ok"] == 0 {
		notes = append(notes, "no unit finished")
	} else {
		notes = append(notes, fmt.Sprintf("harness %.0f%% of the time", 100*s.Median[grid.HarnessShare]))
	}
	count := func(what, name string) {
		if s.Max[name] > 0 {
			notes = append(notes, what+" "+formatCount(s.Median[name])+when(s.Max[name] > s.Median[name], " (at most "+formatCount(s.Max[name])+")"))
		}
	}
	count("write stalls", grid.Stalls)
	if seconds := s.Median[grid.StallSeconds]; seconds > 0 {
		notes = append(notes, "stalled for "+formatDuration(time.Duration(seconds*float64(time.Second))))
	}
	count("retries", "retries")
	count("failed units", "failed")
	return notes
}
