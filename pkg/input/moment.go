package input

import (
	"errors"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A Moment is a time of day, or a time after each run's start. The zero value
// is no limit.
type Moment struct {
	micros   int64
	relative bool
}

// ParseMoment reads seconds or a duration from the start, or an RFC 3339 time.
func ParseMoment(text string) (Moment, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return Moment{micros: at.UnixMicro()}, nil
	}
	const longestRun = 10 * 365 * 24 * time.Hour // so that a Unix time is not taken for an offset
	offset, err := cli.ParseDuration(text)
	if err != nil || offset > longestRun {
		return Moment{}, errors.New("want a time from the run's start, such as 30 or 5m, or one like 2026-01-31T02:00:00Z")
	}
	return Moment{micros: offset.Microseconds(), relative: true}, nil
}

// NotAfter reports whether m is known to be no later than another moment.
func (m Moment) NotAfter(other Moment) bool {
	return m != Moment{} && (m.relative == other.relative || other == Moment{}) && m.micros <= other.micros
}

// In returns the moment for a run in Unix microseconds, as a Cut takes it.
func (m Moment) In(run *Run) int64 {
	if m.relative {
		return run.StartMicros + m.micros
	}
	return m.micros
}

// IsRelative reports whether the moment counts from each run's start.
func (m Moment) IsRelative() bool { return m.relative }
