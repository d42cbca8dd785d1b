package report

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// cell writes the median of a figure, or "" if there is none.
func (s *summary) cell(name string) string {
	_, known := s.Median[name]
	return when(known, s.Median.Format(name))
}

// diskState says when the size was read, by the least settled repeat.
func (s *summary) diskState() string {
	switch {
	case s.Max[figure.Compacting] > 0:
		return "mid-compaction"
	case s.Min[figure.Settled] > 0:
		return "settled"
	}
	return "at rest"
}

// storageLines are for a configuration's paragraph: what the store takes, and how it worked.
func storageLines(s *summary) (lines []string) {
	type clause struct{ name, layout string }
	for _, line := range [][]clause{
		{
			{figure.DiskBytes, "%s on disk (" + s.diskState() + ")"}, {figure.SpaceAmp, "space amplification %s"},
			{figure.WriteAmp, "write amplification %s"}, {figure.ReadAmp, "read amplification %s"},
		},
		{
			{figure.DiskReadBytes, "%s read from the disk"}, {figure.CacheHitPercent, "cache hits %s"},
			{figure.PeakMemoryBytes, "peak memory %s"}, {figure.LoadOpsPerSec, "loaded at %s ops/s"},
		},
	} {
		var clauses []string
		for _, c := range line {
			if cell := s.cell(c.name); cell != "" {
				clauses = append(clauses, fmt.Sprintf(c.layout, cell))
			}
		}
		if clauses != nil {
			lines = append(lines, strings.Join(clauses, ", "))
		}
	}
	return lines
}
