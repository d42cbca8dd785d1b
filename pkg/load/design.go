package load

import "github.com/benchpipe/benchpipe/pkg/stream"

// A Referee ends an experiment whose length depends on its results.
type Referee interface {
	// Design returns what each measured run's #run line says of the experiment.
	Design() *stream.Design
	// Observe gets each measured run once its result is final, just before its
	// #end line. It reports whether the experiment goes on.
	Observe(*Result) (moreFollow bool)
}

// SetReferee puts the measured runs from now on under a referee.
func (p *Producer) SetReferee(referee Referee) { p.referee = referee }

// Name returns what the stream calls one of Names.
func (r *Result) Name(index int) string { return r.spec.Names[index] }
