package command

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// explainFailures adds to a run why its transactions failed.
func (s *session) explainFailures(run *load.Run, result *load.Result, at point, round *client.Round) {
	secrets := []string{s.setup.Connection.Password}
	for _, variable := range slices.Concat(s.options.Variables, at.variables) {
		if cli.HideSecret(variable.Name, variable.Value) != variable.Value {
			secrets = append(secrets, variable.Value)
		}
	}
	byReason := round.Failures.ByReason()
	for reason, failures := range byReason {
		byReason[reason] = stream.Errors{Count: failures.Count, Example: presentable(failures.Example, secrets)}
	}
	result.Details.Errors = byReason
	if failures, failed := byReason[client.AssertReason]; failed {
		run.Event(stream.EventCheckFailed, failures.Example, 0)
		if s.failedAssertion == nil {
			s.failedAssertion = errors.New(failures.Example)
		}
	}
}

// presentable returns a message as one short line without secrets.
func presentable(message string, secrets []string) string {
	const mostCharacters = 400
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	words := strings.FieldsFunc(cli.HidePasswords(message), func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) })
	line := []rune(strings.Join(words, " "))
	if len(line) > mostCharacters {
		return string(line[:mostCharacters]) + "..."
	}
	return string(line)
}

// afterAssertions returns how the session ends, given any other failure. A
// wrong answer outranks an incomplete run.
func (s *session) afterAssertions(err error) error {
	if s.failedAssertion == nil {
		return err
	}
	if err != nil && err.Error() != "" {
		s.env.Errorf("%s", err)
	}
	return &cli.Error{Status: cli.ExitFailed, Err: s.failedAssertion}
}
