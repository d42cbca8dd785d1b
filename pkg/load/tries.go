package load

import (
	"math"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// tries says how the transactions of each name ended, once Spec.Finish has
// recorded the errors. A name that was not tried is left out.
func (r *Result) tries() []stream.Tries {
	var all []stream.Tries
	mostFailed := r.errorsOtherThanTimeouts()
	for i := range r.Names {
		summary := &r.Names[i]
		failed := min(summary.Failed()-summary.Counts[stream.Timeout], mostFailed)
		if summary.OK()+failed > 0 {
			all = append(all, stream.Tries{Name: r.spec.Names[i], OK: summary.OK(), Failed: failed})
		}
	}
	return all
}

// errorsOtherThanTimeouts returns how many failures at most were no timeouts.
// A timeout that the server enforces has the status of any other error.
func (r *Result) errorsOtherThanTimeouts() int64 {
	const (
		statementTimeout   = "57014"
		lockTimeout        = "55P03"
		transactionTimeout = "25P04"
	)
	if len(r.Details.Errors) == 0 {
		return math.MaxInt64
	}
	var count int64
	for reason, errors := range r.Details.Errors {
		switch reason {
		case stream.Timeout.String(), statementTimeout, lockTimeout, transactionTimeout:
		default:
			count += errors.Count
		}
	}
	return count
}
