package captured

import (
	"fmt"
	"slices"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
)

func runWithProgress(t *testing.T, times ...string) *Printout {
	run := new(Transcript).Begin("tool")
	for _, time := range times {
		progress, valid := NewProgress(time, Figures{figure.TPS: 10})
		if !valid || !run.ContinuesWith(progress) {
			t.Fatalf("the line at %s does not belong to the run", time)
		}
		run.AddProgress(progress)
	}
	return run
}

func TestLateAndMissedReportsFillTheirWindows(t *testing.T) {
	var got []string
	for span, summary := range runWithProgress(t, "2.0", "4.3", "6.0", "10.1", "12.0").Windows {
		got = append(got, fmt.Sprint(span.From/1e6, span.To/1e6, summary.OK()))
	}
	if want := []string{"0 2 20", "2 4 20", "4 6 20", "6 8 20", "8 10 20", "10 12 20"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestARunWithoutASummaryIsTheSumOfItsWindows(t *testing.T) {
	o := outlineOf(runWithProgress(t, "3.0", "4.0", "5.0"), 0)
	if !o.lacksSummary || o.printed.Total.OK() != 30 || o.printed.TotalSpan != (format.Span{From: 2e6, To: 5e6}) {
		t.Errorf("got %+v", o.printed)
	}
}

func TestUndatedRunsLieNextToADatedOne(t *testing.T) {
	f := &file{runs: []*outline{
		outlineOf(runWithProgress(t, "1.0", "2.0"), 0),
		outlineOf(runWithProgress(t, "1798000011.0", "1798000012.0", "1798000013.0"), 1),
		outlineOf(runWithProgress(t, "1.0"), 2),
	}}
	placeInTime([]*file{f}, 1)
	for i, want := range []int64{1798000008e6, 1798000010e6, 1798000013e6} {
		if got := f.runs[i].Header.StartMicros; got != want {
			t.Errorf("run %d starts at %d; want %d", i, got, want)
		}
	}
}

func TestOnlyRunsAtOneRateAreRepeats(t *testing.T) {
	f := new(file)
	for _, rate := range []Rate{{20, 140, 260}, {95, 103, 111}, {188, 198, 208}, {90, 98, 106}, {193, 204, 215}} {
		run := new(Transcript).Begin("tool")
		run.OfferedRate = &rate
		f.runs = append(f.runs, &outline{Printout: run})
	}
	warnings := labelRates([]*file{f})
	numberRepeats(f.runs)
	var got []string
	for _, run := range f.runs[1:] { // The first could have either rate, and must not link them.
		got = append(got, run.Header.Labels[rateLabel])
	}
	if !slices.Equal(got, []string{"100", "200", "100", "200"}) || f.runs[3].Header.Labels["repeat"] != "2" || len(warnings) != 1 {
		t.Errorf("got the rates %q, the labels %q and the warnings %q", got, f.runs[3].Header.Labels, warnings)
	}
}
