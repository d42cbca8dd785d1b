package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// comparison puts each point beside those that differ from it only by engine and tuning.
func (c *console) comparison(summaries []*summary) {
	rows := [][]string{{"workload", "sweep", "threads", "rate", "engine", "options", "wu/s", "min", "max", "of best", "ops/s", "unit p99", "background ops/s",
		"on disk", "write amp", "read amp", "space amp"}}
	for _, rivals := range groupRivals(summaries) {
		best := 0.0
		for _, s := range rivals {
			best = max(best, s.Median["tps"])
		}
		for _, s := range rivals {
			rate, background := s.Median["tps"], ""
			if s.background != nil {
				background = formatCount(s.background.Median["ops_per_sec"])
			}
			rows = append(rows, []string{
				escaper.Replace(s.Workload), when(s.Param != "", escaper.Replace(s.Param+"="+s.Value)), strconv.Itoa(s.Threads), s.RateText(),
				s.Engine, s.Varied,
				formatCount(rate), when(s.Runs > 1, formatCount(s.Min["tps"])), when(s.Runs > 1, formatCount(s.Max["tps"])),
				when(len(rivals) > 1 && s.Rate == 0 && best > 0, fmt.Sprintf("%.0f%%", 100*rate/best)),
				formatCount(s.Median["ops_per_sec"]), c.latency(s.units(), "p99"), background,
				s.storageCell(grid.DiskBytes), s.storageCell(grid.WriteAmp), s.storageCell(grid.ReadAmp), s.storageCell(grid.SpaceAmp),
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
			contest.Engine, contest.Varied = "", ""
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
