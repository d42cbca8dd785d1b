package command

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A point is what sets one run apart from the others of a session.
type point struct {
	target    *target
	settings  map[string]string  // of the server, for the clients' sessions
	variables []options.Variable // beside those of -D
	mode      script.Mode

	phase       stream.Phase
	clients     int     // of all shards together
	rate        float64 // likewise; 0 for a closed loop
	labels      map[string]string
	seed        uint64
	warmUp      bool          // comes first
	minDuration time.Duration // of a trial
}

// points lists the measured runs, and says how much work they are.
func points(o *options.Options, targets []*target) (all []point, announcement string) {
	// What is compared varies fastest, so that the runs of a pair are close in time.
	dimensions := []plan.Dimension[point]{
		plan.Over("clients", o.Clients, func(at *point, clients int) { at.clients = clients }),
		plan.Over("rate", o.Rates, func(at *point, rate float64) { at.rate = rate }),
		plan.Over("protocol", o.Modes, func(at *point, mode script.Mode) { at.mode = mode }),
	}
	for _, v := range o.Variations {
		dimensions = append(dimensions, plan.Over(v.Name, v.Values, func(at *point, value string) { at.vary(v, value) }))
	}
	dimensions = append(dimensions, plan.Over("target", targets[:len(o.Targets)], func(at *point, t *target) { at.target = t }))
	base := point{target: targets[0], settings: o.Settings, mode: o.Mode, rate: o.Load.ShapeRate(), phase: stream.PhaseRun}
	p := plan.Plan[point]{Rounds: o.Repeat, Seed: o.Seed, Configurations: plan.Cross(base, dimensions...)}
	if o.Load.Warmup > 0 {
		if p.Warmup = plan.WarmFirst; o.Experimenting() {
			p.Warmup = plan.WarmEach
		}
	}
	for made := range p.Rounds {
		round, _ := p.Next(make(plan.Results, made))
		for _, repeat := range round.Repeats {
			at := repeat.Values
			at.labels, at.seed, at.warmUp = repeat.Labels, round.Seed, repeat.WarmUp
			all = append(all, at)
		}
	}
	announcement = p.Announce(o.Duration, o.Load.Warmup)
	if o.BeforeEach != "" && o.Duration > 0 {
		announcement += " and the time of --before-each"
	}
	return all, announcement
}

// vary gives the point one value of a variation. It shares nothing that it changes.
func (at *point) vary(v options.Variation, value string) {
	switch v.Kind {
	case options.OfSetting:
		settings := map[string]string{strings.ToLower(v.Name): value}
		maps.Copy(settings, at.settings)
		at.settings = settings
	case options.OfVariable:
		at.variables = append(slices.Clip(at.variables), options.Variable{Name: v.Name, Value: value})
	case options.OfLabel:
	}
}
