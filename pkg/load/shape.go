package load

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	mostStages   = 10_000
	longestShape = 366 * 24 * time.Hour
	highestRate  = 1e9
)

// parseShape reads stages such as "10s@1000,60s@1000..8000".
func parseShape(text string) (stream.Shape, error) {
	shape, err := cli.List(parseStage)(text)
	switch o := (Options{Shape: shape}); {
	case err != nil:
		return nil, err
	case len(shape) > mostStages || slices.ContainsFunc(shape, func(s stream.Stage) bool { return s.DurationMicros > longestShape.Microseconds() }):
		return nil, cli.Errorf(cli.ExitUsage, "--shape takes up to %d stages, and a year in all", mostStages)
	case o.shapeMicros() > longestShape.Microseconds():
		return nil, errors.New("it lasts for more than a year")
	case o.ShapeRate() == 0:
		return nil, errors.New("every rate is 0, so nothing would run")
	}
	return shape, nil
}

func parseStage(text string) (stream.Stage, error) {
	length, rates, _ := strings.Cut(text, "@")
	first, last, ramp := strings.Cut(rates, "..")
	if !ramp {
		last = first
	}
	duration, err := cli.ParseDuration(strings.TrimSpace(length))
	from, fromErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	to, toErr := strconv.ParseFloat(strings.TrimSpace(last), 64)
	switch {
	case cmp.Or(err, fromErr, toErr) != nil || strings.Contains(rates, "..."): // 1...5 could end at 5 or at .5
		return stream.Stage{}, fmt.Errorf("the stage %q is not DURATION@RATE or DURATION@FROM..TO, as in 10s@1000,1m@1000..8000", text)
	case duration < time.Millisecond:
		return stream.Stage{}, fmt.Errorf("the stage %q lasts for less than a millisecond", text)
	case !(min(from, to) >= 0 && max(from, to) <= highestRate):
		return stream.Stage{}, fmt.Errorf("the stage %q needs rates from 0 to %.0f", text, highestRate)
	}
	return stream.Stage{DurationMicros: duration.Microseconds(), From: from, To: to}, nil
}

// shapeText is the same for every spelling of a shape.
func shapeText(shape stream.Shape) string {
	stages := make([]string, len(shape))
	for i, stage := range shape {
		stages[i] = fmt.Sprint(time.Duration(stage.DurationMicros)*time.Microsecond, "@", strconv.FormatFloat(stage.From, 'f', -1, 64))
		if stage.To != stage.From {
			stages[i] += ".." + strconv.FormatFloat(stage.To, 'f', -1, 64)
		}
	}
	return strings.Join(stages, ",")
}

func (o *Options) shapeMicros() (sum int64) {
	for _, stage := range o.Shape {
		sum += stage.DurationMicros
	}
	return sum
}

// ShapeDuration returns the length of the shape, or 0 without one.
func (o *Options) ShapeDuration() time.Duration {
	return time.Duration(o.shapeMicros()) * time.Microsecond
}

// ShapeRate returns the mean rate of the shape, or 0 without one. A generator
// offers it as it would a steady rate, for ShapeDuration, and the Producer
// spreads the arrivals over the stages.
func (o *Options) ShapeRate() float64 {
	if o.Shape == nil {
		return 0
	}
	return o.Shape.Arrivals(math.MaxInt64) / o.ShapeDuration().Seconds()
}

// applyShape makes a measurement follow the shape. A warm-up is steady, at the
// first of its rates that is not 0.
func (o *Options) applyShape(spec *Spec) {
	if o.Shape == nil || spec.Rate == 0 {
		return
	}
	if spec.Phase == stream.PhaseRun {
		settings := map[string]string{"shape": shapeText(o.Shape)}
		maps.Copy(settings, spec.Settings)
		spec.shape, spec.Settings = o.Shape, settings
		return
	}
	first := o.Shape[slices.IndexFunc(o.Shape, func(s stream.Stage) bool { return s.From+s.To > 0 })]
	spec.Rate *= cmp.Or(first.From, first.To) / o.ShapeRate()
}

// A shapedSchedule is the Pacer of a Poisson process whose rate follows a shape.
// It draws gaps in expected arrivals, and finds the time by which the shape has
// offered that many.
type shapedSchedule struct {
	shape   stream.Shape // of all workers together
	share   float64      // this worker's part of it
	uniform func() float64

	stage   int           // in which the latest arrival lies
	start   time.Duration // of that stage
	within  float64       // the arrivals that it had offered by then
	offered float64       // and that the whole shape had
}

func (s *shapedSchedule) Next(time.Duration) time.Duration {
	gap := -math.Log(1-s.uniform()) / s.share
	s.within, s.offered = s.within+gap, s.offered+gap
	for ; s.stage < len(s.shape); s.stage++ {
		stage := s.shape[s.stage]
		seconds := float64(stage.DurationMicros) / 1e6
		whole := (stage.From + stage.To) / 2 * seconds
		if s.within < whole {
			// The root of From·t + slope·t²/2 = within, in a form that allows a slope of 0.
			slope := (stage.To - stage.From) / seconds
			reached := math.Sqrt(max(stage.From*stage.From+2*slope*s.within, 0))
			return s.start + time.Duration(2e9*s.within/max(stage.From+reached, math.SmallestNonzeroFloat64))
		}
		s.within, s.start = s.within-whole, s.start+time.Duration(stage.DurationMicros)*time.Microsecond
	}
	return never
}

func (s *shapedSchedule) Backlog(end time.Duration) int64 {
	return int64(max(s.shape.Arrivals(end.Microseconds())-s.offered, 0) * s.share)
}

// outlastShape waits for the end of a shape whose last arrivals are done, or a
// closing pause would not count as part of the run.
func (r *Run) outlastShape() {
	if r.spec.shape != nil && !r.aborted.Load() {
		Pause(r.ctx, r.spec.Duration-r.Now())
	}
}
