package answer

import (
	"strings"

	"github.com/benchpipe/benchpipe/internal/study"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// withResidence adds to a sentence that the stores' data was in memory, if it was.
func withResidence(sentence string, configurations []*result.Configuration) string {
	residence := result.DescribeResidence(configurations...)
	if residence == "" {
		return sentence
	}
	return strings.TrimSuffix(sentence, ".") + "; " + residence + "."
}

// ranksBySustained reports whether a group's throughput must include the time to settle.
func ranksBySustained(g *study.Group) bool {
	model := g.Model()
	_, paced := result.OfferedRate(&model.Run, model.StartMicros, 1)
	return !paced && result.ThroughputFigure(configurationsOf(g)...) == figure.SustainedTPS
}

func configurationsOf(g *study.Group) []*result.Configuration {
	all := make([]*result.Configuration, len(g.Configurations))
	for i, c := range g.Configurations {
		all[i] = c.Configuration
	}
	return all
}

func sidesOf(comparisons []*Comparison) (sides []*result.Configuration) {
	for _, c := range comparisons {
		sides = append(sides, c.Old, c.New)
	}
	return sides
}
