package report

import (
	"fmt"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// comparedStorage are the storage figures that the comparison has room for.
var comparedStorage = []string{figure.DiskBytes, figure.WriteAmp, figure.ReadAmp, figure.SpaceAmp}

// comparison puts each configuration beside those that differ from it only by
// engine and tuning.
func (c *console) comparison(summaries []*summary) {
	t := table.New(
		table.Texts("workload", "sweep"),
		table.Numbers("threads", "rate"),
		table.Texts("engine", "options"),
		table.Numbers("wu/s", "min", "max", "of best", "ops/s", "unit p99", "background ops/s"),
	)
	for _, name := range comparedStorage {
		t.Columns = append(t.Columns, table.Column{Title: figure.Of(name).Title})
	}
	for i := range t.Columns {
		t.Columns[i].Optional = true
	}
	for _, group := range groupByWork(summaries) {
		for _, s := range group {
			t.Add(c.comparisonRow(s, group)...)
		}
	}
	if len(t.Rows) > 0 {
		c.printf("\n")
		c.table(t)
	}
}

func (c *console) comparisonRow(s *summary, group []*summary) []string {
	best := 0.0
	for _, other := range group {
		best = max(best, other.Median[figure.TPS])
	}
	// At a set rate, every engine that keeps up has the same throughput.
	ranked := len(group) > 1 && s.Rate == 0 && best > 0
	background := ""
	if s.background != nil {
		background = s.background.Median.Format(figure.OpsPerSec)
	}
	row := []string{
		s.Workload,
		when(s.Param != "", s.Param+"="+s.Value),
		strconv.Itoa(s.Threads),
		s.RateText(),
		s.Engine,
		s.Varied,
		s.Median.Format(figure.TPS),
		when(s.Runs > 1, s.Min.Format(figure.TPS)),
		when(s.Runs > 1, s.Max.Format(figure.TPS)),
		when(ranked, fmt.Sprintf("%.0f%%", 100*s.Median[figure.TPS]/best)),
		s.Median.Format(figure.OpsPerSec),
		c.latency(s.units(), figure.P99),
		background,
	}
	for _, name := range comparedStorage {
		row = append(row, s.cell(name))
	}
	return row
}

func when(applies bool, cell string) string {
	if applies {
		return cell
	}
	return ""
}

// groupByWork groups the complete configurations that were given the same work.
func groupByWork(summaries []*summary) (groups [][]*summary) {
	index := map[grid.Configuration]int{}
	for _, s := range summaries {
		if s.outcome() != stream.Complete {
			continue
		}
		work := s.Configuration
		if s.Trial == 0 { // Each engine's search has rates of its own.
			work.Engine = ""
			work.Varied = ""
		}
		if _, seen := index[work]; !seen {
			index[work] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[work]] = append(groups[index[work]], s)
	}
	return groups
}
