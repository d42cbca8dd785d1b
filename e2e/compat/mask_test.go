package compat

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An aspect is one part of an observation, as lines that must be equal.
type aspect struct {
	name  string
	lines []string
}

// volatile lists what differs between any two runs, and its replacement. The
// patterns are strict, so that a number in the wrong format stays unmasked.
var volatile = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`(= |avg |max )\d+\.\d{3}\b`), "${1}TIME"},
	{regexp.MustCompile(`tps = \d+\.\d{6}\b`), "tps = RATE"},
	{regexp.MustCompile(`(?m)^   [ \d]{7}\.\d{3}  `), "TIME "},
	{regexp.MustCompile(`\d+\.\d{3}% of the maximum time`), "SHARE of the maximum time"},
	{regexp.MustCompile(`(?m)^(pgbench \((PostgreSQL\) )?)18\.\d+`), "${1}VERSION"},
	{regexp.MustCompile(`(?m)^(pgbench \(VERSION), server 18\.\d+\)`), "${1})"},
	{regexp.MustCompile(`(?m)^(pgbench \(PostgreSQL\) VERSION) \(benchpipe \S+\)$`), "${1}"},
	// pgbench says this once for each time that it polls.
	{regexp.MustCompile(`(?m)(^pgbench: client \d+ (?:sending|executing) .*\npgbench: client \d+ receiving\n)|^pgbench: client \d+ receiving\n`), "${1}"},
}

var (
	digits    = regexp.MustCompile(`\d+`)
	number    = regexp.MustCompile(` *-?\d+`)
	processID = regexp.MustCompile(`^([^.]*)\.\d+`)
)

// masked returns what the two tools must agree on.
func (o observation) masked(c testCase) []aspect {
	stderr := o.maskOutput(o.Stderr)
	if len(o.connections) == 0 { // pgbench announces the seed even if it then refuses the options
		stderr = slices.DeleteFunc(stderr, func(line string) bool { return strings.HasPrefix(line, "pgbench: setting random seed") })
	}
	if c.unordered {
		slices.Sort(stderr)
	}
	aspects := []aspect{
		{"exit status", []string{strconv.Itoa(o.Status)}},
		{"stdout", o.maskOutput(o.Stdout)},
		{"stderr", stderr},
		{"log", o.maskLogs(slices.Contains(c.args, "-R"))},
		{"traffic", o.traffic()},
	}
	if c.timed {
		for i := range aspects[1:] {
			aspects[i+1].lines = shapes(aspects[i+1].lines)
		}
	}
	return aspects
}

func (o observation) maskOutput(text string) []string {
	text = regexp.MustCompile(`(port:? |PGSQL\.)`+strconv.Itoa(o.port)).ReplaceAllString(text, "${1}PORT")
	for _, v := range volatile {
		text = v.pattern.ReplaceAllString(text, v.replacement)
	}
	return strings.Split(text, "\n")
}

// maskLogs hides the time, time stamp and lag of each transaction. The clients
// of a thread race, so lines are sorted.
func (o observation) maskLogs(hasLag bool) []string {
	timings := []int{2, 4, 5}
	if hasLag {
		timings = append(timings, 6)
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(o.logs)) {
		file := processID.ReplaceAllString(name, "$1.PID")
		lines = append(lines, file)
		for line := range strings.Lines(o.logs[name]) {
			fields := strings.Split(line, " ")
			for i := range fields {
				if slices.Contains(timings, i) {
					fields[i] = digits.ReplaceAllString(fields[i], "0")
				}
			}
			lines = append(lines, file+": "+strings.Join(fields, " "))
		}
	}
	slices.Sort(lines)
	return lines
}

const terminate, copyDone = "X ", "c "

// traffic lists all messages. Connections race, so they are sorted by content.
func (o observation) traffic() []string {
	var connections [][]string
	for _, messages := range o.connections {
		var kept []string
		for _, message := range messages {
			if o.Status != 0 && (message == terminate || message == copyDone) {
				break // how a failed session takes its leave is not compared
			}
			if strings.Contains(message, "pg_partitioned_table") {
				message = "the tool's own query for the partitions"
			}
			kept = append(kept, message)
		}
		connections = append(connections, kept)
	}
	slices.SortFunc(connections, slices.Compare)
	return slices.Concat(connections...)
}

// shapes returns the distinct lines that remain when numbers are hidden.
func shapes(lines []string) []string {
	distinct := map[string]bool{}
	for _, line := range lines {
		distinct[number.ReplaceAllString(line, " N")] = true
	}
	return slices.Sorted(maps.Keys(distinct))
}
