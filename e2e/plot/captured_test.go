package plot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// sysbenchOutput is what sysbench prints of runs of two seconds, one for each rate.
func sysbenchOutput(rates ...int) string {
	var text strings.Builder
	for _, rate := range rates {
		fmt.Fprintf(&text, `Running the test with following options:
Number of threads: 2
[ 1s ] thds: 2 tps: %[1]d.00 qps: %[1]d.00 (r/w/o: 1/0/0) lat (ms,95%%): 2.00 err/s: 0.00 reconn/s: 0.00
[ 2s ] thds: 2 tps: %[1]d.00 qps: %[1]d.00 (r/w/o: 1/0/0) lat (ms,95%%): 4.00 err/s: 0.00 reconn/s: 0.00
General statistics:
    total time: 2.0000s
    total number of events: %[2]d
Latency (ms):
    min: 1.00
    avg: 1.50
    max: 9.00
    95th percentile: 3.00
    sum: %[3]d.00
`, rate, 2*rate, 3*rate)
	}
	return text.String()
}

func TestCapturedOutputIsDrawnWithOnlyWhatWasPrinted(t *testing.T) {
	t.Parallel()
	r := reportOn(t, sysbenchOutput(100))
	r.wantText(t, "<h1>sysbench, 2 threads</h1>")
	wantList(t, "headlines", []string{r.headline("Throughput"), r.headline("Latency, p95"), r.headline("Latency, max"), r.headline("Failed")}, "100", "3 ms", "9 ms", "")
	latency := r.chart(t, "latency")[0]
	wantList(t, "the only curve", append(latency.values(0), fmt.Sprint(latency.Series)), "2 ms", "4 ms", "[{p95}]")

	before, after := harness.WriteFile(t, "a.txt", sysbenchOutput(100, 101, 99, 100)), harness.WriteFile(t, "b.txt", sysbenchOutput(80, 81, 79, 80))
	reportOn(t, "", before, after).wantText(t, "b.txt against a.txt", "worse: tps -20.0%")
	reportOn(t, sysbenchOutput(100, 101, 99, 100, 80, 81, 79, 80), "--chart=trend").wantText(t, "From result 5, tps went from 100 to 80")
}
