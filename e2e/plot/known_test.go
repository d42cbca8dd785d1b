package plot

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

func TestInputsWithKnownAnswers(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		status int
		want   []string // throughput, p50, max, failures
	}{
		"one-sample":    {0, []string{"1", "317 ms", "317 ms", "0"}},
		"fast-failures": {0, []string{"4", "20 ms", "20 ms", "6"}},
		"stall":         {0, []string{"0.5", "1 ms", "3.2 s", "0"}},
		"very-slow":     {0, []string{"0.000137", "7,300 s", "7,300 s", "0"}},
		"cut-off":       {2, []string{"10", "1 ms", "2 ms", "0"}},
	} {
		r := report(harness.Command(t, "bench-plot", "--format=html", "testdata/"+name+".log").Run().WantStatus(test.status).Stdout)
		wantList(t, name, []string{r.headline("Throughput"), r.headline("Latency, p50"), r.headline("Latency, max"), r.headline("Failed")}, test.want...)
		if name == "stall" {
			wantList(t, "the gap", r.chart(t, "latency")[0].values(0), "1 ms", "–", "–", "3.2 s")
		}
	}
}

// writeLongRun writes 10 million transactions over 10,000 seconds, one of which
// takes 9 s.
func writeLongRun(to *io.PipeWriter) {
	const start, count = 1798000000000000, 10_000_000
	w, random := bufio.NewWriterSize(to, 1<<16), rand.New(rand.NewPCG(1, 1))
	_, err := fmt.Fprintf(w, "#run\t{\"v\":1,\"run\":\"r\",\"tool\":\"bench-run\",\"start_us\":%d,\"phase\":\"run\",\"labels\":{}}\n", start)
	for i := int64(0); i < count && err == nil; i++ {
		latency := 100_000 + int64(random.ExpFloat64()*random.ExpFloat64()*1e6)
		if i == 7_777_777 {
			latency = 9e9
		}
		line := strconv.AppendInt(append(w.AvailableBuffer(), "r\t"...), start+i*1000, 10)
		line = strconv.AppendInt(append(line, "\t0\tt\tok\t"...), latency, 10)
		_, err = w.Write(append(line, "\t0\t0\t1\n"...))
	}
	_, _ = fmt.Fprintf(w, "#end\t{\"run\":\"r\",\"end_us\":%d,\"status\":\"complete\",\"transactions\":%d}\n", start+count*1000, count)
	to.CloseWithError(w.Flush())
}

func TestTenMillionTransactionsMakeASmallReportInLittleMemory(t *testing.T) {
	t.Parallel()
	from, to := io.Pipe()
	defer from.Close()
	go writeLongRun(to)
	path := filepath.Join(t.TempDir(), "report.html")
	result := timedPlot(t, "-o", path).StdinFrom(from).Timeout(5 * time.Minute).MustRun()
	memory := peakMemory(t, result)
	r := readReport(t, path)
	t.Logf("a report of %d bytes, in %d bytes of memory", len(r), memory)
	if len(r) >= 3e6 || memory >= 200e6 {
		t.Error("want under 3 MB and under 200 MB")
	}
	r.wantText(t, "10,000,000 successful transactions")
	if !slices.ContainsFunc(r.chart(t, "latency")[0].values(4), func(value string) bool { return strings.HasSuffix(value, " to 9 s") }) {
		t.Error("thinning lost the slowest transaction")
	}
}
