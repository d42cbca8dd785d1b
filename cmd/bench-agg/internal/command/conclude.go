package command

import (
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/output"
	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/internal/table"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// conclude prints what is to be said on standard error, and returns the exit
// status. The withheld output is printed only if something is wrong.
func (j *job) conclude(withheld []byte) error {
	report := j.results.Report
	gates := joinRulings(j.results.Gates)
	failures := slices.Concat(report.Violations, gates.Failures)

	var status error
	switch {
	case len(failures) > 0:
		status = &cli.Error{Status: cli.ExitFailed}
	case len(report.Incomplete) > 0:
		status = &cli.Error{Status: cli.ExitIncomplete}
	case len(gates.Obstacles) > 0:
		status = &cli.Error{Status: cli.ExitUsage}
	}
	if status != nil || !j.options.quiet {
		if len(withheld) > 0 {
			_, _ = j.stdout.Write(withheld) // The status matters more than a closed pipe.
		}
		for _, message := range j.warnings() {
			j.env.Warnf("%s", table.OneLine(message))
		}
		for _, message := range slices.Concat(failures, gates.Obstacles) {
			// On a terminal the rows have pushed an early failure out of sight.
			if !j.told[message] || cli.IsTerminal(j.env.Stderr) && j.writesWindows() {
				j.env.Errorf("%s", table.OneLine(message))
			}
		}
	}
	for _, message := range gates.Inconclusive {
		j.env.Warnf("%s", table.OneLine(message))
	}
	return status
}

// joinRulings returns the messages of all gates. One that several share is given once.
func joinRulings(rulings []result.Ruling) result.Ruling {
	var all result.Ruling
	seen := map[string]bool{}
	add := func(list *[]string, messages []string) {
		for _, message := range messages {
			if !seen[message] {
				seen[message] = true
				*list = append(*list, message)
			}
		}
	}
	for _, ruling := range rulings {
		add(&all.Failures, ruling.Failures)
		add(&all.Obstacles, ruling.Obstacles)
		add(&all.Inconclusive, ruling.Inconclusive)
	}
	return all
}

// warnings returns those for standard error, with whatever else the format has no room for.
func (j *job) warnings() []string {
	o := j.options
	report := j.results.Report
	var extra []warning.Warning
	switch {
	case o.answers() && o.analysis.Cut.Interval > 0 && len(o.windowAsserts) == 0 && !o.hasRowsForWindows():
		extra = append(extra, warning.New(warning.OptionIgnored, "-i", "--format %s has no room for the windows of -i; table and json show them", o.format))
	case o.format == output.Table && o.path == "" && cli.IsTerminal(j.env.Stdout) && cli.IsTerminal(j.env.Stderr):
		return nil // They are on the screen already.
	case o.format == output.Table || o.format == output.JSON || o.answers():
	case o.format == output.Stream || o.format == output.HLog:
		extra = outages(report)
	default: // The format has percentiles, and no room for notes on them.
		extra = slices.Concat(outages(report), notes(report))
	}
	return slices.Concat(warning.Strings(warning.Gather(extra)), warning.Strings(j.results.Answer.Warnings), report.Incomplete)
}

// outages returns a warning for each outage, in any phase.
func outages(report *collect.Report) []warning.Warning {
	var all []warning.Warning
	for _, total := range report.All {
		s := total.Subject
		for _, outage := range s.Outages {
			all = append(all, warning.Warning{Kind: warning.Outage, Subject: collect.Timestamp(outage.StartMicros), Text: s.DescribeOutage(outage), Run: s.Title()})
		}
	}
	return all
}

func notes(report *collect.Report) []warning.Warning {
	var all []warning.Warning
	for _, total := range report.Totals {
		for _, note := range total.Subject.Notes {
			all = append(all, warning.Warning{Text: note, Run: total.Subject.Title()})
		}
	}
	return all
}
