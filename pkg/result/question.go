package result

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ParseTolerance reads a percentage, such as "5%", for Criteria.
func ParseTolerance(text string) (float64, error) {
	percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	if err != nil || !(0 <= percent && percent < 100) {
		return 0, errors.New("want a percentage under 100, such as 5%")
	}
	return max(percent, 1e-9), nil // 0 would mean the default
}

// ParseCompared reads "LABEL" or "LABEL=BASE" for CompareLabel.
func ParseCompared(text string) (label, base string, err error) {
	label, base, _ = strings.Cut(text, "=")
	if label == "" || label == RepeatLabel {
		return "", "", errors.New("want a label that the experiment varies, such as target or target=old")
	}
	return label, base, nil
}

// LabelValues returns the values that the runs have for a label, in order of
// appearance. The error says why CompareLabel would have nothing to compare.
func LabelValues(runs []*Run, label, base string) (values []string, err error) {
	labels := map[string]string{}
	seen := map[string]bool{}
	for _, run := range runs {
		maps.Copy(labels, run.Labels)
		if value, has := run.Labels[label]; has && !seen[value] {
			values = append(values, value)
			seen[value] = true
		}
	}
	switch {
	case len(values) == 0:
		err = fmt.Errorf("no run has a label %q; the labels are %q", label, slices.Sorted(maps.Keys(labels)))
	case len(values) == 1:
		err = fmt.Errorf("there is nothing to compare: the label %q has only the value %q", label, values[0])
	case base != "" && !seen[base]:
		err = fmt.Errorf("the label %q has no value %q, only %q", label, base, values)
	}
	return values, err
}
