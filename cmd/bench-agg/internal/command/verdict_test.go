package command

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// sleeping returns a run of one client that calls two scripts in turn for about 4 seconds.
func sleeping(id string, first, second time.Duration) run {
	r := run{Run: stream.Run{ID: id, Phase: stream.PhaseRun}}
	for r.micros < 4e6 {
		for i, latency := range []time.Duration{first, second} {
			r.micros += latency.Microseconds()
			r.transactions = append(r.transactions, stream.Transaction{EndMicros: r.micros - 1, Name: []string{"first", "second"}[i], Latency: latency, Ops: 1})
		}
	}
	return r
}

func TestARegressionCannotHideInAMix(t *testing.T) {
	const ms = time.Millisecond
	var olds, news string
	for round := range int64(4) {
		jitter := time.Duration(round%2) * 50 * time.Microsecond
		label := fmt.Sprint("repeat=", round+1)
		olds += sleeping(fmt.Sprint("a", round), 100*ms+jitter, 5*ms+jitter).at(10*round, "target=old", label).String()
		news += sleeping(fmt.Sprint("b", round), 10*ms+jitter, 20*ms+jitter).at(10*round+5, "target=new", label).String()
	}
	both := olds + news

	byName := strings.Split(agg(t, both, "--compare=target", "--by=name", asJSON).exits(0).stdout, "\n")
	for i, verdict := range []string{`"verdict":"better","reason":"mean -90.0%`, `"verdict":"worse","reason":"mean +298.5%`} {
		equal(t, verdict+" in "+byName[i], strings.Contains(byName[i], verdict), true)
	}

	const headline = "; but script second got slower, by +298.5%"
	agg(t, both, "--compare=target").exits(0).prints("# verdict better: tps +249.", headline, "what got significantly slower", "20 ms script second\n")
	agg(t, both).exits(0).prints("# answer: target=new against target=old: better", headline)
	agg(t, both, "--compare=target", asJSON).exits(0).prints(`"verdict":"better"`, `"slowdowns":[{"name":"second","step":null,"figure":"mean_ms","old":5.025,"new":20.025`)
	agg(t, news, "--baseline", write(t, t.TempDir(), "old", olds), "--ignore-label=target").exits(0).prints("# verdict better", headline)
}

func TestAnOutlierBeforeAStepDoesNotMoveIt(t *testing.T) {
	r := agg(t, "", "--trend", asJSON, "testdata/trend-after-outlier.txt").exits(0).prints(`"figure":"tps","before":1000,"after":880,`)
	equal(t, "changes in tps", strings.Count(r.stdout, `"figure":"tps"`), 1)
	for _, change := range r.lines("change") {
		equal(t, "the first run of the new level", change.Run, "trend-after-outlier.txt:12")
	}
}

func TestTheNightlyGateFailsUntilTheLevelIsAccepted(t *testing.T) {
	rates := []int64{100, 101, 99, 100, 101, 99, 80, 81, 79, 80, 81, 80, 79, 80}
	gate := []string{"-q", "--trend", "--ignore-label=host", "--max-regression=tps=5%"}
	for nights := 7; nights <= len(rates); nights++ {
		text := nightly(rates[:nights]...)
		agg(t, text, gate...).exits(3, "add --accept n6")
		accepted := agg(t, text, append(gate, "--accept=n6", "--accept=deleted", "--strict")...).exits(0)
		equal(t, "the output of an accepted level", accepted.stdout+accepted.stderr, "")
	}
	agg(t, nightly(rates...), append(gate, "--accept=n66")...).exits(3, "--accept n66 names no complete run")
	agg(t, nightly(rates...), "--accept=n6").exits(1, "--accept needs --trend")
}
