package experiment

import (
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// A Configuration is one value of each dimension.
type Configuration struct {
	Environment
	Clients int     // of all shards together
	Rate    float64 // likewise; 0 for a closed loop

	BackgroundClients int // 0 for no background
}

// An Environment is the part of a configuration that takes a set-up to change.
type Environment struct {
	Target    *Target
	Settings  map[string]string  // of the server, for the clients' sessions
	Variables []options.Variable // those of -D, and then the varied ones
	Protocol  script.Mode
	Speed     options.Speed // of a replay, which uses up its set-up
}

// newPlan lays out the configurations and rounds that the options ask for.
func newPlan(o *options.Options, targets []*Target) plan.Plan[Configuration] {
	base := Configuration{
		Environment: Environment{Target: targets[0], Settings: o.Settings, Variables: o.Variables, Protocol: o.Mode},
		Rate:        o.Load.ShapeRate(),

		BackgroundClients: o.Background.MostClients(),
	}
	// What is compared varies fastest, so that the runs of a pair are close in time.
	dimensions := []plan.Dimension[Configuration]{
		plan.Over("clients", o.Clients, func(c *Configuration, clients int) { c.Clients = clients }),
		plan.Over(result.RateLabel, o.Rates, func(c *Configuration, rate float64) { c.Rate = rate }),
		plan.Over(result.SpeedLabel, o.Speeds, func(c *Configuration, speed options.Speed) { c.Speed = speed }),
		plan.Over("protocol", o.Modes, func(c *Configuration, mode script.Mode) { c.Protocol = mode }),
	}
	if sweep := o.Background.Sweep(); sweep != nil {
		dimensions = append(dimensions, plan.Over(options.BackgroundLabel, sweep, func(c *Configuration, clients int) { c.BackgroundClients = clients }))
	}
	for _, variation := range o.Variations {
		vary := func(c *Configuration, value string) { c.vary(variation, value) }
		dimensions = append(dimensions, plan.Over(variation.Name, variation.Values, vary))
	}
	if len(o.Targets) > 0 {
		dimensions = append(dimensions, plan.Over("target", targets, func(c *Configuration, t *Target) { c.Target = t }))
	}

	p := plan.Plan[Configuration]{Configurations: plan.Cross(base, dimensions...), Rounds: o.Repeat, Seed: o.Seed}
	switch {
	case o.Load.Warmup == 0:
		p.Warmup = plan.WarmNone
	case o.SetsUpEachRun():
		p.Warmup = plan.WarmEach
	default:
		p.Warmup = plan.WarmFirst
	}
	return p
}

// vary applies one value of a variation. It copies what it changes, since the
// other configurations share that.
func (e *Environment) vary(variation options.Variation, value string) {
	switch variation.Kind {
	case options.OfSetting:
		settings := map[string]string{strings.ToLower(variation.Name): value}
		maps.Copy(settings, e.Settings)
		e.Settings = settings
	case options.OfVariable:
		e.Variables = append(slices.Clip(e.Variables), options.Variable{Name: variation.Name, Value: value})
	case options.OfLabel:
	}
}

// withoutSecrets returns labels or settings as the output has them.
func withoutSecrets(values map[string]string) map[string]string {
	masked := make(map[string]string, len(values))
	for name, value := range values {
		masked[name] = cli.HideSecret(name, value)
	}
	return masked
}

// Describe names a run by its labels, as in "clients=8 repeat=2".
func Describe(labels map[string]string) string {
	var words []string
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		words = append(words, label+"="+result.Quote(cli.HideSecret(label, labels[label])))
	}
	return strings.Join(words, " ")
}
