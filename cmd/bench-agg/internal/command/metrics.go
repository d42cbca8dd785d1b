package command

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// refuseUnknownMetric replaces the ruling of a gate whose figure is a metric that
// no run has. That is most likely a typo, which the options alone cannot show.
func refuseUnknownMetric(ruling *result.Ruling, name string, runs []*result.Run) {
	entry := figure.Of(name)
	if entry.Source != figure.Metrics {
		return
	}
	if present := result.MetricsOf(runs); !slices.Contains(present, entry) {
		obstacle := ruling.Gate + " cannot be judged: " + figure.Unknown(entry, present).Error()
		*ruling = result.Ruling{Gate: ruling.Gate, Obstacles: []string{obstacle}}
	}
}
