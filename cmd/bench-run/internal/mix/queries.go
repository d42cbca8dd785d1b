package mix

import (
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// querySet returns what a #run line says of a query set, or nil for weighted scripts.
func (w *Work) querySet() *stream.QuerySet {
	if !w.options.InPasses {
		return nil
	}
	return &stream.QuerySet{TimeoutMicros: w.options.Timeout.Microseconds()}
}

// warnOfFailingQueries names the queries that only failed, since the others went on.
func (l *scriptLoad) warnOfFailingQueries(run *load.Run) {
	m := l.measurement
	for i := range m.Names {
		if summary := &m.Names[i]; summary.OK() == 0 && summary.Failed() > summary.Counts[stream.Timeout] {
			run.Warn(warning.New(warning.NothingSucceeded, m.Name(i), "query %s failed, so it has no time and the set no geomean", result.Quote(m.Name(i))))
		}
	}
}
