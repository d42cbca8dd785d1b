package load

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	bracketWidth = 1.05 // the search ends when the failing rate is this close to the passing one
	maxTrials    = 30
	// The search gives up below the rate that yields this many transactions a
	// trial, or this share of the first rate.
	minTransactions = 20
	minShare        = 1.0 / 128
	// Failures and skips may each make up this share, unless the objective sets a limit.
	toleratedShare = 0.001
)

// A Trial is one run of a capacity search.
type Trial struct {
	Number int     // from 1
	Rate   float64 // 0 for the closed-loop run that finds the order of magnitude
	// CoolDown is how long to stay idle first, because the trial before
	// overloaded the system.
	CoolDown time.Duration
}

// A Capacity is the answer of a search.
type Capacity struct {
	Objective []stats.Condition
	Rate      float64 // the highest that passed twice; 0 if none did
	Failing   float64 // the lowest above Rate that failed; 0 if none did
	Reason    string  // why Failing failed
	// GeneratorBound means that the generator was saturated at Failing, so the
	// system's capacity may be higher.
	GeneratorBound bool
	// Unfinished means that a trial was cut short or that too many were needed.
	Unfinished bool
}

// FindRate searches for the highest rate at which a run meets
// Options.Objective with hardly any failures, skips or backlog. It starts at
// the given rate or, if that is 0, near the throughput of a closed-loop run;
// widens until one rate passes and one fails; bisects; and repeats the passing
// rate to confirm it. The answer is also an event of the last trial.
//
// run performs a trial, with one call of Run for the measured phase, or returns
// nil if it cannot. tell gets a line about each.
func (p *Producer) FindRate(start float64, run func(Trial) *Result, tell func(string)) Capacity {
	s := newSearch(p.options.Objective, start)
	p.search = s
	defer func() { p.search = nil }()
	for !s.over {
		if result := run(s.trial); result == nil || result.Outcome != stream.Complete {
			break
		}
		tell(s.latest)
	}
	return s.answer()
}

type search struct {
	Capacity
	trial  Trial  // the next, or the one in progress
	latest string // about the last trial that was judged
	over   bool

	passed []float64 // in rising order, all below Failing; a confirmed rate is there twice
	first  float64   // the first open-loop rate
	floor  float64
	growth float64
}

func newSearch(objective []stats.Condition, start float64) *search {
	return &search{Capacity: Capacity{Objective: objective, Unfinished: true}, trial: Trial{Number: 1, Rate: start}, growth: 2}
}

// advance takes the result of the current trial, and plans the next.
func (s *search) advance(result *Result) {
	if result.Outcome != stream.Complete {
		s.over = true
		return
	}
	s.latest = fmt.Sprintf("trial %d: %s", s.trial.Number, s.judge(s.trial.Rate, result))
	next := Trial{Number: s.trial.Number + 1, Rate: s.nextRate()}
	if s.trial.Rate == 0 || result.MissedRate() {
		next.CoolDown = min(result.Elapsed/2, 30*time.Second)
	}
	s.trial, s.Unfinished = next, next.Rate != 0
	s.over = !s.Unfinished || next.Number > maxTrials
}

func (s *search) answer() Capacity {
	capacity := s.Capacity
	if !s.confirmed() {
		capacity.Rate = 0
	}
	return capacity
}

// judge takes in the result of a trial and describes it.
func (s *search) judge(rate float64, result *Result) string {
	if s.first == 0 {
		if s.first = rate; rate == 0 {
			s.first, s.growth = roundRate(0.9*result.TPS()), 1.2
		}
		s.floor = max(s.first*minShare, minTransactions/result.Elapsed.Seconds())
	}
	if rate == 0 {
		if s.first == 0 {
			s.Reason = "no transaction succeeded"
		}
		return fmt.Sprintf("without a rate limit, %.1f tps", result.TPS())
	}
	passed, findings := assess(s.Objective, result)
	if passed {
		s.Rate, s.passed = rate, append(s.passed, rate)
		return fmt.Sprintf("%s tps passes: %s", formatRate(rate), findings)
	}
	s.Failing, s.Reason, s.GeneratorBound = rate, findings, result.Saturated
	s.passed = slices.DeleteFunc(s.passed, func(earlier float64) bool { return earlier >= rate })
	if s.Rate = 0; len(s.passed) > 0 {
		s.Rate = s.passed[len(s.passed)-1]
	}
	return fmt.Sprintf("%s tps fails: %s", formatRate(rate), findings)
}

// nextRate returns the rate to try next, or 0 if the search is over.
func (s *search) nextRate() float64 {
	switch {
	case s.Rate == 0 && s.Failing == 0:
		return s.first
	case s.Failing == 0:
		return roundRate(s.Rate * s.growth)
	case s.Rate == 0 && s.Failing <= s.floor:
		return 0
	case s.Rate == 0:
		return roundRate(s.Failing / 2)
	case s.Failing > s.Rate*bracketWidth:
		return roundRate(math.Sqrt(s.Rate * s.Failing))
	case !s.confirmed():
		return s.Rate
	default:
		return 0
	}
}

func (s *search) confirmed() bool {
	last := len(s.passed) - 1
	return last > 0 && s.passed[last] == s.passed[last-1]
}

// assess judges one trial. The findings are what failed or, if nothing did,
// the figures of the objective.
func assess(objective []stats.Condition, result *Result) (passed bool, findings string) {
	var met, faults []string
	limited := map[string]bool{}
	for _, condition := range objective {
		limited[condition.Figure()] = true
		if holds, finding := condition.Check(&result.Total, result.Elapsed); holds {
			met = append(met, finding)
		} else {
			faults = append(faults, finding)
		}
	}
	bound := func(figure string, count int64) {
		if !limited[figure] && float64(count) > toleratedShare*float64(result.Total.Total()) {
			faults = append(faults, fmt.Sprintf("%d of %d %s", count, result.Total.Total(), figure))
		}
	}
	bound("failed", result.Total.Failed())
	bound("skipped", result.Total.Skipped())
	if result.significant(result.Backlog) {
		faults = append(faults, fmt.Sprintf("a backlog of about %d built up", result.Backlog))
	}
	if len(faults) > 0 {
		return false, strings.Join(faults, ", ")
	}
	return true, strings.Join(met, ", ")
}

// roundRate keeps three significant digits, which makes for readable labels.
func roundRate(rate float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'g', 3, 64), 64)
	return rounded
}

func formatRate(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) }

// String states the answer in one line.
func (c Capacity) String() string {
	conditions := make([]string, len(c.Objective))
	for i, condition := range c.Objective {
		conditions[i] = condition.String()
	}
	objective := strings.Join(conditions, ", ")
	var answer string
	switch {
	case c.Unfinished:
		answer = fmt.Sprintf("capacity: the search for %s did not finish", objective)
	case c.Rate == 0 && c.Failing == 0:
		answer = fmt.Sprintf("capacity: no rate meets %s: %s", objective, c.Reason)
	case c.Rate == 0:
		answer = "capacity: no rate meets " + objective
	default:
		answer = fmt.Sprintf("capacity: %s tps meets %s, confirmed by a second trial", formatRate(c.Rate), objective)
	}
	if c.Failing > 0 {
		answer += fmt.Sprintf("; %s tps does not (%s)", formatRate(c.Failing), c.Reason)
	}
	if c.GeneratorBound {
		answer += "; the generator was the limit, so the system may manage more"
	}
	return answer
}
