package load

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// noteWork takes in what a trial shows of the work, whatever its rate: the writes
// that change nothing, and a script that fails for a reason that no rate cures.
// A conflict, a timeout or a lost connection may come from overload.
func (s *search) noteWork(trial *Result) {
	const fewestErrors = 3
	for _, work := range trial.idleWrites() {
		if name := nameOfCommand(work); !slices.Contains(s.idleWrites, name) {
			s.idleWrites = append(s.idleWrites, name)
		}
	}
	if flaws := trial.Details.Flaws; len(flaws) > 0 {
		s.hopeless = flaws[0].Reason // The speed of a flawed run says nothing.
	}
	for i := range trial.Names {
		name := trial.spec.Names[i]
		tries := s.tries[name]
		tries.OK += trial.Names[i].OK()
		tries.Failed += trial.PlainErrors(i)
		s.tries[name] = tries
		isTolerated := s.isReplay() && float64(trial.Names[i].Total()) <= toleratedInReplay*float64(trial.Total.Total())
		if s.hopeless == "" && !isTolerated && tries.OK == 0 && tries.Failed >= fewestErrors {
			s.hopeless = fmt.Sprintf("script %s failed all %d times, which no rate cures%s", name, tries.Failed, trial.errorOf(name))
		}
	}
}

// errorOf returns the example of an error that names a script, or else of the
// commonest, as the end of a sentence. It is empty if the run has none.
func (r *Result) errorOf(script string) string {
	var commonest stream.Errors
	for _, code := range slices.Sorted(maps.Keys(r.Details.Errors)) {
		errors := r.Details.Errors[code]
		if strings.Contains(errors.Example, script) {
			return ": " + errors.Example
		}
		if errors.Count > commonest.Count {
			commonest = errors
		}
	}
	if commonest.Example == "" {
		return ""
	}
	return "; the commonest error is " + commonest.Example
}
