package result

import (
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// storeRuns returns six repeats with a little noise. A sustained rate of 0 stands for none.
func storeRuns(tps, sustained float64, warnings ...warning.Warning) (runs []*Run) {
	for i := range 6 {
		noise := 1 + float64(i)/1000
		figures := Figures{
			figure.OK: 1e6, figure.Samples: 1e6, figure.Failed: 0, figure.Skipped: 0, figure.DiskBytes: 1e9,
			figure.TPS: tps * noise, figure.Mean: 1000 / tps / noise, figure.P50: 1000 / tps / noise, figure.P99: 9000 / tps / noise,
		}
		if sustained > 0 {
			figures[figure.SustainedTPS] = sustained * noise
		}
		header := stream.Run{Phase: stream.PhaseRun, Labels: map[string]string{RepeatLabel: strconv.Itoa(i + 1)}}
		runs = append(runs, &Run{Run: header, Outcome: stream.Complete, Parts: map[input.Key]Figures{{}: figures}, Warnings: warnings})
	}
	return runs
}

func TestWorkThatIsPutOffStillCounts(t *testing.T) {
	unsettled := warning.New(warning.FigureLeftOut, figure.SustainedTPS, "")
	for name, test := range map[string]struct {
		before, after []*Run
		want          string
	}{
		"only put off":      {storeRuns(100, 90), storeRuns(200, 90), "same: sustained_tps"},
		"dearer in the end": {storeRuns(100, 90), storeRuns(200, 45), "worse: sustained_tps"},
		"really faster":     {storeRuns(100, 90), storeRuns(200, 180), "better: sustained_tps"},
		"never settled":     {storeRuns(100, 90), storeRuns(200, 0, unsettled), "inconclusive: sustained_tps cannot be compared"},
		"only reads":        {storeRuns(100, 100), storeRuns(200, 200), "better: tps"},
		"an old baseline":   {storeRuns(100, 0), storeRuns(200, 90), "better: tps"},
	} {
		if got := Compare(test.before, test.after, Criteria{}).List[0].Answer(); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAVerdictSaysWhereTheDataWas(t *testing.T) {
	inMemory := storeRuns(100, 90, warning.New(warning.InMemory, "", ""))
	inPageCache := storeRuns(100, 90, warning.New(warning.InPageCache, "", ""))
	onDisk := storeRuns(100, 90)
	for want, sides := range map[string][2][]*Run{
		"%; all the data was in memory":                   {inMemory, inMemory},
		"in some of the runs, all the data was in memory": {inPageCache, inMemory},
		"the page cache served the reads, not the disk":   {inPageCache, inPageCache},
		"is within 2%": {onDisk, onDisk},
	} {
		if got := Compare(sides[0], sides[1], Criteria{}).List[0].Answer(); !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
}
