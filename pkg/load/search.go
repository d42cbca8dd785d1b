package load

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	bracketWidth = 1.05 // the search ends when the failing rate is this close to the passing one
	maxTrials    = 60
	maxLength    = 10 * time.Minute // that the search gives a trial by itself
	// A failure is tried again once this many later trials have passed below it.
	suspectAfter = 4
	// The search gives up below the rate that yields this many transactions a
	// trial, or this share of the first rate.
	minTransactions = 20
	minShare        = 1.0 / 128
)

// A Verdict is what a search makes of one trial.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	// TooShort met the objective, but on too few samples to count.
	TooShort Verdict = "too short"
)

// A Capacity is the answer of a search: it lies between Rate and Failing.
type Capacity struct {
	Objective []stats.Condition
	Rate      float64 // the highest that passed twice, or what a replay reached of it; 0 if none did
	Failing   float64 // the lowest above Rate that failed twice; 0 if none did
	Reason    string  // why Failing failed
	// GeneratorBound means that the generator was saturated at Failing, so the
	// system's capacity may be higher.
	GeneratorBound bool
	// Unfinished means that a trial was cut short, or that too many or too long
	// ones were needed.
	Unfinished bool
	Obstacle   string // why an unfinished search could not go on, if that is known
	// SteadySeconds is the length of the trial that confirmed Rate, if the system
	// had to reach a steady state in it.
	SteadySeconds float64
	// IdleWrites name the commands that hardly ever changed a row in some trial.
	IdleWrites []string
	// PassedAbove is the highest rate above Failing that passed a trial, and so
	// contradicts the answer; 0 if none did.
	PassedAbove float64
	// FailedBelow is the lowest rate, up to the one that passed twice, that failed
	// a trial. It contradicts the answer too, and is 0 if none did.
	FailedBelow float64

	// Speed and FailingSpeed are a replay's Rate and Failing, as multiples of the log's.
	Speed        float64
	FailingSpeed float64
	// PassedAboveSpeed and FailedBelowSpeed are the same for PassedAbove and FailedBelow.
	PassedAboveSpeed float64
	FailedBelowSpeed float64
	// SessionLimit is the part that the log's sessions had in every failure at Failing.
	SessionLimit SessionLimit
}

// FindRate searches for the highest rate at which a run meets
// Options.Objective with hardly any failures, skips or backlog. It starts at
// the given rate or, if that is 0, near the throughput of a closed-loop run;
// widens until one rate passes and one fails; and bisects. Both ends of the
// bracket rest on two trials, and a pass counts only with enough samples for
// the objective's percentiles. Each trial's verdict is an event of its run, and
// the answer is one of the last. A script that always fails ends the search at once.
//
// run performs a trial, with one call of Run for the measured phase, or returns
// nil if it cannot. tell gets a line about each.
func (p *Producer) FindRate(start float64, run func(Trial) *Result, tell func(string)) Capacity {
	return p.runSearch(newSearch(p.options.Objective, start), run, tell)
}

func (p *Producer) runSearch(s *search, run func(Trial) *Result, tell func(string)) Capacity {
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
	objective []stats.Condition
	trial     Trial  // the next, or the one in progress
	latest    string // about the last trial that was judged
	over      bool
	settled   bool // it is over because no rate is left to try

	// loggedRate is 0 unless the rates are multiples of it, in a replay.
	loggedRate float64

	tried    []*evidence // in rising order of rate
	streak   int         // trials that have passed since a rate failed twice
	first    float64     // the first open-loop rate
	floor    float64
	growth   float64
	longest  time.Duration // that a trial may be
	arrivals float64       // that a trial needs, once one has had too few

	outlook    Outlook // of the latest trial
	onlySteady bool    // every trial must now reach the steady state
	obstacle   string  // as in Capacity

	tries      map[string]stream.Tries // of each script in all trials, with only plain errors as failures
	hopeless   string                  // why no rate can pass, once that is known
	idleWrites []string
}

// An evidence is what the trials at one rate have shown.
type evidence struct {
	rate          float64
	passes, fails int
	reason        string  // for the latest failure
	saturated     bool    // the generator was, in that trial
	isSteady      bool    // one of the passes was long enough to show that the rate lasts
	steadySeconds float64 // as in Capacity
	steadyFails   int     // of trials that had to reach a steady state, and did
	everFailed    bool    // even if later passes have reset fails

	// These are of a replay. Each is the least that any trial has shown.
	sessionLimit SessionLimit // among the failures
	reachedRate  float64      // among the passes
	reachedSpeed float64
}

