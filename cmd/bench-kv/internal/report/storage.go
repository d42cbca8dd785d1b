package report

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/grid"
)

// storageCell writes a point's storage figure, or "" if it has none.
func (s *summary) storageCell(name string) string {
	value, known := s.Median[name]
	switch {
	case !known:
		return ""
	case name == grid.CacheHits:
		return fmt.Sprintf("%.1f%%", value)
	case name == grid.LoadRate:
		return formatCount(value) + " ops/s"
	case strings.HasSuffix(name, "_bytes"):
		return formatBytes(value)
	}
	return fmt.Sprintf("%.2f", value)
}

// diskState says when the size was read, by the least settled repeat.
func (s *summary) diskState() string {
	switch {
	case s.Max[grid.Compacting] > 0:
		return "mid-compaction"
	case s.Min[grid.Settled] > 0:
		return "settled"
	}
	return "at rest"
}

// storageLines are for a point's paragraph: what the store takes, and how it worked.
func storageLines(s *summary) (lines []string) {
	type clause struct{ name, layout string }
	for _, line := range [][]clause{
		{
			{grid.DiskBytes, "%s on disk (" + s.diskState() + ")"}, {grid.SpaceAmp, "space amplification %s"},
			{grid.WriteAmp, "write amplification %s"}, {grid.ReadAmp, "read amplification %s"},
		},
		{
			{grid.DiskReadBytes, "%s read from the disk"}, {grid.CacheHits, "cache hits %s"},
			{grid.PeakMemory, "peak memory %s"}, {grid.LoadRate, "loaded at %s"},
		},
	} {
		var clauses []string
		for _, c := range line {
			if cell := s.storageCell(c.name); cell != "" {
				clauses = append(clauses, fmt.Sprintf(c.layout, cell))
			}
		}
		if clauses != nil {
			lines = append(lines, strings.Join(clauses, ", "))
		}
	}
	return lines
}
