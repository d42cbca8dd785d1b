package grid

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/internal/autorepeat"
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
	incidental := []string{"workload", "threads", result.RateLabel}
	stores := map[storeKey]bool{}
	for _, configuration := range p.layout.Configurations {
		incidental = append(incidental, configuration.Values.Param)
		stores[configuration.Values.store] = true
	}
	if c.Auto.Enabled && c.SeedOnce && len(stores) > 1 {
		return errors.New("--repeat auto needs all configurations to take turns, and --seed-once measures one store after another; " +
			"drop it, or load once with --keep and measure with --from")
	}
	p.Referee, err = autorepeat.New(c.Auto, p.layout, incidental...)
	if p.Referee != nil {
		p.Announcement = p.Referee.Announce(c.Duration + c.Load.Warmup)
	}
	return err
}

// position says which measurement has begun, and of how many if that is known.
func (p *Plan) position(begun int) string {
	if p.Referee != nil {
		return strconv.Itoa(begun)
	}
	return fmt.Sprintf("%d/%d", begun, p.layout.Size())
}
