package load

import (
	"math"

	"github.com/benchpipe/benchpipe/pkg/result"
)

// The limits of a search for a replay's speed. A slower replay would take too
// long, and at a higher speed a log is only one burst.
const (
	slowestSpeed = 0.25
	fastestSpeed = 1024

	// toleratedInReplay is the share of a replay's transactions that may fail. A
	// few do at any speed, where the log does not show their order.
	toleratedInReplay = result.ToleratedInReplay
)

// FindSpeed is [Producer.FindRate] for the replay of a log that had loggedRate
// transactions a second. It searches for a multiple of that, from start on, and
// each trial's Rate is such a multiple. A log cannot be made longer, so a trial
// counts however few samples it has.
func (p *Producer) FindSpeed(loggedRate, start float64, run func(Trial) *Result, tell func(string)) Capacity {
	s := newSearch(p.options.Objective, start)
	s.loggedRate = loggedRate
	return p.runSearch(s, run, tell)
}

// RateAtSpeed returns the transactions a second of a replay, rounded as for a label.
func RateAtSpeed(loggedRate, speed float64) float64 { return roundRate(loggedRate * speed) }

func (s *search) isReplay() bool { return s.loggedRate > 0 }

// describe words a rate that the search tries.
func (s *search) describe(rate float64) string {
	if s.isReplay() {
		return "speed " + formatRate(rate)
	}
	return formatRate(rate) + " tps"
}

// ceiling returns the rate above which the search does not go.
func (s *search) ceiling() float64 {
	if s.isReplay() {
		return fastestSpeed
	}
	return math.Inf(1)
}

// A SessionLimit says how far the log's own sessions, or their order, made a trial
// of a replay fail. Each value claims more than the one before.
type SessionLimit int

const (
	// SessionsNotToBlame means that nothing points to them.
	SessionsNotToBlame SessionLimit = iota
	// SessionsWaited means that the trial would have passed without the waits for
	// them. The server may have been at its limit all the same.
	SessionsWaited
	// SessionsAlone means that the server was also seen to be idle during those waits.
	SessionsAlone
)

func (e *evidence) noteReplayFailure(result *Result) {
	if !e.everFailed || result.SessionLimit < e.sessionLimit {
		e.sessionLimit = result.SessionLimit
	}
}

func (e *evidence) noteReplayPass(result *Result) {
	if e.passes == 0 {
		e.reachedRate = math.Inf(1)
		e.reachedSpeed = math.Inf(1)
	}
	e.reachedRate = min(e.reachedRate, result.TPS())
	e.reachedSpeed = min(e.reachedSpeed, result.ReachedSpeed)
}

// asSpeeds turns the multiples in a replay's answer into speeds and rates.
func (s *search) asSpeeds(c Capacity, passing, failing evidence) Capacity {
	c.FailingSpeed = c.Failing
	c.Failing = RateAtSpeed(s.loggedRate, c.FailingSpeed)
	c.PassedAboveSpeed = c.PassedAbove
	c.PassedAbove = RateAtSpeed(s.loggedRate, c.PassedAboveSpeed)
	c.FailedBelowSpeed = c.FailedBelow
	c.FailedBelow = RateAtSpeed(s.loggedRate, c.FailedBelowSpeed)
	if c.Rate == 0 {
		return c
	}
	// A trial can pass and still end late, which matters most if it is short. And
	// the part of a log that a time limit allows may be quieter than the whole.
	c.Speed = min(passing.rate, roundDown(passing.reachedSpeed))
	c.Rate = min(RateAtSpeed(s.loggedRate, passing.rate), roundDown(passing.reachedRate))
	if s.settled && !c.GeneratorBound {
		c.SessionLimit = failing.sessionLimit
	}
	return c
}

// roundDown is roundRate for a figure that must not be overstated.
func roundDown(rate float64) float64 {
	rounded := roundRate(rate)
	if rounded <= rate {
		return rounded
	}
	lastDigit := math.Pow(10, math.Floor(math.Log10(rate))-2)
	return roundRate(rounded - lastDigit)
}

// FellBehind reports whether so many transactions were left waiting that the system did not keep up.
func (r *Result) FellBehind() bool { return r.significant(r.Backlog) }
