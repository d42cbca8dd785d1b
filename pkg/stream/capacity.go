package stream

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// String states the answer in one line, for people. Programs read its fields.
func (c Capacity) String() string {
	tps := func(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) + " tps" }
	objective := strings.Join(c.Objective, ", ")
	var answer string
	switch {
	case c.Unfinished:
		answer = fmt.Sprintf("capacity: the search for %s did not finish", objective)
	case c.Rate == 0 && c.Failing == 0:
		answer = fmt.Sprintf("capacity: no rate meets %s: %s", objective, c.Reason)
	case c.Rate == 0:
		answer = "capacity: no rate meets " + objective
	case c.Speed > 0:
		answer = fmt.Sprintf("capacity: %g times the logged traffic, %s transactions a second, meets %s, confirmed by a second trial",
			c.Speed, figure.PerSecond.Format(c.Rate), objective)
	default:
		answer = fmt.Sprintf("capacity: %s meets %s, confirmed by a second trial", tps(c.Rate), objective)
		if c.SteadySeconds > 0 {
			answer += fmt.Sprintf(" of %.1f s that reached the steady state", c.SteadySeconds)
		}
	}
	if c.FailingSpeed > 0 {
		answer += fmt.Sprintf("; %g times does not (%s)", c.FailingSpeed, c.Reason)
	} else if c.Failing > 0 {
		answer += fmt.Sprintf("; %s does not (%s)", tps(c.Failing), c.Reason)
	}
	const contradiction = "; yet %s passed a trial, so the trials disagree and the capacity is uncertain"
	if c.PassedAboveSpeed > 0 {
		answer += fmt.Sprintf(contradiction, fmt.Sprintf("%g times", c.PassedAboveSpeed))
	} else if c.PassedAbove > 0 {
		answer += fmt.Sprintf(contradiction, tps(c.PassedAbove))
	}
	if c.SessionBound {
		answer += "; the log's own sessions or their order were the limit, and not the server, so this is a lower bound"
	}
	if c.Obstacle != "" {
		answer += "; " + c.Obstacle
	}
	if c.GeneratorBound {
		answer += "; the generator was the limit, so the system may manage more"
	}
	if len(c.IdleWrites) > 0 {
		answer += "; these writes hardly ever changed a row, so real work would give less: " + strings.Join(c.IdleWrites, ", ")
	}
	return answer
}
