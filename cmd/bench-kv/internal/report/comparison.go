package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/null"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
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
		table.Texts("engine", "options", "verdict"),
		table.Numbers("wu/s", "min", "max", "sustained", "of best", "ops/s", "unit p99", "background ops/s"),
	)
	for _, name := range comparedStorage {
		t.Columns = append(t.Columns, table.Column{Title: figure.Of(name).Title})
	}
	for i := range t.Columns {
		t.Columns[i].Optional = true
	}
	groups := groupByWork(summaries)
	for _, group := range groups {
		for _, s := range group {
			t.Add(c.comparisonRow(s, group)...)
		}
	}
	if len(t.Rows) > 0 {
		c.printf("\n")
		if headline := rankingHeadline(groups); headline != "" {
			c.printf("%s\n", headline)
		}
		c.table(t)
	}
}

// rankedBy returns the figure by which a group is ranked, or "" if it is not. At
// a set rate, every engine that keeps up has the same throughput.
func rankedBy(group []*summary) string {
	if len(group) < 2 || group[0].Rate > 0 || didUnlikeWork(group) || putOffWork(group) {
		return ""
	}
	return result.ThroughputFigure(configurationsOf(group)...)
}

// putOffWork reports whether an engine of the group wrote in short turns, and so
// could compact in the others' time.
func putOffWork(group []*summary) bool {
	return slices.ContainsFunc(group, func(s *summary) bool {
		return slices.ContainsFunc(s.repeats.Runs, func(run *result.Run) bool { return run.Details.PutOffWork })
	})
}

// didUnlikeWork reports whether the readers would refuse a verdict on the group,
// as when one engine's lookups find their keys and another's do not.
func didUnlikeWork(group []*summary) bool {
	// The null engine finds nothing by design, and is there to show the harness's limit.
	stores := slices.DeleteFunc(slices.Clone(group), func(s *summary) bool { return s.Engine == null.Name })
	return len(stores) > 1 && slices.ContainsFunc(stores[1:], func(s *summary) bool {
		c := result.ComparePair(stores[0].repeats, s.repeats, result.Criteria{WholeOnly: true})
		return c != nil && c.Verdict == result.Invalid
	})
}

func configurationsOf(summaries []*summary) (configurations []*result.Configuration) {
	for _, s := range summaries {
		configurations = append(configurations, s.repeats)
	}
	return configurations
}

// rankingHeadline says what the groups are ranked by, and where their data was.
func rankingHeadline(groups [][]*summary) string {
	headline := ""
	anyUnlike := false
	var compared []*summary
	for _, group := range groups {
		if len(group) > 1 {
			compared = append(compared, group...)
		}
		anyUnlike = anyUnlike || didUnlikeWork(group)
		switch rankedBy(group) {
		case figure.SustainedTPS:
			headline = "Ranked by sustained wu/s, which counts the time to settle"
		case figure.TPS:
			headline = cmp.Or(headline, "Ranked by wu/s")
		}
	}
	if anyUnlike {
		headline = cmp.Or(headline, "Compared") + "; engines whose hit rates differ did unlike work, and are not ranked"
	}
	if slices.ContainsFunc(groups, putOffWork) {
		headline = cmp.Or(headline, "Compared") + "; engines that wrote in short turns could compact in the others' time, and are not ranked"
	}
	if residence := result.DescribeResidence(configurationsOf(compared)...); residence != "" {
		headline = cmp.Or(headline, "Compared at a set rate") + "; " + residence
	}
	return when(headline != "", headline+":")
}

func (c *console) comparisonRow(s *summary, group []*summary) []string {
	leading := rankedBy(group)
	best := 0.0
	for _, other := range group {
		best = max(best, other.Median[leading])
	}
	ranked := best > 0 && s.Median.Has(leading)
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
		strings.Join(s.verdicts, ","),
		s.Median.Format(figure.TPS),
		when(s.Runs > 1, s.Min.Format(figure.TPS)),
		when(s.Runs > 1, s.Max.Format(figure.TPS)),
		when(result.PutsOffWork(configurationsOf(group)...), s.cell(figure.SustainedTPS)),
		when(ranked, fmt.Sprintf("%.0f%%", 100*s.Median[leading]/best)),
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
