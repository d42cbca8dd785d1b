package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// suiteState is what a suite has found out about the present run's database.
type suiteState struct {
	warnings []string
	checks   []suite.Check // with --check
}

func (s *session) bindSuite(varied []options.Variable) *suite.Instance {
	var values []suite.Assignment
	for _, v := range slices.Concat(s.options.Variables, varied) {
		values = append(values, suite.Assignment(v))
	}
	return s.options.Suite.Bind(s.dataset.Scale, 0, values)
}

func (s *session) suiteHint() string {
	return fmt.Sprintf(`Perhaps you need to load the suite ("bench-init --suite %s", with the same -D) in database "%s".`, s.options.Suite.Path(""), s.database())
}

// inspectSuite finds the scale, if the suite says where.
func (s *session) inspectSuite(ctx context.Context, conn *pgconn.PgConn) (err error) {
	o := s.options
	table, known := o.Suite.ScaleTable()
	if !known {
		return nil
	}
	if s.dataset.Scale, err = server.SuiteScale(ctx, conn, s.bindSuite(nil), table, s.suiteHint()); err == nil && o.ScaleGiven && o.Scale != s.dataset.Scale {
		s.setupEnv.Warnf("scale option ignored, using count from %s table (%d)", table.Table, s.dataset.Scale)
	}
	return err
}

// prepareSuite stands in for the vacuum and the ledger of pgbench's tables.
func (s *session) prepareSuite(ctx context.Context, conn *pgconn.PgConn, at point) (err error) {
	o, instance := s.options, s.bindSuite(at.variables)
	if o.Check {
		if s.suite.checks, err = instance.Checks(); err != nil {
			return err
		}
	}
	if s.suite.warnings, err = server.SuiteWarnings(ctx, conn, instance, s.suiteHint()); err != nil {
		return err
	}
	for _, warning := range s.suite.warnings { // now, while the run can still be spared
		if !s.told[warning] {
			s.told[warning] = true
			o.Advise("%s", warning)
		}
	}
	if o.VacuumAll && !o.NoVacuum && s.leads() {
		return server.VacuumSuite(ctx, conn, instance, s.suiteHint())
	}
	return nil
}

func (s *session) runChecks() (server.Verdict, error) {
	if s.options.Suite != nil {
		return server.CheckSuite(s.producer.Context(), s.ownConnection, s.suite.checks)
	}
	return s.ledger.Check(s.producer.Context(), s.ownConnection)
}

// recordSuite adds the suite to a run's settings. Its variables are among the -D.
func (s *session) recordSuite(settings map[string]string) {
	if chosen := s.options.Suite; chosen != nil {
		settings["suite"], settings["suite_mix"], settings["suite_hash"] = chosen.Name, chosen.Mix.Name, chosen.Hash
	}
}

// perMinute returns the line with the suite's own figure, if it has one.
func (s *session) perMinute(m *report.Measurement) string {
	chosen := s.options.Suite
	if chosen == nil || m.Elapsed <= 0 {
		return ""
	}
	at := slices.Index(s.setup.Workload.Names(), chosen.Run.PerMinute)
	if at < 0 {
		return ""
	}
	line := fmt.Sprintf("%s a minute = %.1f", cmp.Or(chosen.Run.PerMinuteLabel, chosen.Run.PerMinute), float64(m.Names[at].OK())/m.Elapsed.Minutes())
	if s.options.Sweeping() {
		line += " (" + describe(m.Header.Labels) + ")"
	}
	return line + "\n"
}
