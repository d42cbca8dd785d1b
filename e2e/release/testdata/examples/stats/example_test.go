package stats_test

import (
	"fmt"
	"log"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Histograms merge without loss, so each thread can keep its own.
func ExampleHistogram() {
	var quick, slow stats.Histogram
	for range 98 {
		quick.Record(2 * time.Millisecond)
	}
	slow.Record(40 * time.Millisecond)
	slow.Record(5 * time.Second)
	quick.Merge(&slow)
	fmt.Println(quick.Count(), quick.Percentile(99).Round(time.Millisecond), quick.Max())
	// Output: 100 40ms 5s
}

// Latencies describe successes only, so an objective should limit failures too.
func ExampleCondition() {
	var summary stats.Summary
	summary.Add(&stream.Transaction{Status: stream.OK, Latency: 4 * time.Millisecond})
	summary.Add(&stream.Transaction{Status: stream.Timeout, Latency: time.Second})
	for _, text := range []string{"p99<10ms", "failed<1%"} {
		condition, err := stats.ParseCondition(text)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(condition.Check(&summary, time.Second))
	}
	// Output:
	// true p99 is 4ms
	// false failed is 50%
}
