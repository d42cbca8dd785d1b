// Package ending tests, without a server, what the tools leave behind and how
// they end when a signal or their output stops them.
package ending

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const (
	opening = "#run\t" + `{"v":1,"run":"a","tool":"bench-run","start_us":1798000000000000,"phase":"run","labels":{"job":"JOB"}}` + "\n" +
		"a\t1798000000500000\t0\ts\tok\t115638271\t0\t0\t1\n"
	closing = "#end\t" + `{"run":"a","end_us":1798000001000000,"status":"complete","transactions":1}` + "\n"
	quickKV = "bench-kv --backend skiplist --ops 10 --items 10 mixed "
)

func TestASignalEndsAReaderOfFiles(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"bench-plot", "bench-agg"} {
		// More output than a pipe holds, of which only the beginning is read.
		log := harness.WriteFile(t, "run.log", strings.Replace(opening+closing, "1798000001000000", "1798009000000000", 1))
		args := map[string][]string{"bench-plot": {"--format", "png", "--width", "3000"}, "bench-agg": {"-i", "1"}}[tool]
		output, pipe, err := os.Pipe()
		pgtest.Must(t, err)
		process := harness.Command(t, tool, append(args, log)...).StdoutTo(pipe).Start()
		pgtest.Must(t, pipe.Close())
		_, err = output.Read(make([]byte, 1))
		pgtest.Must(t, err)
		process.Signal(syscall.SIGTERM)
		process.Wait().WantStatus(2).WantStderr("interrupted")
		pgtest.Must(t, output.Close())
	}
}

func TestASecondSignalLeavesNoTemporaryFile(t *testing.T) {
	t.Parallel()
	input, producer, err := os.Pipe()
	pgtest.Must(t, err)
	defer input.Close()
	defer producer.Close()
	dir := t.TempDir()
	process := harness.Command(t, "bench-agg", "-o", "out.txt").Dir(dir).StdinFrom(input).Start()
	for deadline := time.Now().Add(time.Minute); len(entries(t, dir)) == 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	process.Signal(syscall.SIGINT)
	process.WaitForStderr("waiting for the end of the input")
	process.Signal(syscall.SIGINT)
	process.Wait().WantStatus(2)
	if left := entries(t, dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func entries(t *testing.T, dir string) []os.DirEntry {
	t.Helper()
	all, err := os.ReadDir(dir)
	pgtest.Must(t, err)
	return all
}

func TestAClosedPipeHidesNoVerdict(t *testing.T) {
	t.Parallel()
	failed := "#event\t" + `{"run":"a","time_us":1798000000900000,"kind":"check_failed","message":"lost"}` + "\n"
	for log, status := range map[string]int{opening + closing: 0, opening: 2, opening + failed + closing: 3} {
		harness.Command(t, "bench-plot").Stdin(log).StdoutTo(harness.ClosedPipe(t)).Run().WantStatus(status)
		harness.Command(t, "bench-agg").Stdin(log).StdoutTo(harness.ClosedPipe(t)).Run().WantStatus(status)
	}
}

func TestBenchKVFinishesItsFilesWhenItsOutputFails(t *testing.T) {
	t.Parallel()
	for _, detail := range []string{"txn", "none"} {
		dir := t.TempDir()
		harness.Tool(t, "bench-plot")
		harness.Shell(t, quickKV+"--auto-plot --report-dir . --stream "+detail).Dir(dir).StdoutTo(harness.ClosedPipe(t)).Run().WantStatus(2)
		harness.Shell(t, "test -s */report.txt; test -s */points.tsv; zstd -dc */stream.log.zst | tail -n 1").Dir(dir).MustRun().WantStdout("#end")
		if detail == "none" { // the runs went on, so there is something to draw
			harness.Shell(t, "test -s */report.html").Dir(dir).MustRun()
		}
		harness.Shell(t, quickKV+"--stream "+detail+" > /dev/full").Dir(dir).Run().WantStatus(2).WantStderr("no space left")
	}
}

func TestBenchKVRecordsNoSecret(t *testing.T) {
	t.Parallel()
	result := harness.Shell(t, quickKV+`-D password=s3cret -D 'remote=postgres://me:s3cret/a b@db/x' -D passes=7 --note password=s3cret \
		--label on=postgres://me:s3cret@db --report-dir . --save-config saved.cnf
		cat saved.cnf */*.{txt,tsv,cnf}; zstd -dc */stream.log.zst`).Dir(t.TempDir()).MustRun().
		WantStdout(`"define.password":"(hidden)"`, "remote=postgres://me:***@db/x", "add -D password=VALUE", "define = passes=7")
	if strings.Contains(result.Stdout+result.Stderr, "s3cret") {
		t.Errorf("the secret is out:\n%s%s", result.Stdout, result.Stderr)
	}
}

func TestTwoJobsShareNoPrometheusSeries(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, job := range []string{"orders", "search"} {
		result := harness.Command(t, "bench-agg", "--format", "prometheus").Stdin(strings.Replace(opening, "JOB", job, 1) + closing).MustRun()
		for line := range strings.Lines(result.WantStdout("\nbenchpipe_complete{").Stdout) {
			series, _, _ := strings.Cut(line, " ")
			if seen[series] && series != "#" {
				t.Errorf("both jobs have %s", series)
			}
			seen[series] = true
		}
	}
}

func TestAGateRoundsWhatItFound(t *testing.T) {
	t.Parallel()
	harness.Command(t, "bench-agg", "--assert", "max<1ms").Stdin(opening + closing).Run().WantStatus(3).WantStderr("max is 115.638ms")
}
