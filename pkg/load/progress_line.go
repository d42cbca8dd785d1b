package load

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A progressLine is the parts of that line. Any but the position may be empty.
type progressLine struct {
	position string // "run 7 of 16"
	time     string // "1m20s left"
	rate     string // "12.3k tps"
	p99      string // "p99 1.23 ms"
	estimate *result.Change
	labels   string
}

func (p *progress) describe(shown *shownRun) progressLine {
	labels := maps.Clone(shown.run.spec.Labels)
	delete(labels, result.RepeatLabel)
	delete(labels, result.TrialLabel)
	line := progressLine{
		position: p.describePosition(shown),
		time:     p.describeTime(shown),
		labels:   result.Describe(labels, input.Key{}),
	}
	if current := shown.pace(); current != nil {
		line.rate = figure.Brief(current.perSecond) + " " + p.agenda.Unit
		if current.p99 > 0 {
			line.p99 = "p99 " + figure.Milliseconds.Format(float64(current.p99)/1e6)
		}
	}
	if p.agenda.Estimate != nil {
		const widestOfUse = 1000 // percent, which the first rounds can far exceed
		if estimate := p.agenda.Estimate(); estimate != nil && estimate.High-estimate.Low <= widestOfUse {
			line.estimate = estimate
		}
	}
	return line
}

func (p *progress) describePosition(shown *shownRun) string {
	spec := shown.run.spec
	position := fmt.Sprint("run ", shown.number)
	if trial := spec.Labels[result.TrialLabel]; trial != "" {
		position = "trial " + trial
	} else if p.agenda.Runs > 0 {
		position += fmt.Sprint(" of ", p.agenda.Runs)
	}
	switch spec.Phase {
	case stream.PhaseWarmup:
		return "warm-up for " + position
	case stream.PhaseLoad:
		return "load for " + position
	default:
		return position
	}
}

func (p *progress) describeTime(shown *shownRun) string {
	run := shown.run
	switch {
	case run.producer.ctx.Err() != nil:
		return "stopping"
	case !p.agenda.Deadline.IsZero():
		return "max " + roughly(time.Until(p.agenda.Deadline)) + " left"
	case p.agenda.Runs == 0 && run.spec.Duration > 0:
		return roughly(run.spec.Duration-run.Now()) + " left in it"
	}
	if left, isKnown := p.timeLeft(shown); isKnown && p.agenda.Runs > 0 && run.spec.Phase != stream.PhaseLoad {
		return roughly(left) + " left"
	}
	return roughly(run.Now()) + " so far"
}

// roughly writes a time as "45s", "1m20s" or "2h5m".
func roughly(length time.Duration) string {
	if length >= time.Hour {
		return strings.TrimSuffix(length.Round(time.Minute).String(), "0s")
	}
	return max(length, 0).Round(time.Second).String()
}

// fit returns the fullest form of the line that has at most so many characters.
// An estimate is never cut, since it would lose a bound or a digit.
func (l progressLine) fit(width int) string {
	head := joinParts(l.position, l.time, l.rate, l.p99)
	forms := []string{joinParts(head, l.labels), head}
	if e := l.estimate; e != nil {
		const mark = "; not final: "
		interval := fmt.Sprintf("%s %s to %s", e.Figure, e.Format(e.Low), e.Format(e.High))
		forms = []string{
			joinParts(head, l.labels) + mark + e.String(),
			head + mark + e.String(),
			head + mark + interval,
			head + mark + strings.Replace(interval, "% to ", "..", 1),
			joinParts(l.position, l.time, l.rate) + mark + interval,
			head,
		}
	}
	forms = append(forms, joinParts(l.position, l.time, l.rate), joinParts(l.position, l.time))
	for _, form := range forms {
		if utf8.RuneCountInString(form) <= width {
			return form
		}
	}
	return l.position
}

func joinParts(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
