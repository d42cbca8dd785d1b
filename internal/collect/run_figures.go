package collect

import (
	"cmp"
	"maps"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// addSample keeps the readings that are figures of the run. The last in the
// stream stands, whatever its time: the final reading is taken once the store
// has settled, but bears the time of the run's end.
func (m *member) addSample(sample *stream.Sample) {
	if sample.Source != stream.SourceEngine || !m.slice.Touches(sample.TimeMicros, sample.TimeMicros) {
		return
	}
	for _, probed := range figure.From(figure.Probe) {
		if value, has := sample.Metrics[probed.Name]; has {
			m.subject.lastReadings[probed.Name] = value
		}
	}
}

// addRunFigures adds to a run's total the figures that no window or script has.
func (s *Subject) addRunFigures(row Row, scripts input.Groups) {
	total := row.Figures
	if s.PerMinute != nil {
		counted := cmp.Or(scripts[input.Key{Name: s.PerMinute.Name}], new(stats.Summary))
		if rate, isKnown := result.Measure(&s.Run.Run, counted, row.Duration)[figure.TPS]; isKnown {
			total[figure.PerMinute] = 60 * rate
		}
	}
	maps.Copy(total, s.lastReadings)
	total.AddDetails(&s.Details)
	// The run's own figure is the better one, because it leaves out the load.
	if _, has := total[figure.WriteAmp]; has {
		delete(total, figure.WriteAmplification)
	}
}

// addQueries gives the run of a query set the time of each query.
func (s *Subject) addQueries(groups input.Groups) {
	if s.QuerySet == nil {
		return
	}
	byName := map[string]*stats.Summary{}
	for key, summary := range groups {
		if key.Step != "" {
			continue
		}
		if byName[key.Name] == nil {
			byName[key.Name] = new(stats.Summary)
		}
		byName[key.Name].Merge(summary)
	}
	s.AddQueries(byName)
}
