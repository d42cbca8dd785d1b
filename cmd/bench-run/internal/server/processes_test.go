package server

import (
	"os"
	"testing"
	"time"
)

// Behind a tunnel or in another pid namespace, a backend's id may be that of any process here.
func TestAProcessWithTheBackendsIDIsNotTakenForIt(t *testing.T) {
	conn, _ := connect(t)
	if got := findPostmaster(t.Context(), conn, os.Getpid()); got != 0 {
		t.Errorf("took process %d for the postmaster", got)
	}
}

func TestTheProbesWorkIsNoCost(t *testing.T) {
	before := processorUse{total: 100, probes: map[int]time.Duration{7: 10}}
	after := processorUse{total: 160, probes: map[int]time.Duration{7: 25}}
	if got := after.since(before); got != 45 {
		t.Errorf("got %d", got)
	}
}

func TestNeighboursAreWhatTheBenchmarkDidNotUse(t *testing.T) {
	before := hostTime{busy: 50, all: 100}
	if got := neighboursShare(before, hostTime{busy: 58, all: 110}, 3*time.Second); got != 0.5 {
		t.Errorf("got %g", got)
	}
	if got := neighboursShare(before, hostTime{busy: 50.02, all: 100.02}, 0); got != 0 {
		t.Errorf("two ticks gave %g", got)
	}
}
