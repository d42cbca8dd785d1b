package script

import (
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/list"
)

func (p *parser) parseMetric(m *metaLine, c *Command) error {
	if len(m.words) < 3 {
		return m.quotingError("want a name and an expression")
	}
	c.metricName = m.words[1].text
	if err := figure.CheckMetricName(c.metricName); err != nil {
		return err
	}
	return p.parseExpression(m, c, 2)
}

// LinkMetrics numbers the metrics of a run's scripts, and returns their names.
// Commands of any script that use one name add to one metric.
func LinkMetrics(scripts []*Script) (names []string, err error) {
	for _, s := range scripts {
		for i := range s.Commands {
			c := &s.Commands[i]
			if c.Kind != Metric {
				continue
			}
			names = list.AppendNew(names, c.metricName)
			if len(names) > figure.MostMetrics {
				return nil, s.errorIn(c.Line, fmt.Sprintf("the scripts may have at most %d metrics", figure.MostMetrics))
			}
			c.metric = slices.Index(names, c.metricName)
		}
	}
	return names, nil
}

// Measure runs \metric. It returns the metric's number from [LinkMetrics], and the value.
func (c *Command) Measure(env *expr.Env) (metric int, value float64, err error) {
	if value, err = c.expression.Number(env); err == nil {
		err = figure.CheckMetricValue(c.metricName, value)
	}
	if err != nil {
		return 0, 0, c.evaluationError(err)
	}
	return c.metric, value, nil
}
