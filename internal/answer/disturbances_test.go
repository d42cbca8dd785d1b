package answer

import (
	"slices"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

func TestDisturbedRunsAreNamed(t *testing.T) {
	said := func(kind string, runs ...int) []string {
		s := experiment(100, 101, 99, 100, 102, 98)
		for _, i := range runs {
			s.runs[i].Events = []*stream.Event{{Kind: kind}}
		}
		return warning.Strings(slices.DeleteFunc(s.answer(t, Options{}).Warnings, func(w warning.Warning) bool { return w.Kind != warning.Disturbed }))
	}
	want(t, said(stream.EventCheckpoint), "[]")
	want(t, said(stream.EventCheckpoint, 0, 1, 2, 3, 4, 5), "[]")
	want(t, said(stream.EventCheckpoint, 1, 5),
		"[a checkpoint disturbed 2 of 3 runs of target=new (repeat 1, 3); give each run several, or none by a CHECKPOINT in --before-each]")
	want(t, said(stream.EventBusyHost, 2),
		"[other processes that took the processors disturbed 1 of 3 runs of target=old (repeat 2); stop them, or use a quieter machine]")
}
