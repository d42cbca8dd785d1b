package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Metrics returns a line for each metric of a single run.
func Metrics(m *Measurement) string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(m.Details.Metrics)) {
		metric := m.Details.Metrics[name]
		fmt.Fprintf(&b, "metric %s = %.6g (min %.6g, max %.6g, count %d)\n", name, metric.Mean, metric.Min, metric.Max, metric.Count)
	}
	return b.String()
}
