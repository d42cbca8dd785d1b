package output

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// failures returns the kinds of failure with their counts, unless they have rows.
func (t *textWriter) failures(summary *stats.Summary, of *collect.Subject) (words []string) {
	for status, count := range summary.Counts {
		if stream.Status(status).Failed() && count > 0 && !t.options.By.Status {
			words = append(words, fmt.Sprintf("%s=%.0f", stream.Status(status), float64(count)*of.Runs[0].Scale()))
		}
	}
	return words
}

// failuresOfAllClients names the kinds once: the rows say which clients failed.
func (t *textWriter) failuresOfAllClients(rows []collect.Row) {
	if len(rows) == 0 {
		return
	}
	var all stats.Summary
	for _, row := range rows {
		if row.Key.Step == "" {
			for status, count := range row.Summary.Counts {
				all.Counts[status] += count
			}
		}
	}
	if words := t.failures(&all, rows[0].Subject); words != nil {
		t.comment("also: %s", strings.Join(words, " "))
	}
}
