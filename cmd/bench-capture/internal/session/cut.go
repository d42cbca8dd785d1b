package session

import (
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// The server cuts a parameter that is longer than log_parameter_max_length and
// adds three dots, which a whole value can end in too. No cut value is shorter
// than the limit, and nothing in the log is longer but for its dots. So a value
// with dots is whole if the log has a longer one.

const cutMark = "..."

// A parameterLimit is what the log shows of log_parameter_max_length.
type parameterLimit struct{ atLeast int }

// parameterLimits has one for each database and user, since each can have its own.
type parameterLimits map[Identity]*parameterLimit

// A Doubt says that a parameter may be cut. Later entries can dispel it.
type Doubt struct {
	limit  *parameterLimit
	length int // of the parameter, with its dots
}

// Stands reports whether the parameter may be cut, by all of the log so far.
func (d *Doubt) Stands() bool { return d.length >= d.limit.atLeast }

// observe learns from a query's parameters, and returns any doubt about them.
func (all parameterLimits) observe(who Identity, parameters []statement.Value) *Doubt {
	const mostLimits = 10_000
	if len(parameters) == 0 {
		return nil
	}
	who.Application = ""
	limit := all[who]
	if limit == nil {
		limit = new(parameterLimit)
		if len(all) < mostLimits {
			all[who] = limit
		}
	}
	longestDotted := 0
	for _, parameter := range parameters {
		body, isDotted := strings.CutSuffix(parameter.String(), cutMark)
		limit.atLeast = max(limit.atLeast, len(body))
		if isDotted {
			longestDotted = max(longestDotted, len(body)+len(cutMark))
		}
	}
	if longestDotted == 0 || longestDotted < limit.atLeast {
		return nil
	}
	return &Doubt{limit: limit, length: longestDotted}
}
