package collect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// notes returns remarks on figures that are less sure than they look, or that
// mean something else than usual.
func (c *collector) notes(total *Total, anyOutageShortened bool) []string {
	s := total.Subject
	first := s.Runs[0]
	var notes []string
	// Nobody asks for the percentiles of a few unlike queries.
	if thin := c.thinPercentiles(total); len(thin) > 0 && s.QuerySet == nil {
		notes = append(notes, "too few samples for "+strings.Join(thin, ", "))
	}
	if note := result.ConnectingNote(&first.Run); note != "" {
		notes = append(notes, "these are latencies "+note+"; --by step shows what connecting took")
	}
	if !s.Records(stream.FieldTime) {
		notes = append(notes, "captured output has only the figures that were printed, and this has no time of day")
	} else if first.Captured() {
		notes = append(notes, "captured output has only the figures that were printed")
	}
	if first.SamplingRate > 0 {
		notes = append(notes, fmt.Sprintf("counts and rates are estimated from a sample of %g of the transactions", first.SamplingRate))
	}
	if anyOutageShortened {
		notes = append(notes, "an outage reaches beyond --from or --to, and only the part between them is counted")
	}
	return notes
}

// thinPercentiles says, for each percentile that has too few samples, where that is.
func (c *collector) thinPercentiles(total *Total) []string {
	s := total.Subject
	var findings []string
	for _, percentile := range c.options.Percentiles {
		name := percentile.String()
		thinRows := 0
		for _, row := range total.Rows {
			if row.Figures.Thin(name) {
				thinRows++
			}
		}
		var places []string
		switch {
		case thinRows == 1 && len(total.Rows) == 1:
			places = append(places, "the total")
		case thinRows > 0:
			places = append(places, fmt.Sprintf("%d of %d totals", thinRows, len(total.Rows)))
		}
		if thinWindows := s.thinWindowRows[name]; thinWindows > 0 {
			places = append(places, fmt.Sprintf("%d of %d windows", thinWindows, s.windowRows))
		}
		if len(places) > 0 {
			findings = append(findings, fmt.Sprintf("%s (needs %.0f) in %s", name, result.SamplesNeeded(name), strings.Join(places, " and ")))
		}
	}
	return findings
}

// warnings returns all that are about one subject, the producers' own first.
func (c *collector) warnings(total *Total) []warning.Warning {
	s := total.Subject
	all := slices.Concat(s.journal.warnings, inputWarnings(total))
	if s.Counted {
		all = append(all, c.optionWarnings(total)...)
	}
	for i := range all {
		all[i].Run = s.Title()
	}
	return all
}

// inputWarnings says what could not be put into its place.
func inputWarnings(total *Total) []warning.Warning {
	s := total.Subject
	var all []warning.Warning
	if total.Late > 0 {
		all = append(all, warning.New(warning.LateTransactions, "",
			"transactions that came too late for their windows, and are only in the totals: %d; "+
				"if logs were joined with cat, name them as separate files", total.Late))
	}
	var straddling int64
	for _, cutter := range s.cutters {
		straddling += cutter.Straddling
	}
	if straddling > 0 {
		all = append(all, warning.New(warning.Straddling, "",
			"#window lines that reach across the edge of a window or of --from and --to: %d; "+
				"each counts whole on the side of its middle", straddling))
	}
	if s.journal.dropped > 0 {
		all = append(all, warning.New(warning.EventsLeftOut, "",
			"only the first %d events are listed, and %d more are not", s.journal.maxEvents, s.journal.dropped))
	}
	return all
}

// optionWarnings says what the options ask for and the input does not have.
func (c *collector) optionWarnings(total *Total) []warning.Warning {
	s := total.Subject
	options := &c.options
	isCaptured := s.Runs[0].Captured()
	var all []warning.Warning
	lacks := func(detail, text string) {
		all = append(all, warning.Warning{Kind: warning.NotInInput, Subject: detail, Text: text})
	}
	if s.isFolded && options.Cut.By.Client {
		lacks("clients", "some transactions are summed up in #window lines, which name no client; they have rows without one")
	}
	if s.isFolded && options.Slowest > 0 {
		lacks("transactions", "some transactions are summed up in #window lines, and cannot be among the slowest")
	}
	if isCaptured && options.Slowest > 0 {
		lacks("any transactions", "captured output has no transactions to list as the slowest")
	}
	if isCaptured && options.Cut.Interval > 0 && !options.Series && s.windowRows == 0 {
		lacks("windows", "the output has no whole window; pgbench prints them under -P, and sysbench under --report-interval")
	}
	if options.Cut.By.Step && !slices.ContainsFunc(total.Rows, func(row Row) bool { return row.Key.Step != "" }) {
		lacks("steps", "there are no such steps; bench-kv reports steps, and so does bench-run -r")
	}
	if !s.Whole && !slices.ContainsFunc(total.Rows, func(row Row) bool { return row.Summary.Total() > 0 }) {
		all = append(all, warning.New(warning.EmptySlice, "", "nothing in it matches --where, --from and --to"))
	}
	return all
}
