package load

import (
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// watch lets the progress line and --stop-if follow a run that has just opened,
// by adding to the hooks of its Spec.
func (p *Producer) watch(r *Run, header *stream.Run) {
	if p.guard != nil && r.spec.Phase == stream.PhaseRun {
		p.guard.follow(r, header)
	}
	if p.progress != nil {
		p.progress.follow(r)
	}
}

// alsoOnSecond adds a function to OnSecond.
func (s *Spec) alsoOnSecond(added func(elapsed time.Duration, second *stats.Summary)) {
	earlier := s.OnSecond
	s.OnSecond = func(elapsed time.Duration, second *stats.Summary) {
		if earlier != nil {
			earlier(elapsed, second)
		}
		added(elapsed, second)
	}
}

// alsoOnSample adds a function to OnSample.
func (s *Spec) alsoOnSample(added func(*stream.Sample)) {
	earlier := s.OnSample
	s.OnSample = func(sample *stream.Sample) {
		if earlier != nil {
			earlier(sample)
		}
		added(sample)
	}
}

// afterFinish adds a function that sees what Finish has found.
func (s *Spec) afterFinish(added func(*Result)) {
	earlier := s.Finish
	s.Finish = func(run *Run, result *Result) {
		if earlier != nil {
			earlier(run, result)
		}
		added(result)
	}
}
