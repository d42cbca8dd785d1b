package result

import (
	"reflect"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestASentenceKeepsTheTrialsThatContradictTheCapacity(t *testing.T) {
	for _, want := range []stream.Capacity{
		{Rate: 80, Failing: 85, PassedAbove: 160},
		{Rate: 80, Failing: 85, PassedAbove: 160, Speed: 8, FailingSpeed: 8.5, PassedAboveSpeed: 16},
		{Rate: 80, Failing: 85, PassedAbove: 160, FailedBelow: 40},
		{Rate: 80, Failing: 85, FailedBelow: 40, Speed: 8, FailingSpeed: 8.5, FailedBelowSpeed: 4, SessionWaits: true},
	} {
		want.Objective = []string{"p99<10ms"}
		want.Reason = "p99 is 12ms"
		if got := capacityFromMessage(want.String()); !reflect.DeepEqual(got, &want) {
			t.Errorf("%s\nwas read as %#v", want, got)
		}
	}
}
