package command

import (
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// twoSearches returns a capacity search of one trial for each of two targets.
// Both trials have the same warning.
func twoSearches() string {
	var text strings.Builder
	for i, target := range []string{"old", "new"} {
		trial := steady(target, 1, 100, time.Duration(1+9*i)*time.Millisecond).at(int64(2*i), "target="+target, "trial=1", "rate=100")
		trial.events = []stream.Event{
			warning.Warning{Text: "few samples"}.Event(),
			{Kind: stream.EventTrial, Trial: &stream.Trial{Passed: true}},
			{Kind: stream.EventCapacity, Capacity: &stream.Capacity{Objective: []string{"p99<1s"}, Rate: 100, Failing: 105}},
		}
		text.WriteString(trial.String())
	}
	return text.String()
}

func TestTrialsOfSearchesGetNoVerdict(t *testing.T) {
	r := agg(t, twoSearches(), "--compare", "target").exits(0, "get no verdict").prints("target=old: Capacity", "target=new: Capacity")
	if strings.Contains(r.stdout, "# verdict") {
		r.fail("want no verdict")
	}
}

func TestRepeatedWarningsComeBeforeTheAnswer(t *testing.T) {
	r := agg(t, twoSearches()).exits(0).prints("warning: run old: few samples", "warning: run new: few samples")
	if strings.LastIndex(r.stdout, "# warning:") > strings.Index(r.stdout, "# answer:") {
		r.fail("want the answer last")
	}
}
