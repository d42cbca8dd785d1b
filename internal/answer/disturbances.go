package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A disturbance is a kind of event that slows a run down whatever is compared.
type disturbance struct {
	event  string
	what   string
	advice string
	// isRoutine means that it is part of the load if every run has it.
	isRoutine bool
}

var disturbances = []disturbance{
	{event: stream.EventCheckpoint, what: "a checkpoint", isRoutine: true,
		advice: "give each run several, or none by a CHECKPOINT in --before-each"},
	{event: stream.EventBusyHost, what: "other processes that took the processors",
		advice: "stop them, or use a quieter machine"},
}

// disturbanceWarnings say which of the compared runs something else slowed down.
func (b *builder) disturbanceWarnings() []warning.Warning {
	var warnings []warning.Warning
	for _, d := range disturbances {
		var sides []string
		for _, c := range b.Comparisons {
			for _, side := range d.describeSides(c) {
				sides = list.AppendNew(sides, side)
			}
		}
		const mostNamed = 6
		if len(sides) > mostNamed {
			sides = append(sides[:mostNamed], "more")
		}
		if len(sides) > 0 {
			warnings = append(warnings, warning.New(warning.Disturbed, d.event, "%s disturbed %s; %s", d.what, strings.Join(sides, " and "), d.advice))
		}
	}
	return warnings
}

// describeSides says, for each side of a comparison, which runs were disturbed.
func (d disturbance) describeSides(c *Comparison) []string {
	olds := c.Old.Counted()
	news := c.New.Counted()
	if d.isRoutine && len(d.among(olds)) == len(olds) && len(d.among(news)) == len(news) {
		return nil
	}
	sides := []string{d.describe(c.BaseName, olds), d.describe(c.OtherName, news)}
	return slices.DeleteFunc(sides, func(text string) bool { return text == "" })
}

// describe returns, say, "2 of 8 runs of target=new (repeat 3, 7)", or "" for none.
func (d disturbance) describe(side string, runs []*result.Run) string {
	disturbed := d.among(runs)
	if len(disturbed) == 0 {
		return ""
	}
	text := fmt.Sprintf("%d of %d runs of %s", len(disturbed), len(runs), side)
	var repeats []string
	for _, run := range disturbed {
		if repeat := run.Labels[result.RepeatLabel]; repeat != "" {
			repeats = append(repeats, repeat)
		}
	}
	if len(repeats) > 0 && len(disturbed) < len(runs) {
		text += " (repeat " + strings.Join(repeats, ", ") + ")"
	}
	return text
}

// among returns the runs that were disturbed.
func (d disturbance) among(runs []*result.Run) []*result.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run *result.Run) bool {
		return !slices.ContainsFunc(run.Events, func(event *stream.Event) bool { return event.Kind == d.event })
	})
}
