package output

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

const barWidth = 40

// A bin counts the latencies from its lower edge up to the next, in milliseconds.
type bin struct {
	From  float64 `json:"from_ms"`
	To    float64 `json:"to_ms"`
	Count int64   `json:"count"`
}

// edge returns round numbers of nanoseconds that rise evenly on a log scale.
func edge(index int) float64 {
	steps := [...]float64{1, 1.5, 2, 3, 5, 7}
	if index < 0 {
		return 0
	}
	return steps[index%len(steps)] * math.Pow10(index/len(steps))
}

// bins returns the bins from the lowest latency to the highest.
func bins(latency *stats.Histogram) []bin {
	if !latency.HasPercentiles() {
		return nil
	}
	var all []bin
	index := -1
	for value, count := range latency.Buckets() {
		for ; float64(value) >= edge(index+1); index++ {
			if len(all) > 0 {
				all = append(all, bin{From: edge(index+1) / 1e6, To: edge(index+2) / 1e6})
			}
		}
		if len(all) == 0 {
			all = append(all, bin{From: edge(index) / 1e6, To: edge(index+1) / 1e6})
		}
		all[len(all)-1].Count += count
	}
	return all
}

func (t *textWriter) histogram(row collect.Row) {
	all := bins(&row.Summary.Latency)
	if len(all) == 0 {
		t.comment("there is no latency histogram for %s", row)
		return
	}
	var tallest, below int64
	for _, b := range all {
		tallest = max(tallest, b.Count)
	}
	rows := table.New(table.Numbers("from_ms", "to_ms", "samples", "share_below"), table.Texts(""))
	for _, b := range all {
		below += b.Count
		bar := strings.Repeat("█", int(math.Ceil(barWidth*float64(b.Count)/float64(tallest))))
		share := fmt.Sprintf("%.3f%%", 100*float64(below)/float64(row.Summary.Latency.Count()))
		rows.Add(figure.Plain(b.From), figure.Plain(b.To), strconv.FormatInt(b.Count, 10), share, bar)
	}
	lines := rows.Lines(0)
	if group := result.Describe(nil, row.Key); group != "" {
		lines[0] += "  " + group
	}
	for _, text := range lines {
		t.comment("%s", text)
	}
}
