package experiment

import (
	"errors"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestARunWhoseWritesCannotBeCountedMayHaveWritten(t *testing.T) {
	refused := errors.New("too many clients already")
	for _, test := range []struct {
		outcome  stream.Outcome
		writers  int64
		countErr error
		want     bool
	}{
		{stream.Complete, 2, nil, false},
		{stream.Complete, 500, nil, true},
		{stream.Complete, 0, refused, true},
		{stream.Interrupted, 0, refused, false},
	} {
		result := &load.Result{Outcome: test.outcome}
		result.Total.Counts[stream.OK] = 1000
		if got := mayHaveWritten(result, test.writers, test.countErr); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
