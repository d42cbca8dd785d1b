package experiment

import (
	"github.com/benchpipe/benchpipe/internal/autorepeat"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// showProgress turns the progress line on, unless the persona has none. The
// referee is nil but under --repeat auto.
func (e *Experiment) showProgress(p plan.Plan[Configuration], referee *autorepeat.Referee) {
	o := e.options
	if !e.persona.ShowsProgress {
		return
	}
	var agenda load.Agenda // Nobody knows how many trials a search takes.
	if o.Load.Objective == nil {
		agenda = autorepeat.Agenda(p, referee, o.Duration, o.Load.Warmup, incidentalLabels()...)
	}
	agenda.Unit = figure.TPS
	e.producer.ShowProgress(agenda)
}
