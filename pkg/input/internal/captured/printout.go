package captured

import (
	"math"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// Millisecond is the unit for Figures.Set of a time that is printed in milliseconds.
const Millisecond = float64(time.Millisecond)

// maxRunSeconds leaves room for a run's windows within format.MaxRunMicros.
const maxRunSeconds = format.MaxRunMicros / 2e6

// Figures are named and measured as for stats.FromFigures.
type Figures map[string]float64

// Set keeps a printed number, if the text is one. The unit is that of the text.
func (f Figures) Set(name, text string, unit float64) {
	if value, isNumber := Number(text); isNumber {
		f[name] = value * unit
	}
}

// Has reports whether the figure is known.
func (f Figures) Has(name string) bool {
	_, known := f[name]
	return known
}

// Number returns a printed figure, or 0 and false if the text is none.
func Number(text string) (float64, bool) {
	const maxFigure = 1e15
	if text == "" {
		return 0, false // Most lines lack most figures, and an error would allocate.
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value >= 0 && value <= maxFigure) {
		return 0, false
	}
	return value, true
}

// A Printout is what a program printed about one run.
type Printout struct {
	Header stream.Run // without its id and its start

	Total       *stats.Summary // of its summaries; nil without one
	TotalMicros int64          // what Total covers

	Aborted bool
	// Unfinished means that Total covers only a part of the run.
	Unfinished bool
	// LacksHeader means that the lines that say what was measured were cut away.
	LacksHeader bool
	// OfferedRate is set if the run was paced at a rate that is not printed.
	OfferedRate *Rate

	// The file adds the subject to these, and the run's name before their text.
	Warnings, Problems []warning.Warning

	line     int // on which it begins
	progress []Progress
}

// AddSummary adds a summary to the total. It lasted as long as its count and its
// rate say or, if either is 0, for the given seconds.
func (r *Printout) AddSummary(f Figures, seconds float64) {
	if f[figure.OK] > 0 && f[figure.TPS] > 0 {
		seconds = f[figure.OK] / f[figure.TPS]
	}
	micros := int64(math.Round(min(seconds, maxRunSeconds) * 1e6))
	if r.Total == nil {
		r.Total = new(stats.Summary)
	}
	r.Total.Merge(stats.FromFigures(f, time.Duration(micros)*time.Microsecond))
	r.TotalMicros += micros
}

// Progress is one progress line.
type Progress struct {
	seconds float64 // since the start, or a Unix time
	figures Figures
}

// NewProgress returns a progress line with its time as printed. It reports false
// if the line has no rate or no plausible time.
func NewProgress(secondsText string, f Figures) (Progress, bool) {
	seconds, _ := Number(secondsText)
	isOffset := seconds > 0 && seconds <= format.MaxRunMicros/1e6
	isUnixTime := seconds >= format.MinEpoch && seconds < format.MaxEpoch
	return Progress{seconds: seconds, figures: f}, f.Has(figure.TPS) && (isOffset || isUnixTime)
}

func (p Progress) hasTimeOfDay() bool { return p.seconds >= format.MinEpoch }

// AddProgress adds a progress line.
func (r *Printout) AddProgress(p Progress) { r.progress = append(r.progress, p) }

// ContinuesWith reports whether the time of a progress line fits the run. If it
// does not, the line belongs to a new run.
func (r *Printout) ContinuesWith(next Progress) bool {
	// A program that falls behind misses some reports, but not this many.
	const maxMissedReports = 1000
	count := len(r.progress)
	if count == 0 {
		return true
	}
	last := r.progress[count-1]
	interval := time.Hour.Seconds()
	if count > 1 {
		interval = max(last.seconds-r.progress[count-2].seconds, 1)
	}
	gap := next.seconds - last.seconds
	return gap >= 0 && gap < maxMissedReports*interval && next.seconds-r.progress[0].seconds < maxRunSeconds
}
