package report

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/cli"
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
	for _, search := range results.Searches {
		out.printf("\n%s\n  %s\n", escaper.Replace(search.Point.String()), search.Capacity)
	}
	return out.Bytes()
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c, format, args...) }

func (c *console) setting(settings *config.Config, setups map[string]engine.Setup, results *grid.Results) {
	c.printf("bench-kv %s\n", cli.Version())
	if host := maps.Clone(results.Host); host != nil {
		if memory, err := strconv.ParseFloat(host["memory_bytes"], 64); err == nil {
			delete(host, "memory_bytes")
			host["memory"] = formatBytes(memory)
		}
		c.facts("system", host)
	}
	c.facts("build", results.Versions)
	c.facts("settings", settings.Settings())
	c.facts("ctx", settings.ShownDefines())
	for _, driver := range settings.Engines {
		c.facts(driver.Name, setups[driver.Name].Settings)
	}
	if shard := settings.Load.Shard; shard.Count > 1 {
		c.printf("\nThese are the figures of shard %d/%d alone; bench-agg adds up the shards' streams.\n", shard.Index, shard.Count)
	}
}

// facts prints key=value pairs as a wrapped paragraph beside a title.
func (c *console) facts(title string, facts map[string]string) {
	const indent, width = 9, 100
	if len(facts) == 0 {
		return
	}
	line := fmt.Sprintf("%-*s", indent, title)
	for i, key := range slices.Sorted(maps.Keys(facts)) {
		value := facts[key]
		if strings.ContainsAny(value, " \t\r\n") {
			value = strconv.Quote(value)
		}
		pair := " " + key + "=" + value
		if i > 0 && len(line)+len(pair) > width {
			c.printf("%s\n", line)
			line = strings.Repeat(" ", indent)
		}
		line += pair
	}
	c.printf("%s\n", line)
}

func (c *console) point(s *summary) {
	c.printf("\n%s", escaper.Replace(s.String()))
	if s.outcome() != stream.Complete {
		c.printf(" (%s: these figures are incomplete)", s.outcome())
	}
	c.printf("\n")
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
	c.printf("  %s\n", strings.Join(notes(s), ", "))
	for _, run := range s.configuration.LeftOut() {
		c.printf("  left out: repeat %s, %s at %s wu/s\n", run.Labels[result.RepeatLabel], run.Outcome, formatCount(run.Total()["tps"]))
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
	if size := s.Median[grid.DiskBytes]; size > 0 {
		notes = append(notes, formatBytes(size)+" on disk")
	}
	if factor := s.Median[grid.WriteAmplification]; factor > 0 {
		notes = append(notes, fmt.Sprintf("write amplification %.2f", factor))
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
	count("retries", "retries")
	count("failed units", "failed")
	return notes
}

// comparison puts each point beside those that differ from it only by engine.
func (c *console) comparison(summaries []*summary) {
	rows := [][]string{{"workload", "sweep", "threads", "rate", "engine", "wu/s", "min", "max", "of best", "ops/s", "unit p99", "on disk", "write amp"}}
	for _, rivals := range groupRivals(summaries) {
		best := 0.0
		for _, s := range rivals {
			best = max(best, s.Median["tps"])
		}
		for _, s := range rivals {
			rate, size, factor := s.Median["tps"], s.Median[grid.DiskBytes], s.Median[grid.WriteAmplification]
			rows = append(rows, []string{
				escaper.Replace(s.Workload), when(s.Param != "", escaper.Replace(s.Param+"="+s.Value)), strconv.Itoa(s.Threads), s.RateText(), s.Engine,
				formatCount(rate), when(s.Runs > 1, formatCount(s.Min["tps"])), when(s.Runs > 1, formatCount(s.Max["tps"])),
				when(len(rivals) > 1 && s.Rate == 0 && best > 0, fmt.Sprintf("%.0f%%", 100*rate/best)),
				formatCount(s.Median["ops_per_sec"]), c.latency(s.units(), "p99"),
				when(size > 0, formatBytes(size)), when(factor > 0, fmt.Sprintf("%.2f", factor)),
			})
		}
	}
	if len(rows) > 1 {
		c.printf("\n")
		c.table(rows)
	}
}

func when(applies bool, cell string) string {
	if applies {
		return cell
	}
	return ""
}

func groupRivals(summaries []*summary) (groups [][]*summary) {
	index := map[grid.Point]int{}
	for _, s := range summaries {
		if s.outcome() != stream.Complete {
			continue
		}
		contest := s.Point
		if s.Trial == 0 { // each engine's search has rates of its own
			contest.Engine = ""
		}
		if _, seen := index[contest]; !seen {
			index[contest], groups = len(groups), append(groups, nil)
		}
		groups[index[contest]] = append(groups[index[contest]], s)
	}
	return groups
}

// table aligns rows, and leaves out the columns that have only a heading.
func (c *console) table(rows [][]string) {
	used := make([]bool, len(rows[0]))
	for _, row := range rows[1:] {
		for column, cell := range row {
			used[column] = used[column] || cell != ""
		}
	}
	aligned := tabwriter.NewWriter(c, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		for column, cell := range row {
			if used[column] {
				fmt.Fprint(aligned, cmp.Or(strings.ToValidUTF8(cell, "?"), "-"), "\t")
			}
		}
		fmt.Fprintln(aligned)
	}
	_ = aligned.Flush() // it writes to memory
}
