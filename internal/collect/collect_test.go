package collect

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

func TestOnlyMeasuredRunsCount(t *testing.T) {
	text := open("w", stream.PhaseWarmup, 0).steady(0, 1).end(1) + open("r", stream.PhaseRun, 1).steady(0, 3).end(3)
	report := read(t, text, Options{}, Hooks{})
	want(t, "counted", describe(report.Runs(), figureOf(figure.OK)), "r:12")
	want(t, "all", describe(report.AllRuns(), figureOf(figure.OK)), "w:4 r:12")
	want(t, "a verdict's percentile, unasked", describe(report.Runs(), figureOf(figure.P99)), "r:9")
}

func TestAWindowOfLessThanHalfTheIntervalIsASliver(t *testing.T) {
	for end, wanted := range map[float64]string{
		2.1: "[1s:4:false 1.1s:5:false]", // The transactions that were open at the deadline join the last window.
		2.4: "[1s:4:false 1s:4:false 400ms:1:true]",
		2.5: "[1s:4:false 1s:4:false 500ms:1:false]",
	} {
		var windows []string
		hooks := Hooks{Window: func(w *Window) error {
			windows = append(windows, fmt.Sprintf("%v:%v:%t", w.Active, w.Rows[0].Figures[figure.OK], w.Sliver))
			return nil
		}}
		read(t, open("r", stream.PhaseRun, 0).steady(0, 2).success(2.05, "read", ms).end(end), Options{Series: true}, hooks)
		want(t, fmt.Sprint("a run of ", end, " s"), windows, wanted)
	}
}

func TestASliverIsMeasuredAgainstTheWindowsOfTheInput(t *testing.T) {
	text := open("r", stream.PhaseRun, 0).window(0, 10, "", ms).window(10, 3, "", ms).end(13)
	var slivers []bool
	report := read(t, text, Options{Series: true}, Hooks{Window: func(w *Window) error {
		slivers = append(slivers, w.Sliver)
		return nil
	}})
	want(t, "interval", report.Totals[0].Subject.Interval, "10s")
	want(t, "slivers", slivers, "[false true]")
}

func TestASeriesGivesSingleRunsAnInterval(t *testing.T) {
	slow := open("b", stream.PhaseRun, 10)
	for i := range 8 { // All are in the first half of the run.
		slow.success(float64(i)/2+0.25, "write", 50*ms)
	}
	text := open("a", stream.PhaseRun, 0).steady(0, 8).end(8) + slow.end(8)
	highEnd := func(options Options) float64 {
		runs := read(t, text, options, Hooks{}).Runs()
		return result.Compare(runs[:1], runs[1:], result.Criteria{}).List[0].Change(figure.TPS).High
	}
	want(t, "the windows widen the interval", highEnd(Options{Series: true}) > highEnd(Options{}), "true")
}

func TestABreakdownChangesNeitherTotalsNorWindows(t *testing.T) {
	text := open("r", stream.PhaseRun, 0).steady(0, 1).window(0, 1, "commit", 5*ms).steady(1, 2).end(2)
	collectAll := func(options Options) (*result.Run, string) {
		options.Cut.Interval = 500 * ms // This is finer than the step's window.
		var windows string
		report := read(t, text, options, Hooks{Window: func(w *Window) error {
			windows += fmt.Sprintln(len(w.Rows), w.Rows[0].Figures)
			return nil
		}})
		return report.Runs()[0], windows
	}
	plain, plainWindows := collectAll(Options{})
	split, splitWindows := collectAll(Options{Breakdown: true, Tally: true})
	want(t, "windows", splitWindows, plainWindows)
	if !maps.Equal(plain.Total(), split.Total()) {
		t.Errorf("the total went from %v to %v", plain.Total(), split.Total())
	}
	counts := map[input.Key]float64{}
	for key, figures := range split.Parts {
		counts[key] = figures[figure.OK]
	}
	wanted := map[input.Key]float64{{}: 8, {Name: "read"}: 6, {Name: "write"}: 2, {Name: "write", Step: "commit"}: 1}
	want(t, "parts", counts, fmt.Sprint(wanted))
}

