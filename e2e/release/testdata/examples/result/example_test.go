package result_test

import (
	"fmt"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// runs returns a one-second run for each latency, with as many transactions as fit.
func runs(latencies ...time.Duration) (all []*result.Run) {
	for i, latency := range latencies {
		var summary stats.Summary
		for range time.Second / latency {
			summary.Add(&stream.Transaction{Latency: latency})
		}
		run := &result.Run{Outcome: stream.Complete}
		run.Phase, run.Labels = stream.PhaseRun, map[string]string{result.RepeatLabel: strconv.Itoa(i + 1)}
		run.Parts = map[input.Key]result.Figures{{}: result.Measure(&run.Run, &summary, time.Second, stats.Percentiles(99)...)}
		all = append(all, run)
	}
	return all
}

func ExampleGroup() {
	for _, c := range result.Group(runs(2*time.Millisecond, time.Second, 4*time.Millisecond)) {
		row := c.Summarize(input.Key{}).Row()
		fmt.Println(row["tps"], "tps, p99", row["p99"], "ms, max", row["max"], "ms")
	}
	// Output: 250 tps, p99 4 ms, max 1000 ms
}

func ExampleCompare() {
	const ms = time.Millisecond
	compared := result.Compare(runs(10*ms, 11*ms, 9*ms, 10*ms), runs(20*ms, 21*ms, 19*ms, 20*ms), result.Criteria{})
	change := compared.List[0].Changes[0]
	fmt.Printf("%s %s, p = %.3f\n", change.Figure, change.Format(change.Percent), change.P)
	// Output: tps -50.0%, p = 0.029
}

func ExampleCompareLabel() {
	const ms = time.Millisecond
	all := runs(10*ms, 12*ms, 14*ms, 11*ms, 13*ms, 15*ms)
	for i, run := range all {
		run.Labels = map[string]string{"target": []string{"old", "new"}[i/3], result.RepeatLabel: fmt.Sprint(i % 3)}
	}
	fmt.Println(result.CompareLabel(all, "target", "old", result.Criteria{}).List[0].Answer())
	// Output: worse: tps -8.5% (-12.1% to -4.7%)
}
