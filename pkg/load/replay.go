package load

// FellBehind reports whether so many transactions were left waiting that the system did not keep up.
func (r *Result) FellBehind() bool { return r.significant(r.Backlog) }
