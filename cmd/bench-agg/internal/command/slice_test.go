package command

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestByAndWhere(t *testing.T) {
	r := steady("r", 3, 4, time.Millisecond)
	r.transactions[0].Status = stream.Deadlock
	folded := agg(t, r.String(), "--format=stream").stdout
	for args, want := range map[string][]int64{
		"--by name":                          {5, 6},
		"--by status":                        {0, 11},
		"--by name,status":                   {0, 5, 6},
		"--where name=b":                     {6},
		"--where name=a --where name=b":      {11},
		"--where status=failed":              {0},
		"--from 1":                           {8},
		"--from 1 --to 2026-12-23T04:26:42Z": {4},
	} {
		for _, text := range []string{r.String(), folded} {
			agg(t, text, append(strings.Fields(args), asJSON)...).exits(0).wantOK("total", want...)
		}
	}
	agg(t, r.String(), asJSON, "--by=client").wantOK("total", 3, 4, 4)
	agg(t, r.String(), asJSON, "--where=client=1", "--where=name=a").wantOK("total", 2)
	agg(t, folded, "--where=client=1").exits(1, "do not name clients")
	agg(t, folded, "-i", "500ms").exits(1, "500ms is finer than the 1s windows")
	equal(t, "the rate within --from and --to", agg(t, r.String(), asJSON, "--from=1", "--to=2.5").total().TPS, 4)
}

func TestStepsAddNothingToTransactions(t *testing.T) {
	step := stats.Summary{Hits: 1}
	step.Add(&stream.Transaction{Latency: time.Second})
	window := step.Window()
	window.Run, window.StartMicros, window.DurationMicros, window.Name, window.Step = "r", epoch, second, "a", "get"
	text := strings.Replace(steady("r", 1, 4, time.Millisecond).String(), "#end", string(window.AppendLine(nil))+"#end", 1)
	equal(t, "max", agg(t, text, asJSON).exits(0).wantOK("total", 4).total().Latency["max"], 1)
	agg(t, text, asJSON, "--by=step").wantOK("total", 4, 1).prints(`"hits":1,"misses":0`)
	agg(t, text, asJSON, "--where=step=get").wantOK("total", 1)
}

func TestStepsLineUp(t *testing.T) {
	withStep := func(hits int64) string {
		step := stats.Summary{Hits: hits}
		step.Add(&stream.Transaction{Latency: 123 * time.Nanosecond})
		window := step.Window()
		window.Run = "r"
		window.StartMicros = epoch + second
		window.DurationMicros = second
		window.Name = "a"
		window.Step = "get"
		return strings.Replace(steady("r", 2, 4, time.Millisecond).String(), "#end", string(window.AppendLine(nil))+"#end", 1)
	}
	for _, args := range [][]string{{"--by=step"}, {"--by=step", "-i1"}} {
		for hits := range int64(2) {
			shown := agg(t, withStep(hits), args...).exits(0).prints("0.000123")
			var stepColumn int
			for line := range strings.Lines(shown.stdout) {
				if strings.HasSuffix(line, "  step\n") {
					stepColumn = strings.LastIndex(line, " ")
				} else if (line[0] == ' ' || strings.HasPrefix(line, "# total")) && strings.LastIndex(line, " ") != stepColumn {
					shown.fail("%q is not in line with the titles", line)
				}
			}
		}
	}
}

func TestOnlyPhaseRunCounts(t *testing.T) {
	warmup := steady("w", 1, 7, time.Second)
	warmup.Phase = stream.PhaseWarmup
	text := warmup.String() + steady("r", 1, 4, time.Millisecond).at(1).String()
	agg(t, text, asJSON, "-i1", "--assert=max<2ms", "--assert-window=max<2ms").exits(0).wantOK("window", 7, 4).wantOK("total", 4)
	agg(t, text, asJSON, "--phase=warmup").wantOK("total", 7)
	agg(t, text, asJSON, "--phase=all").wantOK("total", 7, 4)
}

func TestPartialWindowsDivideByTheirTime(t *testing.T) {
	text := steady("r", 5, 4, time.Millisecond).at(1).String()
	for args, want := range map[string]string{"-i2": "1+2 3+2 5+1 ", "-i2 --align=clock": "1+1 2+2 4+2 "} {
		var got string
		for _, window := range agg(t, text, append(strings.Fields(args), asJSON)...).lines("window") {
			got += fmt.Sprintf("%d+%g ", (window.StartMicros-epoch)/second, window.Secs)
			equal(t, "tps", window.TPS, 4)
		}
		equal(t, args, got, want)
	}
}

func TestPoolsMergeHistograms(t *testing.T) {
	dir := t.TempDir()
	quick := write(t, dir, "quick", steady("q", 2, 45, time.Millisecond).at(0, "engine=x", "n=1").String())
	beside := write(t, dir, "beside", steady("b", 2, 5, time.Second).at(0, "engine=x", "n=2").String())
	after := write(t, dir, "after", steady("a", 2, 5, time.Second).at(60, "engine=y").String())

	total := agg(t, "", asJSON, "--merge", "-i1", quick, beside).exits(0).wantOK("window", 50, 50).total()
	if total.TPS != 50 || total.Latency["p90"] > 1.001 || total.Latency["p99"] < 999 {
		t.Errorf("runs side by side: got %+v", total)
	}
	equal(t, "the rate of runs in turn", agg(t, "", asJSON, "--merge", after, quick).total().TPS, 25)
	agg(t, "", asJSON, "--by=engine", quick, beside, after).wantOK("total", 100, 10)
	agg(t, "", asJSON, "--where=engine=x", quick, beside, after).wantOK("total", 90, 10)
}

// repeats returns runs of one configuration, with a rate and a latency each.
func repeats(label string, rates ...int64) (text string) {
	for i, rate := range rates {
		text += steady(fmt.Sprint(label, i), 1, rate, time.Second/time.Duration(rate)).at(int64(i), label, fmt.Sprint("repeat=", i+1)).String()
	}
	return text
}

func TestRepeatsAreSummedUp(t *testing.T) {
	agg(t, repeats("n=1", 10, 50, 20)+repeats("n=2", 8)).exits(0).
		prints("# repeats 3 phase=run n=1\n# median 1 20 0 0 20.0 20.0 50.000", "# min 1 10 ", "# max 1 50 ")
}

func TestHistogramAndSlowest(t *testing.T) {
	r := steady("r", 1, 10, 1100*time.Microsecond)
	r.transactions[4].Latency, r.transactions[7].Latency = 2500*time.Microsecond, 4*time.Millisecond
	agg(t, r.String(), "--histogram", "--slowest=2").exits(0).prints(
		"# 1 1.5 8 80.000% "+strings.Repeat("█", 40)+"\n# 1.5 2 0 80.000%\n# 2 3 1 90.000% █████\n# 3 5 1 100.000% █████\n",
		"# 4.000 0.000 0.75 2026-12-23T04:26:40.750000Z 1 ok b\n# 2.500 0.000 0.45 2026-12-23T04:26:40.450000Z 1 ok a\n# answer: ")
}

func TestARunTooShortForTheSliceDoesNotEscapeTheGate(t *testing.T) {
	text := steady("a", 8, 4, time.Millisecond).at(0, "target=a").String() +
		steady("b", 8, 4, time.Millisecond).at(10, "target=b").String() +
		steady("c", 1, 4, time.Millisecond).at(20, "target=c").String()
	agg(t, text, "--from=2", "--compare=target").exits(0, "run c: nothing in it matches")
	agg(t, text, "--from=2", "--compare=target", "--max-regression=tps=5%").exits(1, "cannot be judged for target=c")
}
