package docs

import (
	"regexp"
	"strconv"
	"testing"
)

// sizes says how an option that sets the size of an example is scaled down. A
// whole number up to the limit stays. Any other value, such as auto, 10m or a
// larger number, gives way to the small one.
var sizes = []struct {
	option string
	limit  int
	small  string
}{
	{"-T", 2, "1"},
	{"--secs", 1, "1"},
	{"sleep", 1, "1"},
	{"--warmup", 0, "100ms"},
	{"--budget", 0, "3s"},
	{"-t", 500, "100"},
	{"-s", 5, "1"},
	{"-c", 8, "8"},
	{"-R", 1000, "1000"},
	{"--items", 5000, "2000"},
	{"--ops", 5000, "2000"},
	{"table_size", 1000, "1000"},
}

// rewrites scale down what is no plain size.
var rewrites = []struct {
	pattern *regexp.Regexp
	with    string
}{
	// Runs by the clock cost a second each, so they get two rounds.
	{regexp.MustCompile(`((?:-T|--secs|--replay) (?:.|\\\n)*--repeat) (?:\d+|auto)`), "$1 2"},
	// A replay would last as long as its log.
	{regexp.MustCompile(`(bench-run --replay \S+)`), "$1 -T 1"},
	// Any machine meets this objective at some rate, and a short trial can show it.
	{regexp.MustCompile(`--find-rate '[^']*'`), "--find-rate 'p50<200ms'"},
	{regexp.MustCompile(`--repeat auto\b`), "--repeat auto --budget 3s"},
	{regexp.MustCompile(`--data-dir /\S+`), "--data-dir ."},
}

// scaleDown returns a script that does the same in a few seconds.
func scaleDown(script string) string {
	for _, size := range sizes {
		option := regexp.MustCompile(`((?:^|[\s(])` + size.option + `[ =])(\d+(?:m|s|h)?|auto)([\s;)]|$)`)
		script = option.ReplaceAllStringFunc(script, func(found string) string {
			parts := option.FindStringSubmatch(found)
			if number, err := strconv.Atoi(parts[2]); err == nil && number <= size.limit {
				return found
			}
			return parts[1] + size.small + parts[3]
		})
	}
	for _, rewrite := range rewrites {
		script = rewrite.pattern.ReplaceAllString(script, rewrite.with)
	}
	return script
}

func TestScaleDown(t *testing.T) {
	for script, want := range map[string]string{
		"bench-run -c 64 -T 60 --warmup 2m --repeat 8\n": "bench-run -c 8 -T 1 --warmup 100ms --repeat 2\n",
		"bench-run -c 1,32 -T 2\nbench-run --repeat 6":   "bench-run -c 1,32 -T 2\nbench-run --repeat 6",
		"bench-run --replay ./shop \\\n  --repeat 8":     "bench-run --replay ./shop -T 1 \\\n  --repeat 2",
		"bench-kv --items auto --data-dir /mnt/disk":     "bench-kv --items 2000 --data-dir .",
		"psql -c 'select 100'":                           "psql -c 'select 100'",
	} {
		if got := scaleDown(script); got != want {
			t.Errorf("%q became %q, want %q", script, got, want)
		}
	}
}
