package input

import "time"

const (
	// maxSilence is the longest that a live producer leaves its reader waiting:
	// it writes once a second and flushes within 250 ms. A longer silence means
	// that the pipe is stuck, and says nothing about the run.
	maxSilence = 1250 * time.Millisecond
	// maxJitter is how much the delay of a live stream may vary.
	maxJitter = 500 * time.Millisecond
	// minSteady is how long a stream from a machine with another clock must
	// keep pace to count as live. It exceeds maxJitter, so that no burst can.
	minSteady = 750 * time.Millisecond
)

// A pace tells whether a run is being read as it happens. Only then may the
// wall clock stand in for the run's clock between two lines; a replay or a slow
// pipe is timed by its timestamps alone.
type pace struct {
	latest  time.Time // the latest timestamp
	arrived time.Time // and when it was read
	since   time.Time // the timestamp from which the delay has been steady
	delay   time.Duration
}

func (p *pace) observe(micros int64, arrived time.Time) {
	p.latest = time.UnixMicro(micros)
	p.arrived = arrived
	if delay := arrived.Sub(p.latest); p.since.IsZero() || (delay-p.delay).Abs() > maxJitter {
		p.since = p.latest
		p.delay = delay
	}
}

// project returns the time that a live run has reached by now, given when its
// input last showed a sign of life. It reports false if the run is not live.
func (p *pace) project(now, lastRead time.Time) (micros int64, live bool) {
	steady := p.delay.Abs() <= maxJitter || p.latest.Sub(p.since) >= minSteady
	return p.latest.Add(now.Sub(p.arrived)).UnixMicro(), steady && now.Sub(lastRead) <= maxSilence
}
