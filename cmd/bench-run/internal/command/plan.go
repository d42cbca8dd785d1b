package command

import (
	"cmp"
	"fmt"
	"io"
	"maps"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// perform does the run, the sweep or the searches.
func (s *session) perform(targets []*target) (err error) {
	o := s.options
	all, announcement := points(o, targets)
	if o.Experimenting() && (s.leads() || o.BeforeEach == "") { // or the command may already be at work
		if err := s.rehearse(s.producer.Context(), all); err != nil {
			return err
		}
	}
	switch {
	case o.Load.Objective != nil:
		err = s.searchEach(all)
	case o.Sweeping():
		s.env.Infof("%s", announcement)
		err = s.sweep(all)
	default:
		err = s.single(all[0])
	}
	if s.leave(); s.pool != nil {
		if closeErr := s.pool.closeLogs(); closeErr != nil {
			err = cmp.Or[error](err, &cli.Error{Status: cli.ExitIncomplete, Err: closeErr})
		}
	}
	if s.verdict != nil && len(s.verdict.Violations) == 0 && !o.Experimenting() {
		s.print(s.verdict.String() + "\n")
	}
	s.print(s.checksPassed())
	s.reportSamplingCost(targets)
	return err
}

// checksPassed sums up an experiment's checks, each of which covers one run.
func (s *session) checksPassed() string {
	if s.passed == 0 || !s.options.Experimenting() {
		return ""
	}
	return fmt.Sprintf("check passed after %d of the runs\n", s.passed)
}

// execute makes a point's run, with the set-up and the warm-up that it needs.
func (s *session) execute(at point) (*report.Measurement, error) {
	if s.pool == nil || s.options.Experimenting() {
		s.leave()
		if err := s.enter(at); err != nil {
			return nil, s.cutShort(at, err)
		}
		if err := s.warmUp(at); err != nil {
			return nil, err
		}
		s.pool.startLogging()
	}
	return s.measure(at)
}

func (s *session) warmUp(at point) error {
	if !at.warmUp {
		return nil
	}
	at.phase, at.labels = stream.PhaseWarmup, maps.Clone(at.labels)
	if !s.options.Experimenting() { // it serves them all
		delete(at.labels, "repeat")
		delete(at.labels, "trial")
	}
	m, err := s.measure(at)
	if err != nil {
		return err
	}
	s.print(report.Incidents(m) + report.Errors(m))
	if m.Outcome != stream.Complete {
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted during the warm-up; nothing was measured.")
	}
	return nil
}

func (s *session) single(at point) error {
	m, err := s.execute(at)
	if err != nil {
		return err
	}
	if !s.exitsOnAbort(m) {
		s.print(report.Summary(s.options, s.persona.extras, s.setup.Workload, s.dataset, m) + s.perMinute(m))
	}
	return s.conclude(m)
}

func (s *session) sweep(points []point) error {
	var table report.Table
	defer func() { s.print(table.String()) }()
	for _, at := range points {
		if _, err := s.tabulate(at, &table); err != nil {
			return err
		}
	}
	return nil
}

// searchEach finds the capacity of one configuration after another.
func (s *session) searchEach(all []point) (unmet error) {
	for i, first := range all {
		if len(all) > 1 {
			s.print(fmt.Sprintf("search %d of %d: %s\n", i+1, len(all), describe(first.labels)))
		}
		err := s.search(first)
		if err != nil && err.Error() != "" { // it did not merely end without an answer
			return err
		}
		unmet = cmp.Or(unmet, err)
	}
	return unmet
}

func (s *session) search(first point) (err error) {
	var table report.Table
	capacity := s.producer.FindRate(first.rate, func(trial load.Trial) *load.Result {
		var result *load.Result
		if load.Pause(s.producer.Context(), trial.CoolDown) {
			at := first
			at.labels, at.rate, at.minDuration = plan.TrialLabels(first.labels, trial.Number, trial.Rate), trial.Rate, trial.MinDuration
			result, err = s.tabulate(at, &table)
		}
		return result
	}, func(line string) { s.env.Printf("%s\n", line) })
	if s.measured {
		s.print(table.String() + capacity.String() + "\n")
	}
	switch {
	case err != nil:
		return err
	case capacity.Unfinished:
		return &cli.Error{Status: cli.ExitIncomplete}
	case capacity.Rate == 0:
		return &cli.Error{Status: cli.ExitFailed}
	}
	return nil
}

// tabulate performs one of several runs and adds it to their table.
func (s *session) tabulate(at point, table *report.Table) (*load.Result, error) {
	m, err := s.execute(at)
	if err != nil {
		return nil, err
	}
	table.Add(m.Result)
	s.print(s.perMinute(m) + report.Incidents(m))
	if err := s.conclude(m); err != nil {
		return nil, err
	}
	return m.Result, nil
}

func (s *session) exitsOnAbort(m *report.Measurement) bool {
	return s.options.ExitOnAbort && m.Round.Totals().AbortedThread >= 0
}

// conclude prints a run's warnings and returns what is wrong with it.
func (s *session) conclude(m *report.Measurement) error {
	for _, warning := range m.Warnings {
		if text := s.target.prefix() + warning.Text; !s.told[text] && s.producer.Console() != io.Discard {
			s.told[text] = true
			s.options.Advise("%s", text)
		}
	}
	switch {
	case s.verdict != nil && len(s.verdict.Violations) > 0:
		return cli.Errorf(cli.ExitFailed, "%s%s", s.target.prefix(), s.verdict)
	case s.checkErr != nil:
		return &cli.Error{Status: cli.ExitIncomplete, Err: s.checkErr}
	case s.exitsOnAbort(m):
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted due to an error in thread %d", m.Round.Totals().AbortedThread)
	case m.Outcome != stream.Complete:
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted; the above results are incomplete.")
	}
	return nil
}
