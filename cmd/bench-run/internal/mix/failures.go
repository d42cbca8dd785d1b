package mix

import (
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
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
		entry.Example = redact.Presentable(entry.Example, secrets)
		recorded[reason] = entry
		failures[reason] = report.Failure{Count: entry.Count, Example: entry.Example, Message: redact.Presentable(message, secrets)}
	}
	l.measurement.Details.Errors = recorded
	l.measurement.ServerTimeouts = counted.ServerTimeouts()
	if assertions, anyFailed := recorded[client.AssertReason]; anyFailed {
		run.Event(stream.EventCheckFailed, assertions.Example, 0)
	}
	return failures
}