func newSearch(objective []stats.Condition, start float64) *search {
	return &search{objective: objective, trial: Trial{Number: 1, Rate: start}, growth: 2, tries: map[string]stream.Tries{}}
}

// advance takes the result of the current trial, and plans the next. It returns
// the verdict, or nil if the trial was cut short.
func (s *search) advance(result *Result) *stream.Trial {
	if result.Outcome != stream.Complete {
		s.over = true
		return nil
	}
	s.noteWork(result)
	if s.hopeless != "" {
		s.over = true
		s.latest = fmt.Sprintf("trial %d: %s", s.trial.Number, s.hopeless)
		result.Verdict = Fail
		return &stream.Trial{Findings: s.hopeless}
	}
	rate := s.trial.Rate
	if s.trial.Number == 1 {
		if s.first = rate; rate == 0 {
			s.first, s.growth = roundRate(0.9*result.TPS()), 1.2
		}
		s.floor, s.longest = max(s.first*minShare, minTransactions/result.Elapsed.Seconds()), max(result.Elapsed, maxLength)
		if s.isReplay() {
			s.floor = slowestSpeed
		}
	}
	verdict := &stream.Trial{Findings: fmt.Sprintf("without a rate limit, %.1f tps", result.TPS())}
	next, opening := Trial{Number: s.trial.Number + 1, Rate: s.first}, ""
	if rate > 0 {
		opening, next.Rate = s.judge(rate, result, verdict)
	}
	s.latest = fmt.Sprintf("trial %d: %s%s", s.trial.Number, opening, verdict.Findings)
	if rate == 0 || result.MissedRate() {
		next.CoolDown = min(result.Elapsed/2, 30*time.Second)
	}
	s.settled = next.Rate == 0
	if s.over = s.settled || next.Number > maxTrials; !s.over {
		seconds := math.Ceil(10*s.arrivals/next.Rate) / 10
		steadySeconds := s.steadySeconds(next.Rate)
		next.MinDuration = time.Duration(max(seconds, steadySeconds)*1000) * time.Millisecond
		if s.over = seconds > s.longest.Seconds(); s.over {
			s.latest += fmt.Sprintf("; a trial of %s tps would need %.0f s: ask for that length, or for a lower percentile", formatRate(next.Rate), math.Ceil(seconds))
		} else if s.over = steadySeconds > s.longest.Seconds(); s.over {
			s.obstacle = s.describeSteadyLimit(next.Rate, steadySeconds)
		}
	}
	s.trial = next
	return verdict
}

// judge takes in an open-loop trial and fills in its verdict. It returns the
// words that introduce the findings, and the rate to try next.
func (s *search) judge(rate float64, result *Result, verdict *stream.Trial) (opening string, next float64) {
	tolerated := toleratedShare
	if s.isReplay() {
		tolerated = toleratedInReplay
	}
	verdict.Passed, verdict.Findings = assess(s.objective, result, tolerated)
	s.applyOutlook(verdict)
	at, known := slices.BinarySearchFunc(s.tried, rate, func(e *evidence, rate float64) int { return cmp.Compare(e.rate, rate) })
	if !known {
		s.tried = slices.Insert(s.tried, at, &evidence{rate: rate})
	}
	e, opening := s.tried[at], s.describe(rate)+" "
	switch samples, needed := float64(result.Total.OK()), samplesNeeded(s.objective); {
	case !verdict.Passed:
		result.Verdict = Fail
		s.noteSteadiness(e, result, false)
		e.fails, e.reason, e.saturated = e.fails+1, verdict.Findings, result.Saturated
		e.noteReplayFailure(result)
		e.everFailed = true
		if s.onlySteady { // A rate that fails so long a trial even once is too near the edge to last.
			e.fails = max(e.fails, 2)
		}
		if e.fails == 1 {
			return opening + "fails: ", rate
		}
		s.streak = 0
		return opening + "fails: ", s.nextRate()
	case samples < needed && !s.isReplay():
		// Three standard deviations to spare, and room for what does not succeed.
		s.arrivals = max(s.arrivals, (needed+3*math.Sqrt(needed))*float64(result.Total.Total())/samples)
		verdict.Passed = false
		verdict.Findings += fmt.Sprintf(", but on %.0f samples where %.0f are needed", samples, needed)
		result.Verdict = TooShort
		return opening + "needs a longer trial: ", rate
	case e.fails > 1: // the noise outlasted two trials
		e.fails = 0
	}
	s.noteSteadiness(e, result, true)
	if !s.isSteady(result) {
		verdict.Findings += ", short of the steady state"
	}
	result.Verdict = Pass
	e.noteReplayPass(result)
	e.passes++
	s.streak++
	return opening + "passes: ", s.nextRate()
}

