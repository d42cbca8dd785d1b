package replay

import (
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestATimeoutIsNotBlamedOnTheSessions(t *testing.T) {
	objective, err := stats.ParseCondition("max<1s")
	if err != nil {
		t.Fatal(err)
	}
	p := &player{Work: &Work{options: &options.Options{}}}
	p.options.Load.Objective = []stats.Condition{objective}
	p.search.quickestAnswer = time.Millisecond
	p.tally.lookout = &lookout{}
	p.tally.queries = 1000
	for range p.tally.queries {
		p.tally.served.Add(&stream.Transaction{Latency: time.Millisecond})
	}
	limit := func() load.SessionLimit {
		return p.sessionLimit(&load.Result{Total: p.tally.served, Elapsed: time.Second})
	}
	if got := limit(); got != load.SessionsWaited {
		t.Errorf("with quick answers: got %v", got)
	}
	p.tally.served.Add(&stream.Transaction{Status: stream.Timeout})
	if got := limit(); got != load.SessionsNotToBlame {
		t.Errorf("with a timeout: got %v", got)
	}
}
