package result

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An Outage is a time in which some producer had lost its connections.
type Outage struct {
	StartMicros, EndMicros int64
	Recovered              bool // or else it lasted to the end of the run
}

// Outages returns the outages that the runs' events report, in order. Shards
// each report the same outage, so those that overlap are one.
func Outages(runs ...*Run) []Outage {
	var all, joined []Outage
	for _, run := range runs {
		all = append(all, run.outages()...)
	}
	slices.SortFunc(all, func(a, b Outage) int { return cmp.Compare(a.StartMicros, b.StartMicros) })
	for _, outage := range all {
		if last := len(joined) - 1; last < 0 || outage.StartMicros > joined[last].EndMicros {
			joined = append(joined, outage)
		} else if outage.EndMicros > joined[last].EndMicros {
			joined[last].EndMicros = outage.EndMicros
			joined[last].Recovered = outage.Recovered
		}
	}
	return joined
}

func (r *Run) outages() []Outage {
	var outages []Outage
	open := map[string][]int64{} // when each began, by the events' Outage
	for _, event := range r.Events {
		start := event.TimeMicros - max(event.DurationMicros, 0)
		switch losses := open[event.Outage]; event.Kind {
		case stream.EventConnectionLost:
			open[event.Outage] = append(losses, start)
		case stream.EventConnectionBack:
			// Older streams have no key, so all their losses share one. The right
			// one is the nearest to where the recovery says that the outage began.
			distance := func(micros int64) int64 { return max(micros-start, start-micros) }
			if len(losses) > 0 {
				i := slices.Index(losses, slices.MinFunc(losses, func(a, b int64) int { return cmp.Compare(distance(a), distance(b)) }))
				if event.DurationMicros <= 0 {
					start = min(start, losses[i])
				}
				open[event.Outage] = slices.Delete(losses, i, i+1)
			}
			outages = append(outages, Outage{start, event.TimeMicros, true})
		}
	}
	for _, losses := range open {
		for _, start := range losses {
			outages = append(outages, Outage{start, max(r.EndMicros, start), false})
		}
	}
	return outages
}