// bracket returns the lowest rate that has failed twice, and the highest below
// it that has passed. A rate of 0 stands for none.
func (s *search) bracket() (passing, failing evidence) {
	for i, e := range s.tried {
		if e.fails > 1 || s.isAtTheEdge(i) {
			return passing, *e
		} else if e.passes > 0 {
			passing = *e
		}
	}
	return passing, failing
}

// nextRate returns the rate to try next, or 0 if the search is over.
func (s *search) nextRate() float64 {
	switch passing, failing := s.bracket(); {
	case failing.rate == 0 && passing.rate >= s.ceiling() && passing.passes < 2:
		return passing.rate
	case failing.rate == 0 && passing.rate >= s.ceiling():
		return 0
	case failing.rate == 0:
		return roundRate(passing.rate * s.growth)
	case passing.rate == 0 && failing.rate <= s.floor:
		return 0
	case passing.rate == 0:
		return roundRate(failing.rate / 2)
	case failing.rate > passing.rate*bracketWidth:
		return roundRate(math.Sqrt(passing.rate * failing.rate))
	case passing.passes < 2 || !passing.isSteady:
		return passing.rate
	case s.streak >= suspectAfter && failing.fails > 1:
		return failing.rate
	default:
		return 0
	}
}

func (s *search) answer() Capacity {
	if s.hopeless != "" {
		return Capacity{Objective: s.objective, Reason: s.hopeless}
	}
	passing, failing := s.bracket()
	c := Capacity{Objective: s.objective, Failing: failing.rate, Reason: failing.reason, GeneratorBound: failing.saturated, Unfinished: !s.settled}
	c.Obstacle = s.obstacle
	c.PassedAbove = s.highestPassAbove(failing)
	if passing.passes > 1 && passing.isSteady {
		c.Rate = passing.rate
		c.FailedBelow = s.lowestFailureUpTo(passing)
		c.SteadySeconds = passing.steadySeconds
		c.IdleWrites = s.idleWrites
	} else if s.settled && s.first == 0 {
		c.Reason = "no transaction succeeded"
	}
	if s.isReplay() {
		return s.asSpeeds(c, passing, failing)
	}
	return c
}

// highestPassAbove returns the highest rate that passed a trial although a lower
// one failed for good, or 0. A short pass that a steady trial has overruled does not count.
func (s *search) highestPassAbove(failing evidence) float64 {
	for _, e := range slices.Backward(s.tried) {
		if failing.rate > 0 && e.rate > failing.rate && e.passes > 0 {
			return e.rate
		}
	}
	return 0
}

// lowestFailureUpTo returns the lowest rate that failed a trial although it is no
// higher than the passing one, or 0.
func (s *search) lowestFailureUpTo(passing evidence) float64 {
	for _, e := range s.tried {
		if e.rate <= passing.rate && e.everFailed {
			return e.rate
		}
	}
	return 0
}

// roundRate keeps three significant digits, which makes for readable labels.
func roundRate(rate float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'g', 3, 64), 64)
	return rounded
}

func formatRate(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) }

// String states the answer in one line.
func (c Capacity) String() string { return c.record().String() }

func (c Capacity) record() *stream.Capacity {
	record := &stream.Capacity{Rate: c.Rate, Failing: c.Failing, Reason: c.Reason, GeneratorBound: c.GeneratorBound, Unfinished: c.Unfinished}
	record.IdleWrites = c.IdleWrites
	record.Speed = c.Speed
	record.FailingSpeed = c.FailingSpeed
	record.PassedAbove = c.PassedAbove
	record.PassedAboveSpeed = c.PassedAboveSpeed
	record.FailedBelow = c.FailedBelow
	record.FailedBelowSpeed = c.FailedBelowSpeed
	record.SessionWaits = c.SessionLimit == SessionsWaited
	record.SessionBound = c.SessionLimit == SessionsAlone
	record.Obstacle = c.Obstacle
	record.SteadySeconds = c.SteadySeconds
	for _, condition := range c.Objective {
		record.Objective = append(record.Objective, condition.String())
	}
	return record
}
