package command

import (
	"cmp"
	"io"
	"maps"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// perform does the warm-up, and then the run, the sweep or the search.
func (s *session) perform() (err error) {
	if s.pool, err = newPool(s.options, s.setup, s.dataset.Scale); err != nil {
		return err
	}
	points := s.points()
	if err = s.warmUp(points[0]); err == nil {
		s.pool.startLogging()
		switch {
		case s.options.Load.Objective != nil:
			err = s.search(points[0])
		case s.options.Sweeping():
			err = s.sweep(points)
		default:
			err = s.single(points[0])
		}
	}
	if closeErr := s.pool.close(); closeErr != nil {
		err = cmp.Or[error](err, &cli.Error{Status: cli.ExitIncomplete, Err: closeErr})
	}
	if s.verdict != nil && len(s.verdict.Violations) == 0 {
		s.print(s.verdict.String() + "\n")
	}
	return err
}

// points lists the measured runs.
func (s *session) points() (points []point) {
	o := s.options
	p := plan.Plan[point]{Rounds: o.Repeat, Seed: o.Seed, Configurations: plan.Cross(point{phase: stream.PhaseRun},
		plan.Over("clients", o.Clients, func(at *point, clients int) { at.clients = clients }),
		plan.Over("rate", o.Rates, func(at *point, rate float64) { at.rate = rate }))}
	if o.Load.Warmup > 0 {
		p.Warmup = plan.WarmFirst
	}
	for _, run := range p.Runs() {
		at := run.Values
		at.labels, at.seed, at.warmUp = run.Labels, run.Seed, run.WarmUp
		points = append(points, at)
	}
	return points
}

func (s *session) warmUp(at point) error {
	if !at.warmUp {
		return nil
	}
	at.phase, at.labels = stream.PhaseWarmup, maps.Clone(at.labels)
	delete(at.labels, "repeat") // it serves them all
	m, err := s.measure(at)
	if err != nil {
		return err
	}
	s.print(report.Incidents(m))
	if m.Outcome != stream.Complete {
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted during the warm-up; nothing was measured.")
	}
	return nil
}

func (s *session) single(at point) error {
	m, err := s.measure(at)
	if err != nil {
		return err
	}
	if !s.exitsOnAbort(m) {
		s.print(report.Summary(s.options, s.persona.extras, s.setup.Workload, s.dataset, m))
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
	s.print(table.String() + capacity.String() + "\n")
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
	m, err := s.measure(at)
	if err != nil {
		return nil, err
	}
	table.Add(m.Result)
	s.print(report.Incidents(m))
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
		if !s.told[warning] && s.producer.Console() != io.Discard {
			s.told[warning] = true
			s.options.Advise("%s", warning)
		}
	}
	switch {
	case s.verdict != nil && len(s.verdict.Violations) > 0:
		return cli.Errorf(cli.ExitFailed, "%s", s.verdict)
	case s.checkErr != nil:
		return &cli.Error{Status: cli.ExitIncomplete, Err: s.checkErr}
	case s.exitsOnAbort(m):
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted due to an error in thread %d", m.Round.Totals().AbortedThread)
	case m.Outcome != stream.Complete:
		return cli.Errorf(cli.ExitIncomplete, "Run was aborted; the above results are incomplete.")
	}
	return nil
}
