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

// asSpeeds turns the multiples in a replay's answer into speeds and rates.
func (s *search) asSpeeds(c Capacity, failing evidence) Capacity {
	c.Speed = c.Rate
	c.FailingSpeed = c.Failing
	c.PassedAboveSpeed = c.PassedAbove
	c.PassedAbove = RateAtSpeed(s.loggedRate, c.PassedAboveSpeed)
	c.Rate = RateAtSpeed(s.loggedRate, c.Speed)
	c.Failing = RateAtSpeed(s.loggedRate, c.FailingSpeed)
	// If no speed failed, the log is too small to load the server.
	c.SessionBound = s.settled && !c.GeneratorBound && (failing.sessionBound || failing.rate == 0)
	return c
}

// FellBehind reports whether so many transactions were left waiting that the system did not keep up.
func (r *Result) FellBehind() bool { return r.significant(r.Backlog) }
