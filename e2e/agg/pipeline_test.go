package agg

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	pgtest.Must(t, err)
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func TestAWindowIsPrintedTwoSecondsAfterItEnds(t *testing.T) {
	t.Parallel()
	r, w := pipe(t)
	process := harness.Command(t, "bench-agg", "-i", "5", "--format", "csv").StdinFrom(r).Start()
	send := func(record stream.Record) {
		_, err := w.Write(record.AppendLine(nil))
		pgtest.Must(t, err)
	}
	send(&stream.Run{ID: "r", StartMicros: epoch, Phase: stream.PhaseRun})
	send(&stream.Sample{Run: "r", TimeMicros: epoch + 7e6})
	process.WaitForStdout(fmt.Sprintf("%d,0,5,0,", epoch))
	send(&stream.Transaction{Run: "r", EndMicros: epoch + 12e6})
	process.WaitForStdout(fmt.Sprintf("%d,5,5,0,", int64(epoch+5e6)))
	pgtest.Must(t, w.Close())
	process.Wait().WantStatus(2).WantStderr("lacks an #end")
}

func TestWindowsGoOnWhileNothingFinishesAndCtrlCPrintsTotals(t *testing.T) {
	t.Parallel()
	db := newCounter(t, pgtest.Latest)
	script := harness.WriteFile(t, "stall.sql", "update counter set n = n + 1 returning n \\gset\n\\if :n > 3\nselect pg_sleep(600);\n\\endif\n")
	// Without the trap, bash would report the signal and not bench-agg's status.
	process := harness.Shell(t, `trap : INT; bench-run -n -T 600 -f "$1" | bench-agg -i 1 --format json`, script).Env(db.Env()...).Start()
	db.WaitFor("select n = 4 from counter")
	process.WaitForStdout(`"latency_ms":null`)
	process.WaitForStdout(`"latency_ms":{`)
	process.Signal(syscall.SIGINT)
	rows := decode[row](t, process.Wait().WantStatus(2).WantStderr("was interrupted"))
	if total := rows[len(rows)-1]; total.Type != "total" || total.OK != 3 {
		t.Errorf("the last line is %+v", total)
	}
}

func TestAClosedPipeEndsItQuietlyButNotItsGates(t *testing.T) {
	t.Parallel()
	log := harness.WriteFile(t, "long.log", "0 1 5 0 1798000000 5\n0 2 9000 0 1798005000 0\n")
	if result := harness.Shell(t, `bench-agg -i 1 "$1" | head -n 1`, log).MustRun(); result.Stderr != "" {
		t.Error(result)
	}
	harness.Shell(t, `bench-agg -i 1 --assert 'max<1ms' "$1" | head -n 1`, log).Run().WantStatus(3).WantStderr("max is 9ms")
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	t.Parallel()
	promtool := harness.Require(t, "promtool", "prometheus")
	db := newCounter(t, pgtest.Latest)
	log := harness.Command(t, "bench-run", "-n", "-r", "-t", "20", "--repeat", "2", "-f", harness.WriteFile(t, `a"b\c.sql`, conflicting),
		"--label", "9 Lives=x\ny", "--label", "quantile=é").Env(db.Env()...).MustRun().Stdout
	for _, options := range []string{"", "--by name,step,status", "--merge"} {
		metrics := harness.Command(t, "bench-agg", strings.Fields("--format prometheus "+options)...).Stdin(log).MustRun().
			WantStdout("benchpipe_latency_seconds{", `quantile="0.999"}`)
		harness.Command(t, promtool, "check", "metrics").Stdin(metrics.Stdout).MustRun()
	}
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"-i", "1", "--slowest", "5", "--assert-window", "tps>1"}, {"--format", "stream"}} {
		r, w := pipe(t)
		process := harness.Command(t, "bench-agg", args...).StdinFrom(r).StdoutTo(io.Discard).Start()
		out := bufio.NewWriter(w) // whose Flush reports any error
		_, _ = out.Write((&stream.Run{ID: "r", StartMicros: epoch, Phase: stream.PhaseRun}).AppendLine(nil))
		var lines int64
		// The peak that wait(2) reports would include this process's own.
		megabytesAfter := func(limit int64) int {
			for ; lines < limit; lines++ {
				transaction := stream.Transaction{Run: "r", EndMicros: epoch + lines*2000, Name: "t", Latency: 1e6 << (lines % 8)}
				_, _ = out.Write(transaction.AppendLine(out.AvailableBuffer()))
			}
			pgtest.Must(t, out.Flush())
			resident := harness.Command(t, harness.Require(t, "ps", "procps"), "-o", "rss=", "-p", strconv.Itoa(process.PID())).MustRun()
			kilobytes, err := strconv.Atoi(strings.TrimSpace(resident.Stdout))
			pgtest.Must(t, err)
			return kilobytes >> 10
		}
		if short, long := megabytesAfter(500_000), megabytesAfter(5_000_000); long > short+10 || long > 64 {
			t.Errorf("%q: %d MB, and %d MB after ten times as many lines", args, short, long)
		}
		pgtest.Must(t, w.Close())
		process.Wait().WantStatus(2)
	}
}
