package load

import "github.com/benchpipe/benchpipe/pkg/stats"

// ByName returns Names by what the stream calls them.
func (r *Result) ByName() map[string]*stats.Summary {
	byName := make(map[string]*stats.Summary, len(r.Names))
	for i := range r.Names {
		byName[r.Name(i)] = &r.Names[i]
	}
	return byName
}
