package collect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// outageTimes returns the seconds in the run between which each outage lasted.
func outageTimes(run *result.Run) any {
	var times []string
	for _, o := range run.Outages {
		times = append(times, fmt.Sprintf("%g-%g", float64(o.StartMicros-run.StartMicros)/1e6, float64(o.EndMicros-run.StartMicros)/1e6))
	}
	return times
}

func eventKinds(run *result.Run) any {
	var kinds []string
	for _, event := range run.Events {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

func TestAnOutageIsCutToTheSlice(t *testing.T) {
	text := open("r", stream.PhaseRun, 0).steady(0, 2).outage(2, 6).steady(6, 9).event(9, stream.Event{Kind: stream.EventConnectionLost}).end(10)
	for _, c := range []struct {
		from, to, outages string
		isNoted           bool
	}{
		{"", "", "[2-6 9-10]", false},
		{"5", "", "[5-6 9-10]", true},
		{"", "3", "[2-3]", true},
		{"3", "4", "[3-4]", true}, // Neither of its events is within the slice.
		{"1", "7", "[2-6]", false},
		{"6", "9", "[]", false},
	} {
		run := read(t, text, between(t, c.from, c.to), Hooks{}).Runs()[0]
		what := fmt.Sprintf("from %q to %q", c.from, c.to)
		want(t, what, outageTimes(run), c.outages)
		isNoted := slices.ContainsFunc(run.Notes, func(note string) bool { return strings.Contains(note, "outage") })
		want(t, what+", the note", isNoted, fmt.Sprint(c.isNoted))
	}
}

func TestAnOutageInTheWarmUpIsKept(t *testing.T) {
	text := open("w", stream.PhaseWarmup, 0).outage(1, 3).end(4) + open("r", stream.PhaseRun, 4).steady(0, 2).end(2)
	want(t, "outages", describe(read(t, text, Options{}, Hooks{}).AllRuns(), outageTimes), "w:[1-3] r:[]")
}

func TestASliceKeepsItsOwnEventsAndTheVerdicts(t *testing.T) {
	text := open("r", stream.PhaseRun, 0).steady(0, 1).
		event(1, stream.Event{Kind: stream.EventCheckpoint}).
		event(5, stream.Event{Kind: stream.EventWriteStall, DurationMicros: 2_500_000}).
		event(6, stream.Event{Kind: stream.EventCommitUnknown}).
		event(6, stream.Event{Kind: stream.EventCheckFailed}).end(6)
	want(t, "events", eventKinds(read(t, text, between(t, "2", "3"), Hooks{}).Runs()[0]), "[write_stall check_failed]")
}

func TestTimesFromTheStartAreOfTheMeasuredRun(t *testing.T) {
	preparation := open("l", stream.PhaseLoad, 0).steady(0, 3).end(3) + open("w", stream.PhaseWarmup, 3).steady(0, 3).end(3)
	text := preparation + open("r", stream.PhaseRun, 6).steady(0, 3).end(3)
	counts := func(options Options) string {
		return describe(read(t, text, options, Hooks{}).AllRuns(), figureOf(figure.OK))
	}
	want(t, "--from", counts(between(t, "1", "")), "r:8")
	want(t, "--to", counts(between(t, "", "1")), "l:12 w:12 r:4")
	want(t, "times of day", counts(between(t, "2026-12-23T04:26:45Z", "2026-12-23T04:26:48Z")), "w:4 r:8")

	ofWarmUp := between(t, "1", "")
	ofWarmUp.Phases = []stream.Phase{stream.PhaseWarmup}
	want(t, "--phase", counts(ofWarmUp), "w:8")

	_, err := tryRead(t, preparation, between(t, "1", ""), Hooks{})
	if err == nil || !strings.Contains(err.Error(), "measured run") {
		t.Errorf("without a measured run: got %v", err)
	}
}

func TestARunOutsideTheSliceIsNoRepeat(t *testing.T) {
	text := open("a", stream.PhaseRun, 0, "repeat=1").steady(0, 3).end(3) +
		open("b", stream.PhaseRun, 3, "repeat=2").steady(0, 1).end(1) +
		open("c", stream.PhaseRun, 4, "repeat=3").steady(0, 3).end(3)
	report := read(t, text, between(t, "2", ""), Hooks{})
	want(t, "runs", describe(report.Runs(), figureOf(figure.OK)), "a:4 c:4")
	want(t, "the lowest count", report.Repeats[0].Summarize(input.Key{}).Min[figure.OK], "4")
	want(t, "warning", []any{len(report.Warnings), report.Warnings[0].Run, report.Warnings[0].Kind}, fmt.Sprint([]any{1, "run b", warning.EmptySlice}))

	// A gate must still find that there is nothing to judge.
	want(t, "with all outside", describe(read(t, text, between(t, "9", ""), Hooks{}).Runs(), figureOf(figure.OK)), "a:0 b:0 c:0")
}

func TestTheSlowestAreOfTheSlice(t *testing.T) {
	text := open("r", stream.PhaseRun, 0).success(0.5, "early", 90*ms).steady(1, 9).success(9.5, "stuck", 50*ms).end(10)
	options := between(t, "1", "")
	options.Slowest = 2
	slowest := read(t, text, options, Hooks{}).Totals[0].Slowest
	want(t, "slowest", []any{len(slowest), slowest[0].Name, slowest[1].EndMicros - epochMicros}, "[2 stuck 1800000]")
}
