package plot

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

// timedPlot runs bench-plot under GNU time, for peakMemory. The kernel's figure
// for a child of the test would start at the test's own.
func timedPlot(t *testing.T, args ...string) *harness.Cmd {
	t.Helper()
	return harness.Command(t, harness.Require(t, "time", "time"), append([]string{"-f", "peak %M", harness.Tool(t, "bench-plot")}, args...)...)
}

func peakMemory(t *testing.T, result harness.Result) int64 {
	t.Helper()
	var kiB int64
	if _, err := fmt.Sscanf(result.Stderr[max(strings.LastIndex(result.Stderr, "peak "), 0):], "peak %d", &kiB); err != nil {
		t.Fatalf("found no peak memory: %v\n%v", err, result)
	}
	return kiB * 1024
}

// noisyRun writes a paced run whose latencies and, if asked, probe readings are
// random, so that nothing drawn from them compresses well.
func noisyRun(id int, start, seconds, perSecond int64, probed bool) []byte {
	random, log := rand.New(rand.NewPCG(uint64(id), 1)), new(bytes.Buffer)
	fmt.Fprintf(log, "#run\t"+`{"v":1,"run":"r%d","tool":"bench-run","start_us":%d,"phase":"run","labels":{"rate":"%d"}}`+"\n", id, start, perSecond)
	var wal int64
	for i := range seconds * perSecond {
		at, lag := start+i*1e6/perSecond, random.Int64N(1e5)
		if probed && i%perSecond == 0 {
			wal += random.Int64N(1e7)
			fmt.Fprintf(log, "#sample\t"+`{"run":"r%d","time_us":%d,"source":"server","metrics":{"wal_bytes_total":%d,"active_sessions:CPU":%d,"active_sessions:Lock":%d}}`+"\n",
				id, at+random.Int64N(999), wal, random.IntN(9), random.IntN(9))
		}
		fmt.Fprintf(log, "r%d\t%d\t0\tt\tok\t%d\t%d\t0\t1\n", id, at, 1e5+lag+int64(random.ExpFloat64()*random.ExpFloat64()*1e6), lag)
	}
	fmt.Fprintf(log, "#end\t"+`{"run":"r%d","end_us":%d,"status":"complete","transactions":%d}`+"\n", id, start+seconds*1e6, seconds*perSecond)
	return log.Bytes()
}

func TestADayLongRunMakesAReportOfUnder5MB(t *testing.T) {
	t.Parallel()
	page := harness.Command(t, "bench-plot", "--format=html").StdinFrom(bytes.NewReader(noisyRun(1, 1798e12, 86400, 4, true))).Timeout(5 * time.Minute).MustRun().Stdout
	report(page).wantText(t, "4 transactions a second for 24 h", ">Server: WAL written<")
	if t.Logf("%d bytes", len(page)); len(page) >= 5e6 {
		t.Error("want under 5 MB")
	}
}

func TestTheTrendOfAYearTakesUnder100MB(t *testing.T) {
	t.Parallel()
	args, folder := []string{"--chart=trend", "--format=html"}, t.TempDir()
	for night := range 365 {
		args = append(args, filepath.Join(folder, fmt.Sprint(night)))
		if err := os.WriteFile(args[len(args)-1], noisyRun(night, 1798e12+int64(night)*86400e6, 300, 3, false), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	result := timedPlot(t, args...).MustRun().WantStdout("365 results from 2026-12-23 to 2027-12-22")
	if t.Logf("%d bytes", peakMemory(t, result)); peakMemory(t, result) >= 100e6 {
		t.Error("want under 100 MB")
	}
}
