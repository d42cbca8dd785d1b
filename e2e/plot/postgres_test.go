package plot

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func benchRun(t *testing.T, db *pgtest.DB, script, options string) *harness.Cmd {
	t.Helper()
	return harness.Command(t, "bench-run", append(strings.Fields(options), "-n", "-f", harness.WriteFile(t, "s.sql", script))...).Env(db.Env()...)
}

func emptyDB(t *testing.T) *pgtest.DB {
	t.Helper()
	return pgtest.Shared(t, pgtest.Latest).NewDB(t)
}

func TestEveryFormOfARunGivesItsFigures(t *testing.T) {
	t.Parallel()
	log := benchRun(t, emptyDB(t), "select 1;\nselect pg_sleep(0.005);", "-c 2 -T 2 -r").MustRun().Stdout
	want, raw := totalsOf(t, log)[0], reportOn(t, log)
	raw.wantHeadlines(t, "the stream", want)
	wantList(t, "the commands, slowest first", raw.chart(t, "steps")[0].heads(), "2: select pg_sleep(0.005);", "1: select 1;")
	for _, format := range []string{"stream", "table", "json"} {
		summed := reportOn(t, harness.Command(t, "bench-agg", "-i1", "--format", format).Stdin(log).MustRun().Stdout)
		summed.wantHeadlines(t, format, want)
		wantList(t, format+": the first window", summed.chart(t, "throughput")[0].values(0)[:1], raw.chart(t, "throughput")[0].values(0)[0])
	}

	t.Run("a pipeline into a picture", func(t *testing.T) {
		harness.Shell(t, "bench-agg -i 1 | bench-plot -o run.svg; cat run.svg").Dir(t.TempDir()).Stdin(log).MustRun().
			WantStdout("<svg ", ">Throughput over time<", ">Latency over time<")
	})
	t.Run("PDF", func(t *testing.T) {
		harness.Require(t, "pdftotext", "poppler-utils")
		harness.Shell(t, "bench-plot --title 'Größe (µs)' -o run.pdf; pdftotext run.pdf -").Dir(t.TempDir()).Stdin(log).MustRun().
			WantStdout("Größe (µs)", "Latency heatmap", "Latency by command", "select pg_sleep(0.005);")
	})
	t.Run("a terminal", func(t *testing.T) {
		terminal := harness.NewTerminal(t)
		harness.Command(t, "bench-plot", harness.WriteFile(t, "run.log", log)).On(terminal).MustRun()
		terminal.WaitFor("Latency (log scale)")
		if screen := terminal.Screen(); !strings.Contains(screen, "Transactions per second") || strings.Contains(screen, "<svg") {
			t.Errorf("the terminal shows\n%s", screen)
		}
	})
}

func TestPgbenchLogs(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	harness.Command(t, pgtest.Program(t, pgtest.Latest, "pgbench"), "-n", "-c2", "-j2", "-t100", "-l", "-f", harness.WriteFile(t, "s.sql", "select pg_sleep(0.001)")).
		Dir(dir).Env(emptyDB(t).Env()...).MustRun()
	logs, _ := filepath.Glob(filepath.Join(dir, "pgbench_log.*"))
	r := reportOn(t, "", logs...)
	r.wantHeadlines(t, "the logs of two threads", totalsOf(t, "", logs...)[0])
	r.wantText(t, "200 successful transactions", `data-chart="heatmap"`)
}

func TestSweepsBecomeCurves(t *testing.T) {
	t.Parallel()
	for _, sweep := range []struct {
		options, chart      string
		throughput, latency int // panels
		p99                 int // series
		points              []string
	}{
		{"-c 1,3 -t 50", "scaling", 0, 1, 0, []string{"1", "3"}},
		{"-R 200,400 -t 50", "rate", 1, 0, 2, []string{"200", "400"}},
	} {
		log := benchRun(t, emptyDB(t), "select 1", sweep.options).MustRun().Stdout
		panels := reportOn(t, log).chart(t, sweep.chart)
		wantList(t, sweep.options, panels[0].heads(), sweep.points...)
		for i, want := range totalsOf(t, log) {
			wantNumber(t, sweep.options+": throughput", panels[sweep.throughput].values(0)[i], want.TPS)
			wantNumber(t, sweep.options+": p99", panels[sweep.latency].values(sweep.p99)[i], want.Latency["p99"])
		}
	}
}

func TestWarmUpCheckpointOutageAndProbesShareTheTimeAxis(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
	db := server.NewDB(t)
	db.Exec("create table t (n int)")
	server.NewStandby(t)
	run := benchRun(t, db, "insert into t select 1 from pg_sleep(0.05)", "-c 2 -T 120 --warmup 1 --probe server --reconnect").Start()
	run.WaitForStdout(`"phase":"run"`)
	waitForSamples := func(more int) {
		count := func() int { return strings.Count(run.Stdout(), "wal_bytes_total") }
		for enough, limit := count()+more, time.Now().Add(time.Minute); count() < enough; time.Sleep(50 * time.Millisecond) {
			if time.Now().After(limit) {
				t.Fatalf("the probe is silent: %s", run.Stderr())
			}
		}
	}
	waitForSamples(2)
	db.Exec("checkpoint")
	run.WaitForStdout(`"kind":"checkpoint"`)
	pgtest.Must(t, server.Restart())
	run.WaitForStdout(`"kind":"connection_back"`)
	waitForSamples(1)
	run.Signal(syscall.SIGINT)
	log := run.Wait().Stdout

	r := report(harness.Command(t, "bench-plot", "--format=html").Stdin(log).Run().WantStatus(2).WantStderr("was interrupted").Stdout)
	var outage float64
	for _, match := range regexp.MustCompile(`"connection_back".*"duration_us":(\d+)`).FindAllStringSubmatch(log, -1) {
		micros, _ := strconv.ParseFloat(match[1], 64)
		outage += micros / 1e3
	}
	wantNumber(t, "the outage", r.headline("Without a connection"), outage)
	r.wantText(t, ">warm-up<", ">Server: WAL written<", ">Timeout/PgSleep<", ">Server: replication lag in bytes<", `<td class="text">walreceiver</td>`)
	for _, kind := range []string{"throughput", "latency", "heatmap", "metrics"} {
		first := r.chart(t, kind)[0]
		notes := fmt.Sprint(first.Stops)
		if !strings.HasPrefix(first.Stops[0].Head, "-") || slices.ContainsFunc([]string{"checkpoint", "outage"}, func(note string) bool { return !strings.Contains(notes, note) }) {
			t.Errorf("%s lacks the warm-up, the checkpoint or the outage: %s", kind, notes)
		}
	}
}
