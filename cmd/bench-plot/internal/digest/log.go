package digest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/internal/collect"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A follower hooks into the collector, and gives each of its subjects a builder.
type follower struct {
	options  *Options
	counts   windowCounts
	builders map[*collect.Subject]*builder // of the runs that are being read
	finished map[*collect.Subject]*Digest
}

// addLogs reads streams, pgbench logs and captured output.
func (s *Set) addLogs(files []*input.File, options Options) error {
	reader := input.NewReader(files, options.Input)
	defer reader.Close()
	f := &follower{options: &options, builders: map[*collect.Subject]*builder{}, finished: map[*collect.Subject]*Digest{}}
	hooks := collect.Hooks{Entry: f.addEntry, Window: f.addWindow, Total: f.addTotal}
	report, err := collect.Read(context.Background(), reader, options.forCollector(reader.PrintedPercentiles()), hooks)
	if errors.Is(err, collect.ErrNoMatch) {
		return nil // A summary among the files may still have a run that matches.
	} else if err != nil {
		return err
	}
	if err := checkSlice(report); err != nil {
		return err
	}
	s.Warnings = append(s.Warnings, reader.Warnings()...)
	for _, total := range report.All {
		run := f.finished[total.Subject]
		s.Warnings = append(s.Warnings, run.Warnings...)
		if !total.Outside {
			s.Runs = append(s.Runs, run)
		}
	}
	s.Problems = append(s.Problems, report.Incomplete...)
	s.violations = append(s.violations, warning.Strings(reader.Violations())...)
	return nil
}

// forCollector returns what to ask of the collector, given the percentiles that
// captured output among the files has.
func (o *Options) forCollector(printed []stats.Figure) collect.Options {
	options := collect.Options{
		Selection:   collect.Selection{From: o.From, To: o.To, Keep: o.KeepRun},
		Percentiles: collect.DefaultPercentiles(printed...),
		Tally:       true,
		BareWindows: true,
	}
	if o.Grain == Totals {
		options.FiguresOnly = true // The histograms of a year's runs are not to be held until the last is read.
		return options
	}
	options.Cut = input.Cut{Interval: cmp.Or(o.Interval, collect.DefaultInterval), Widen: o.Interval == 0}
	options.Series = true
	options.Breakdown = true
	return options
}

// checkSlice refuses a slice that leaves nothing to draw.
func checkSlice(report *collect.Report) error {
	measured := report.Totals
	if len(measured) == 0 {
		measured = report.All
	}
	if slices.ContainsFunc(measured, func(total *collect.Total) bool { return !total.Outside }) {
		return nil
	}
	run := measured[len(measured)-1].Subject.Runs[0]
	return fmt.Errorf("no run has anything between --from and --to; run %s began at %s and lasted %.3f s",
		run.ID, time.UnixMicro(run.StartMicros).UTC().Format(time.RFC3339), float64(run.EndMicros()-run.StartMicros)/1e6)
}

func (f *follower) builderOf(subject *collect.Subject) *builder {
	if f.builders[subject] == nil {
		f.builders[subject] = newBuilder(subject, f.options, &f.counts)
	}
	return f.builders[subject]
}

func (f *follower) addEntry(subject *collect.Subject, entry *input.Entry) error {
	if subject != nil && f.finished[subject] == nil {
		f.builderOf(subject).addEntry(entry)
	}
	return nil
}

func (f *follower) addWindow(window *collect.Window) error {
	return f.builderOf(window.Subject).addWindow(window)
}

func (f *follower) addTotal(total *collect.Total) error {
	f.finished[total.Subject] = f.builderOf(total.Subject).finish(total)
	delete(f.builders, total.Subject)
	return nil
}
