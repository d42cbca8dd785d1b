package load

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestACapacityNamesWritesThatHardlyEverChangeARow(t *testing.T) {
	trial := new(Result)
	trial.Details.Work = []stream.Work{
		{Name: "s.sql", Command: 1, Calls: 100, Empty: 100},
		{Name: "s.sql", Command: 2, Calls: 100, Empty: 50, Write: true},
		{Name: "s.sql", Command: 3, Calls: 100, Empty: 98, Write: true},
		{Name: "s.sql", Command: 4, Write: true},
	}
	s := newSearch(nil, 100)
	s.noteWork(trial)
	s.noteWork(trial)
	s.tried = []*evidence{{rate: 100, passes: 2, isSteady: true}}
	s.settled = true
	if answer := s.answer().String(); !strings.HasSuffix(answer, "would give less: command 3 of s.sql") {
		t.Error(answer)
	}
}
