package grid

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/internal/autorepeat"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// fewestRounds returns those that a grid is sure to need.
func fewestRounds(c *config.Config) int {
	if c.Auto.Enabled {
		return result.FewestSequentialRounds
	}
	return c.Repeat
}

// addReferee gives the plan one under --repeat auto.
func (p *Plan) addReferee() (err error) {
	c := p.config
	stores := map[storeKey]bool{}
	for _, configuration := range p.layout.Configurations {
		stores[configuration.Values.store] = true
	}
	if c.Auto.Enabled && c.SeedOnce && c.Interleave == 0 && len(stores) > 1 {
		return errors.New("--repeat auto needs all configurations to take turns, and --seed-once measures one store after another; " +
			"drop it, add --interleave, or load once with --keep and measure with --from")
	}
	p.Referee, err = autorepeat.New(c.Auto, p.layout, p.incidentalLabels()...)
	if p.Referee != nil {
		p.Announcement = p.Referee.Announce(c.Duration + c.Load.Warmup)
	}
	return err
}

// incidentalLabels are those that are compared only if nothing else varies.
func (p *Plan) incidentalLabels() []string {
	labels := []string{"workload", "threads", result.RateLabel}
	for _, configuration := range p.layout.Configurations {
		labels = append(labels, configuration.Values.Param)
	}
	return labels
}

// agenda returns what the progress line needs to know of the grid.
func (p *Plan) agenda() load.Agenda {
	c := p.config
	var agenda load.Agenda // Nobody knows how many trials a search takes.
	if c.Load.Objective == nil {
		agenda = autorepeat.Agenda(p.layout, p.Referee, c.Duration, c.Load.Warmup, p.incidentalLabels()...)
	}
	agenda.Unit = "wu/s"
	return agenda
}

// position says which measurement has begun, and of how many if that is known.
func (p *Plan) position(begun int) string {
	if p.Referee != nil {
		return strconv.Itoa(begun)
	}
	return fmt.Sprintf("%d/%d", begun, p.layout.Size())
}