func TestARunHasFiguresOfItsOwn(t *testing.T) {
	r := open("r", stream.PhaseRun, 0)
	r.header.PerMinute = &stream.PerMinute{Name: "write", Label: "writes"}
	r.header.Settings = map[string]string{ObjectiveSetting: "p95<20ms,failed<1%"}
	r.details = &stream.Details{Storage: map[string]float64{figure.WriteAmp: 3}}
	disk := func(at, bytes float64) *stream.Sample {
		return &stream.Sample{Run: "r", TimeMicros: r.at(at), Source: stream.SourceEngine, Metrics: map[string]float64{figure.DiskBytes: bytes}}
	}
	text := r.steady(0, 2).add(disk(1.9, 100)).success(2.5, "read", ms).add(disk(3.9, 700)).end(4)
	own := func(options Options) []float64 {
		total := read(t, text, options, Hooks{}).Runs()[0].Total()
		return []float64{total.Value(figure.PerMinute), total.Value("p95"), total.Value(figure.DiskBytes), total.Value(figure.WriteAmp)}
	}
	want(t, "whole", own(Options{}), "[30 9 700 3]")
	want(t, "sliced", own(between(t, "", "2")), "[60 9 100 NaN]")
}

func TestPooledRunsAreDividedByTheTimeThatAnyRan(t *testing.T) {
	first := open("a", stream.PhaseRun, 0).steady(0, 2).end(2)
	second := open("b", stream.PhaseRun, 60).steady(0, 1).end(2)
	report := read(t, first+second, Options{Merge: true, Tally: true}, Hooks{})
	want(t, "tps", describe(report.Runs(), figureOf(figure.TPS)), "merged:3")
}

func TestAProducersWarningKeepsItsKindAndIsGivenOnce(t *testing.T) {
	text := open("r", stream.PhaseRun, 0).steady(0, 1).
		event(1, warning.New(warning.MissedRate, "", "90 of 100").Event()).
		event(1, warning.New(warning.MissedRate, "", "80 of 100").Event()).end(1)
	report := read(t, text, Options{}, Hooks{})
	wanted := fmt.Sprintf("%#v", []warning.Warning{{Kind: warning.MissedRate, Text: "90 of 100", Run: "run r"}})
	want(t, "of the run", fmt.Sprintf("%#v", report.Runs()[0].Warnings), wanted)
	want(t, "of the report", fmt.Sprintf("%#v", report.Warnings), wanted)
	want(t, "events", report.Runs()[0].Events, "[]")
}

func TestALimitOnEventsLosesNoOutageAndNoVerdict(t *testing.T) {
	r := open("r", stream.PhaseRun, 0).steady(0, 1)
	for range 3 {
		r.event(1, stream.Event{Kind: stream.EventCheckpoint})
	}
	text := r.outage(1, 2).event(2, stream.Event{Kind: stream.EventCheckFailed}).end(2)
	run := read(t, text, Options{MaxEvents: 2}, Hooks{}).Runs()[0]
	want(t, "events", eventKinds(run), "[checkpoint checkpoint check_failed]")
	want(t, "outages", outageTimes(run), "[1-2]")
	want(t, "warning", run.Warnings[0].Kind, string(warning.EventsLeftOut))
}

func TestFiguresOnlySumsARunUpWhenItEnds(t *testing.T) {
	var calls []string
	hooks := Hooks{
		Entry: func(s *Subject, entry *input.Entry) error {
			if _, opens := entry.Record.(*stream.Run); opens {
				calls = append(calls, "open "+s.ID)
			}
			return nil
		},
		Total: func(total *Total) error {
			calls = append(calls, fmt.Sprint("total ", total.Subject.ID, " ", total.Rows[0].Summary.OK()))
			return nil
		},
	}
	text := open("a", stream.PhaseRun, 0).steady(0, 1).end(1) + open("b", stream.PhaseRun, 5).steady(0, 2).end(2)
	report := read(t, text, Options{FiguresOnly: true}, hooks)
	want(t, "calls", strings.Join(calls, ", "), "open a, total a 4, open b, total b 8")
	if report.Totals[0].Rows[0].Summary != nil {
		t.Error("the histograms are kept")
	}
}

func TestAnErrorFromAHookEndsTheReading(t *testing.T) {
	refusal := errors.New("enough")
	text := open("r", stream.PhaseRun, 0).steady(0, 2).end(2)
	for name, hooks := range map[string]Hooks{
		"entry":  {Entry: func(*Subject, *input.Entry) error { return refusal }},
		"window": {Window: func(*Window) error { return refusal }},
		"total":  {Total: func(*Total) error { return refusal }},
	} {
		if _, err := tryRead(t, text, Options{Cut: input.Cut{Interval: time.Second}}, hooks); !errors.Is(err, refusal) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestASelectionOfNoRunIsAnError(t *testing.T) {
	options := Options{Selection: Selection{Keep: func(labels map[string]string) bool { return labels["n"] == "2" }}}
	_, err := tryRead(t, open("r", stream.PhaseRun, 0, "n=1").end(1), options, Hooks{})
	if !errors.Is(err, ErrNoMatch) || !strings.Contains(err.Error(), "phase=run n=1") {
		t.Errorf("got %v", err)
	}
}
