package harness

import (
	"encoding/json"
	"strings"
	"testing"
)

// JSONLines decodes output that has one JSON value on each line, as that of
// bench-agg --format json has. Any other line fails the test.
func JSONLines[T any](t testing.TB, output string) []T {
	t.Helper()
	var values []T
	for line := range strings.Lines(output) {
		values = append(values, decodeLine[T](t, line))
	}
	return values
}

// JSONRows is like [JSONLines], but returns only the rows whose "type" is
// rowType, such as "total". Rows of other types may have another shape than T.
func JSONRows[T any](t testing.TB, output, rowType string) []T {
	t.Helper()
	var rows []T
	for line := range strings.Lines(output) {
		if decodeLine[struct{ Type string }](t, line).Type == rowType {
			rows = append(rows, decodeLine[T](t, line))
		}
	}
	return rows
}

func decodeLine[T any](t testing.TB, line string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(line), &value); err != nil {
		t.Fatalf("%v in the line %s", err, shorten(line))
	}
	return value
}
