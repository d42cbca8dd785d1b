package experiment

import (
	"github.com/benchpipe/benchpipe/internal/autorepeat"
	"github.com/benchpipe/benchpipe/internal/plan"
	"github.com/benchpipe/benchpipe/pkg/result"
)

// incidentalLabels say how hard a run drives, and are compared only if nothing else varies.
func incidentalLabels() []string { return []string{"clients", result.RateLabel} }

// newReferee returns what ends the rounds under --repeat auto, and otherwise nil.
func (e *Experiment) newReferee(p plan.Plan[Configuration]) (*autorepeat.Referee, error) {
	referee, err := autorepeat.New(e.options.Auto, p, incidentalLabels()...)
	if referee != nil {
		e.producer.SetReferee(referee)
	}
	return referee, err
}

// printConclusion says what --repeat auto found, if it ended the rounds.
func (e *Experiment) printConclusion(referee *autorepeat.Referee) {
	for _, line := range referee.Conclusion() {
		e.producer.Print(line + "\n")
	}
}
