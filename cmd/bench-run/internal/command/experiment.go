package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// rehearse tries every target with all its settings, so that a mistake stops
// an experiment before its first run.
func (s *session) rehearse(ctx context.Context, points []point) error {
	tried := map[string]bool{}
	for _, at := range points {
		key := fmt.Sprintf("%s %q", at.target.name, at.settings)
		if !tried[key] {
			tried[key] = true
			if err := s.try(ctx, at); err != nil {
				return at.target.blame(err)
			}
		}
	}
	return nil
}

func (s *session) try(ctx context.Context, at point) error {
	s.aim(at)
	conn, err := pgconnect.Connect(ctx, s.ownConnection)
	if err != nil && s.options.BeforeEach != "" {
		// The command may yet create the database, or start its server.
		at.target.untried = append(at.target.untried, at.settings)
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	defer conn.Close(ctx)
	s.greet(conn)
	if err := server.VerifySettings(ctx, at.target.config, at.settings, s.setupEnv); err != nil || s.options.BeforeEach != "" {
		return err
	}
	return s.inspect(ctx, conn)
}

// enter gets everything ready for a point's run, or for all runs of a sweep.
func (s *session) enter(at point) error {
	ctx := s.producer.Context()
	if err := s.awaitLastRun(ctx); err != nil {
		return err
	}
	if err := s.beforeEach(ctx, at); err != nil {
		return err
	}
	s.aim(at)
	if err := s.awaitBeforeEach(ctx); err != nil {
		return err
	}
	if err := s.prepare(ctx, at); err != nil {
		return at.target.blame(err)
	}
	for _, settings := range at.target.untried {
		if err := server.VerifySettings(ctx, at.target.config, settings, s.setupEnv); err != nil {
			return at.target.blame(err)
		}
	}
	at.target.untried = nil
	// Variables start afresh with the sessions, whose state a script may keep in them.
	fresh, err := newPool(s.options, s.setup, &s.workloads[s.options.Mode].Symbols)
	if err != nil {
		return err
	}
	fresh.resume(s.options, at.target.draws.latest)
	s.pool, at.target.draws.latest = fresh, fresh
	if err := s.pool.define(s.options, s.dataset.Scale, at.variables); err != nil {
		return err
	}
	if err := s.queryDatasets(ctx); err != nil {
		return at.target.blame(err)
	}
	s.warnOfUnsetVariables(at)
	return nil
}

// leave closes every connection, so that none is in the way of --before-each
// and no run inherits the sessions of another.
func (s *session) leave() {
	if s.pool != nil {
		s.pool.disconnect()
	}
	s.stopProbes()
}

func (s *session) beforeEach(ctx context.Context, at point) error {
	if s.options.BeforeEach == "" || !s.leads() {
		return nil
	}
	command := exec.CommandContext(ctx, "/bin/sh", "-c", s.options.BeforeEach)
	command.Env, command.Stdout, command.Stderr = os.Environ(), s.env.Stderr, s.env.Stderr
	for _, labels := range []map[string]string{s.options.Load.Labels, {result.RepeatLabel: "1"}, at.labels} { // the last wins
		for label, value := range labels {
			command.Env = append(command.Env, options.EnvironmentName(label)+"="+value)
		}
	}
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	if err := command.Run(); err != nil {
		return cmp.Or(context.Cause(ctx), cli.Errorf(cli.ExitIncomplete, "--before-each failed for %s: %w", describe(at.labels), err))
	}
	return nil
}

// cutShort ends an experiment whose next run could not be set up. The stream
// gets an aborted run, or its reader would take the runs so far for all. So
// does a first run that lacks a shard.
func (s *session) cutShort(at point, err error) error {
	if _, missing := errors.AsType[server.AbsentError](err); !s.measured && !missing {
		return err
	}
	s.producer.Run(load.Spec{Phase: stream.PhaseLoad, Labels: shown(at.labels), Workers: 1}, func(worker *load.Worker) error {
		worker.Warn(warning.Warning{Text: "the remaining runs were not made: " + cli.HidePasswords(err.Error())})
		return err
	})
	failure := explained(err)
	failure.Status = cli.ExitIncomplete
	return failure
}

// explained returns a copy of err that has its status, detail and hint.
func explained(err error) *cli.Error {
	failure := cli.Error{}
	if known, ok := errors.AsType[*cli.Error](err); ok {
		failure = *known
	}
	failure.Err = err
	return &failure
}

// shown returns labels as the output has them.
func shown(labels map[string]string) map[string]string {
	labels = maps.Clone(labels)
	for label, value := range labels {
		labels[label] = cli.HideSecret(label, value)
	}
	return labels
}

func describe(labels map[string]string) string {
	var words []string
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		words = append(words, label+"="+result.Quote(cli.HideSecret(label, labels[label])))
	}
	return strings.Join(words, " ")
}

// newLines passes on the lines that it has not seen before: a set-up that
// precedes every run would say the same each time.
type newLines struct {
	env     *cli.Env
	seen    map[string]bool
	pending []byte
}

func (w *newLines) Write(text []byte) (int, error) {
	w.pending = append(w.pending, text...)
	whole := bytes.LastIndexByte(w.pending, '\n') + 1
	for line := range strings.Lines(string(w.pending[:whole])) {
		if !w.seen[line] {
			w.seen[line] = true
			w.env.Printf("%s", line)
		}
	}
	w.pending = w.pending[whole:]
	return len(text), nil
}
