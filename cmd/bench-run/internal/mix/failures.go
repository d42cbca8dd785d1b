package mix

import (
	"strings"
	"unicode"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// recordFailures adds to a run why its transactions failed, and returns the
// same with the messages that the stream must not have.
func (l *scriptLoad) recordFailures(run *load.Run) report.Failures {
	secrets := []string{l.database.ForClients.Password}
	for _, variable := range l.database.Variables {
		if cli.HideSecret(variable.Name, variable.Value) != variable.Value {
			secrets = append(secrets, variable.Value)
		}
	}
	counted := &l.measurement.State.Failures
	recorded := counted.ByReason()
	failures := report.Failures{}
	for reason, message := range counted.Messages() {
		entry := recorded[reason]
		entry.Example = presentable(entry.Example, secrets)
		recorded[reason] = entry
		failures[reason] = report.Failure{Count: entry.Count, Example: entry.Example, Message: presentable(message, secrets)}
	}
	l.measurement.Details.Errors = recorded
	if assertions, anyFailed := recorded[client.AssertReason]; anyFailed {
		run.Event(stream.EventCheckFailed, assertions.Example, 0)
	}
	return failures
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
