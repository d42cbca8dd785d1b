package load

import (
	"math"
	"time"

	"github.com/benchpipe/benchpipe/pkg/warning"
)

// never is when an arrival is due that will not come.
const never = 1 << 62

// A Pacer says when a worker's transactions are due, whether or not the ones
// before have finished. It reads no clock.
type Pacer interface {
	// Next takes the next arrival, at the time now, and returns when it is due.
	Next(now time.Duration) time.Duration
	// Backlog estimates the arrivals that were due by end and were not taken. A
	// run without a set end has end 0.
	Backlog(end time.Duration) int64
}

// Pacer starts the worker's share of the load that the Spec offers. It returns
// nil for a closed loop, where nothing waits. uniform draws from [0, 1).
func (w *Worker) Pacer(uniform func() float64) Pacer {
	if w.spec.Rate == 0 {
		return nil
	}
	rate := w.spec.Rate / float64(w.spec.Workers)
	if w.spec.shape != nil {
		w.pacer = &shapedSchedule{shape: w.spec.shape, share: rate / w.producer.options.ShapeRate(), uniform: uniform}
		return w.pacer
	}
	return w.Schedule(rate, uniform)
}

// A Schedule is the Pacer of a Poisson process.
type Schedule struct {
	meanGap float64 // in nanoseconds
	uniform func() float64
	due     float64       // kept fractional, so that short gaps do not round to nothing
	lag     time.Duration // of the latest arrival, when it was taken
}

// Schedule starts the worker's schedule, now, at rate arrivals a second.
// uniform draws from [0, 1).
func (w *Worker) Schedule(rate float64, uniform func() float64) *Schedule {
	s := &Schedule{meanGap: 1e9 / rate, uniform: uniform, due: float64(w.Now())}
	w.pacer = s
	return s
}

// Next implements Pacer.
func (s *Schedule) Next(now time.Duration) time.Duration {
	s.due = min(s.due-math.Log(1-s.uniform())*s.meanGap, never)
	s.lag = now - time.Duration(s.due)
	return time.Duration(s.due)
}

// Backlog implements Pacer.
func (s *Schedule) Backlog(end time.Duration) int64 {
	behind := max(float64(end)-s.due, 0)
	if end == 0 {
		behind = float64(max(s.lag, 0))
	}
	return int64(min(behind/s.meanGap, 1e15))
}

// MissedRate reports whether the run fell behind its rate or skipped to keep up.
func (r *Result) MissedRate() bool {
	return r.Rate > 0 && r.significant(r.Backlog+r.Total.Skipped())
}

// significant reports whether so many unserved arrivals mean overload. A few
// are always waiting at the end.
func (r *Result) significant(unserved int64) bool {
	const few, share = 5, 0.02
	return unserved >= few && float64(unserved) > share*float64(r.Total.Total()+r.Backlog)
}

func missedRateWarning(r *Result) warning.Warning {
	started := r.Total.Total() - r.Total.Skipped()
	return warning.New(warning.MissedRate, "", "the requested rate was missed: %.1f of %.10g transactions a second were started, %d were skipped, "+
		"the backlog was about %d at the end and the lag reached %.1f ms; latency includes that wait. "+
		"Lower the rate, or add clients or threads if the system is not the limit",
		float64(started)/r.Elapsed.Seconds(), r.Rate, r.Total.Skipped(), r.Backlog, r.Total.Lag.Max().Seconds()*1000)
}

// SleepUntil blocks the worker's goroutine until t, and reports false if the
// run was stopped first. The last stretch bypasses Go's timers, which wake up
// to a millisecond late: far longer than a fast transaction takes. It
// passes the turns that end meanwhile, so no transaction may be open.
func (w *Worker) SleepUntil(t time.Duration) bool {
	for w.turn.end != never && max(t, w.Now()) >= w.turn.end {
		idleSince := w.Now()
		if !w.sleepUntil(w.turn.end) || !w.PassTurn(idleSince) {
			return false
		}
	}
	return w.sleepUntil(t)
}

func (w *Worker) sleepUntil(t time.Duration) bool {
	const lastStretch = 2 * time.Millisecond
	for {
		switch remaining := t - w.Now(); {
		case remaining <= 0:
			return true
		case remaining <= lastStretch:
			sleepPrecisely(remaining)
		case !Pause(w.ctx, remaining-lastStretch):
			return false
		}
	}
}
