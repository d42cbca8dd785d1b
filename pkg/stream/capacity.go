package stream

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/figure"
)

// String states the answer in one line, for people. Programs read its fields.
func (c Capacity) String() string {
	objective := strings.Join(c.Objective, ", ")
	contradictions := c.contradictions()
	support := "confirmed by a second trial"
	if contradictions != nil {
		support = "in two trials"
	}
	var answer string
	switch {
	case c.Unfinished:
		answer = fmt.Sprintf("capacity: the search for %s did not finish", objective)
	case c.Rate == 0 && c.Failing == 0:
		answer = fmt.Sprintf("capacity: no rate meets %s: %s", objective, c.Reason)
	case c.Rate == 0:
		answer = "capacity: no rate meets " + objective
	case c.Speed > 0:
		answer = fmt.Sprintf("capacity: %g times the logged traffic, %s transactions a second, meets %s, %s",
			c.Speed, figure.PerSecond.Format(c.Rate), objective, support)
	default:
		answer = fmt.Sprintf("capacity: %s meets %s, %s", tps(c.Rate), objective, support)
		if c.SteadySeconds > 0 && contradictions != nil {
			answer += fmt.Sprintf(", one of %.1f s that reached the steady state", c.SteadySeconds)
		} else if c.SteadySeconds > 0 {
			answer += fmt.Sprintf(" of %.1f s that reached the steady state", c.SteadySeconds)
		}
	}
	if c.Failing > 0 {
		answer += fmt.Sprintf("; %s does not (%s)", speedOrRate(c.FailingSpeed, c.Failing), c.Reason)
	}
	if contradictions != nil {
		answer += "; yet " + strings.Join(contradictions, " and ") + ", so the trials disagree and the capacity is uncertain"
	}
	switch {
	case c.SessionBound:
		answer += "; the log's own sessions or their order were the limit, and not the server, so this is a lower bound"
	case c.SessionWaits:
		answer += "; transactions waited for the log's own sessions or their order, and it is not known whether the server has room for more"
	case c.Speed > 0 && c.Failing == 0 && !c.Unfinished:
		answer += "; the log is too small for any speed to fail, so this is a lower bound"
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

// contradictions words the trials that speak against the answer.
func (c Capacity) contradictions() []string {
	var trials []string
	if c.FailedBelow > 0 {
		trials = append(trials, speedOrRate(c.FailedBelowSpeed, c.FailedBelow)+" failed a trial")
	}
	if c.PassedAbove > 0 {
		trials = append(trials, speedOrRate(c.PassedAboveSpeed, c.PassedAbove)+" passed a trial")
	}
	return trials
}

// speedOrRate words a trial's load, which only in a replay has a speed.
func speedOrRate(speed, rate float64) string {
	if speed > 0 {
		return fmt.Sprintf("%g times", speed)
	}
	return tps(rate)
}

func tps(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) + " tps" }
