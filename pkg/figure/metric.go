package figure

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Metrics marks the mean of the numbers that a script or a workload recorded
// under a name of its own. Nobody knows which direction is better.
const Metrics Source = "metrics"

// MostMetrics is how many names the scripts or the workload of a run may use.
const MostMetrics = 32

// metricPrefix keeps a stored metric apart from any figure that a later release adds.
const metricPrefix = string(Metrics) + "."

var metricName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,62}$`)

// Metric returns the figure for the mean of a metric.
func Metric(name string) Figure {
	return Figure{Name: metricPrefix + name, Title: name, Meaning: "Mean " + name, Unit: Number, Source: Metrics, Comparable: true}
}

func lookUpMetric(name string) (Figure, bool) {
	own, hasPrefix := strings.CutPrefix(name, metricPrefix)
	if !hasPrefix || !metricName.MatchString(own) {
		return Figure{}, false
	}
	return Metric(own), true
}

// MetricsIn returns, by name, the metrics that any of some sets of figures has.
func MetricsIn[Figures ~map[string]float64](sets ...Figures) []Figure {
	var metrics []Figure
	for _, figures := range sets {
		for name := range figures {
			if metric, isMetric := lookUpMetric(name); isMetric && !slices.Contains(metrics, metric) {
				metrics = append(metrics, metric)
			}
		}
	}
	slices.SortFunc(metrics, func(a, b Figure) int { return strings.Compare(a.Name, b.Name) })
	return metrics
}

// CheckMetricName returns an error unless a gate could tell the name from every built-in figure.
func CheckMetricName(name string) error {
	if !metricName.MatchString(name) {
		return fmt.Errorf("%q is no name for a metric: want up to 63 lower-case letters, digits and _, with a letter first", name)
	}
	for _, candidate := range []string{name, strings.TrimSuffix(name, "_ms")} {
		if f, isBuiltIn := Lookup(candidate); isBuiltIn && (name == f.Name || name == f.Column()) {
			return fmt.Errorf("a metric cannot be named %q, like a built-in figure", name)
		}
	}
	return nil
}

// CheckMetricValue returns an error for a number of which no mean can be taken.
func CheckMetricValue(name string, value float64) error {
	const largest = 1e100
	if math.IsNaN(value) || math.Abs(value) > largest {
		return fmt.Errorf("metric %s needs a finite number of at most %g in size, not %g", name, largest, value)
	}
	return nil
}

// Qualify returns the full name of what a user names, if that may be a metric, and
// else the name itself. Only the input can tell a metric from a typo, so the
// caller must refuse one that no run has, with Unknown.
func Qualify(name string) string {
	if CheckMetricName(name) != nil {
		return name
	}
	return Metric(name).Name
}

// Unknown returns the error for a metric that is not among those of the input.
func Unknown(metric Figure, present []Figure) error {
	var names []string
	for _, f := range present {
		names = append(names, f.Title)
	}
	has := "the input has no metrics, which belong to whole runs only"
	if names != nil {
		has = "the input's metrics are " + strings.Join(names, ", ")
	}
	return fmt.Errorf("unknown figure %q: %s, and the built-in figures are %s", metric.Title, has, choices(append(From(Transactions), OfWholeRuns()...)))
}
