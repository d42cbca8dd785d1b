package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A console is the report for people: the setting, each configuration, and a comparison.
type console struct {
	bytes.Buffer
	sparse bool // a percentile has been marked as resting on too few samples
}

func consoleReport(c *config.Config, setups map[string]engine.Setup, results *grid.Results, summaries []*summary) []byte {
	var out console
	out.setting(c, setups, results)
	for _, s := range summaries {
		out.configuration(s)
	}
	if len(summaries) > 1 {
		out.comparison(summaries)
	}
	if out.sparse {
		out.printf("\n* too few samples for this percentile\n")
	}
	out.caveats(c, setups)
	for _, search := range results.Searches {
		out.printf("\n%s\n  %s\n", table.OneLine(search.Configuration.String()), search.Capacity)
	}
	return out.Bytes()
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *console) configuration(s *summary) {
	c.printf("\n%s", table.OneLine(s.String()))
	if s.outcome() != stream.Complete {
		c.printf(" (%s: these figures are incomplete)", s.outcome())
	}
	c.printf("\n")
	c.rates(s)
	c.printf("  %s\n", strings.Join(notes(s), ", "))
	for _, line := range storageLines(s) {
		c.printf("  %s\n", line)
	}
	for _, run := range s.repeats.LeftOut() {
		c.printf("  left out: repeat %s, %s at %s wu/s\n", run.Labels[result.RepeatLabel], run.Outcome, run.Total().Format(figure.TPS))
	}
	if b := s.background; b != nil {
		c.printf("in its background: %s, threads=%d%s\n", table.OneLine(b.Workload), b.Threads, when(b.Rate > 0, ", rate="+b.RateText()))
		c.rates(b)
	}
}

// rates prints the throughput, and the latency of each verb.
func (c *console) rates(s *summary) {
	if !s.oneRate() {
		c.rate(s, figure.TPS, "wu/s")
	}
	c.rate(s, figure.OpsPerSec, "ops/s")
	if s.Median[figure.SustainedTPS] > 0 && result.PutsOffWork(s.repeats) {
		c.rate(s, figure.SustainedTPS, "wu/s sustained, with the time to settle")
	}
	t := table.New(table.Texts(""), table.Numbers("count"), table.Numbers(latencies...))
	for _, r := range append(s.verbs(), s.units()) {
		if r.Figures[figure.OK] == 0 {
			continue
		}
		cells := []string{r.name, r.Format(figure.OK)}
		for _, name := range latencies {
			cells = append(cells, c.latency(r, name))
		}
		t.Add(cells...)
	}
	if len(t.Rows) > 0 {
		c.table(t)
	}
}

func (c *console) table(t *table.Table) {
	for _, line := range t.Lines(0) {
		c.printf("  %s\n", line)
	}
}

func (c *console) rate(s *summary, name, unit string) {
	c.printf("  %s %s", s.Median.Format(name), unit)
	if s.Runs > 1 {
		c.printf(" (median of %d; min %s, max %s)", s.Runs, s.Min.Format(name), s.Max.Format(name))
	}
	c.printf("\n")
}

func (c *console) latency(r row, name string) string {
	if _, known := r.Figures[name]; !known {
		return ""
	}
	if r.Thin(name) {
		c.sparse = true
		return "*" + r.Format(name)
	}
	return r.Format(name)
}

func notes(s *summary) (notes []string) {
	if rate := s.cell(figure.HitRate); rate != "" {
		notes = append(notes, "hit rate "+rate)
	}
	if s.Max[figure.OK] == 0 {
		notes = append(notes, "no unit finished")
	} else {
		notes = append(notes, fmt.Sprintf("harness %.0f%% of the time", 100*s.Median[figure.HarnessShare]))
	}
	count := func(what, name string) {
		if s.Max[name] > 0 {
			notes = append(notes, what+" "+s.Median.Format(name)+when(s.Max[name] > s.Median[name], " (at most "+s.Max.Format(name)+")"))
		}
	}
	count("write stalls", figure.WriteStalls)
	if seconds := s.Median[figure.StallSeconds]; seconds > 0 {
		notes = append(notes, "stalled for "+figure.Milliseconds.Format(1000*seconds))
	}
	count(figure.Retries, figure.Retries)
	count("failed units", figure.Failed)
	return notes
}
