package load

import (
	"fmt"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
)

// Failures and skips may each make up this share, unless the objective sets a limit.
const toleratedShare = 0.001

// A Trial is one run of a capacity search.
type Trial struct {
	Number int     // from 1
	Rate   float64 // 0 for the closed-loop run that finds the order of magnitude
	// CoolDown is how long to stay idle first, because the trial before
	// overloaded the system.
	CoolDown time.Duration
	// MinDuration gives the objective's percentiles enough samples. Run raises
	// Spec.Duration to it.
	MinDuration time.Duration
}

// assess judges one trial. The findings are what failed or, if nothing did,
// the figures of the objective. tolerated is the share that may fail or be skipped.
func assess(objective []stats.Condition, trial *Result, tolerated float64) (passed bool, findings string) {
	var met, faults []string
	limited := map[string]bool{}
	for _, condition := range objective {
		limited[condition.Figure()] = true
		if holds, finding := condition.CheckWithTimeouts(&trial.Total, trial.Elapsed, trial.Details.ServerTimeouts()); holds {
			met = append(met, finding)
		} else {
			faults = append(faults, finding)
		}
	}
	bound := func(figure string, count int64) {
		if !limited[figure] && float64(count) > tolerated*float64(trial.Total.Total()) {
			faults = append(faults, fmt.Sprintf("%d of %d %s", count, trial.Total.Total(), figure))
		}
	}
	bound("failed", trial.Total.Failed())
	bound("skipped", trial.Total.Skipped())
	if trial.significant(trial.Backlog) {
		faults = append(faults, fmt.Sprintf("a backlog of about %d built up", trial.Backlog))
	}
	if len(faults) > 0 {
		return false, strings.Join(faults, ", ")
	}
	return true, strings.Join(met, ", ")
}

// samplesNeeded returns what the most demanding percentile of an objective needs.
func samplesNeeded(objective []stats.Condition) (needed float64) {
	for _, condition := range objective {
		needed = max(needed, result.SamplesNeeded(condition.Figure()))
	}
	return needed
}
