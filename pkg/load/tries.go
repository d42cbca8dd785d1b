package load

import "github.com/benchpipe/benchpipe/pkg/stream"

// tries says how the transactions of each name ended, once Spec.Finish has
// recorded the errors. A name that was not tried is left out.
func (r *Result) tries() []stream.Tries {
	var all []stream.Tries
	for i := range r.Names {
		ok := r.Names[i].OK()
		failed := r.FailuresOtherThanTimeouts(i)
		if ok+failed > 0 {
			all = append(all, stream.Tries{Name: r.spec.Names[i], OK: ok, Failed: failed})
		}
	}
	return all
}

// FailuresOtherThanTimeouts returns how many transactions of a name failed, but
// not by the client's timeout or one of the server's. name is an index in Names.
func (r *Result) FailuresOtherThanTimeouts(name int) int64 {
	summary := &r.Names[name]
	return max(summary.Failed()-summary.Counts[stream.Timeout]-r.ServerTimeouts[name], 0)
}

// PlainErrors also leaves out conflicts and lost connections. What remains are
// the failures that overload does not explain.
func (r *Result) PlainErrors(name int) int64 {
	return max(r.Names[name].Counts[stream.Error]-r.ServerTimeouts[name], 0)
}
