package load

import (
	"fmt"
	"math"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An Outlook says whether the rate of a trial would last. A system that puts off
// work can meet an objective for a while at a rate that it cannot keep up. Short
// trials then only narrow the search down, and a steady one confirms its answer.
type Outlook struct {
	// Faults fail the trial whatever its figures are, as when the system is falling behind.
	Faults []string
	// SteadyCount is how many successful transactions the system takes to reach
	// its steady state.
	SteadyCount int64
}

// SetOutlook gives a search the outlook of its current trial. It is for Spec.Finish.
func (r *Run) SetOutlook(outlook Outlook) {
	if search := r.producer.search; search != nil {
		search.outlook = outlook
	}
}

// isSteady reports whether the current trial was long enough to reach the steady state.
func (s *search) isSteady(result *Result) bool { return result.Total.OK() >= s.outlook.SteadyCount }

// applyOutlook fails a trial whose rate would not last.
func (s *search) applyOutlook(verdict *stream.Trial) {
	faults := s.outlook.Faults
	if len(faults) == 0 {
		return
	}
	if !verdict.Passed {
		faults = append([]string{verdict.Findings}, faults...)
	}
	verdict.Passed = false
	verdict.Findings = strings.Join(faults, ", ")
}

// noteSteadiness takes in what a trial that passed or failed says of its rate.
func (s *search) noteSteadiness(e *evidence, result *Result, passed bool) {
	if passed && s.isSteady(result) {
		e.isSteady = true
		if s.outlook.SteadyCount > 0 {
			e.steadySeconds = math.Round(10*result.Elapsed.Seconds()) / 10
		}
	}
	if !passed && s.outlook.SteadyCount > 0 && s.isSteady(result) {
		e.steadyFails++
	}
	if passed || e.passes == 0 || e.isSteady {
		return
	}
	// A longer trial has contradicted a short one, so no short pass can be trusted.
	s.onlySteady = true
	for _, other := range s.tried {
		if !other.isSteady {
			other.passes = 0
		}
	}
}

// isAtTheEdge reports whether a tried rate failed twice in the steady state, and
// the rate just above it fails too. Then its failures were no disturbance, and any
// later passes were luck.
func (s *search) isAtTheEdge(index int) bool {
	e := s.tried[index]
	if e.steadyFails < 2 || index+1 == len(s.tried) {
		return false
	}
	above := s.tried[index+1]
	return above.fails > 1 && above.rate <= e.rate*bracketWidth
}

// steadySeconds returns how long the next trial must be to reach the steady
// state, or 0 if it need not.
func (s *search) steadySeconds(rate float64) float64 {
	confirms := false
	for _, e := range s.tried {
		confirms = confirms || e.rate == rate && e.passes > 0
	}
	if !confirms && !s.onlySteady {
		return 0
	}
	const margin = 1.1 // for chance in the arrivals, and in what each transaction does
	return math.Ceil(10*margin*float64(s.outlook.SteadyCount)/rate) / 10
}

// describeSteadyLimit says why a search gives no capacity.
func (s *search) describeSteadyLimit(rate, seconds float64) string {
	return fmt.Sprintf("a trial of %s tps would need %.0f s to reach the steady state, and the limit is %.0f s: ask for trials of that length",
		formatRate(rate), math.Ceil(seconds), s.longest.Seconds())
}
