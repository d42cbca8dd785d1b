package run

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestThePipelineCountsWhatTheServerDid(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, TLS: true, SCRAM: true})
	template := loaded(t, server)
	for _, driver := range []string{"native", "portable"} {
		for _, protocol := range []string{"simple", "extended", "prepared"} {
			for _, sslmode := range []string{"disable", "require"} {
				t.Run(driver+"/"+protocol+"/"+sslmode, func(t *testing.T) {
					db := template.Clone(t)
					t.Parallel()
					result := harness.Shell(t, `bench-run -c 8 -j 2 -T 1 -M "$1" | tee log | bench-agg -i 0.5 --format json; head -n 1 log >&2`, protocol).
						Dir(t.TempDir()).Env(db.Env()...).Env("PGSSLMODE="+sslmode, "BENCHPIPE_IO="+driver).MustRun()
					commits := total(t, result.Stdout).OK
					wantBooksBalance(t, db, commits)
					result.WantStderr(fmt.Sprintf("actually processed: %d\n", commits), fmt.Sprintf(`"tls":"%t"`, sslmode == "require"))
					if strings.Contains(result.Stderr, server.Password) || strings.Contains(result.Stderr, `"io":"portable"`) != (driver == "portable") {
						t.Errorf("the password shows, or the driver is not the one asked for: %s", result)
					}
				})
			}
		}
	}
}

func TestTheOldestServerWorks(t *testing.T) {
	t.Parallel()
	db := loaded(t, pgtest.Shared(t, pgtest.Oldest))
	result := harness.Shell(t, "bench-run -c 4 -t 50 -M prepared | bench-agg --format json").Env(db.Env()...).MustRun()
	wantBooksBalance(t, db, total(t, result.Stdout).OK)
}

func TestASleepingReaderLosesNothing(t *testing.T) {
	t.Parallel()
	db := loaded(t, pgtest.Shared(t, pgtest.Latest))
	// The reader wakes only when the run has ended. The second script fills the buffers.
	result := harness.Shell(t, `
		printf '%s\n' '\set a 1' > quick.sql
		bench-run -c 8 -j 2 -t 50000 -b tpcb-like@1 -f quick.sql@1000 2> summary |
			(until grep -q ^tps summary; do sleep 0.1; done; bench-agg -i 1 --where name=tpcb-like --format json)
		cat summary >&2`).Dir(t.TempDir()).Env(db.Env()...).MustRun()
	wantBooksBalance(t, db, total(t, result.Stdout).OK)
	result.WantStderr("not keeping up", "processed: 400000/400000")
}

func TestTheStreamDescribesEachTransaction(t *testing.T) {
	t.Parallel()
	result := scripted(t, emptyDB(t), "select 1;\n\\sleep 5 ms\nselect 2;", "-c 2 -t 10 -R 200 --random-seed 7 -D password=hunter2", "--label", "note=a\tb").MustRun()
	run := onlyRecording(t, result.Stdout)
	if run.Labels["note"] != "a\tb" || run.Labels["rate"] != "200" || run.Settings["seed"] != "7" || run.Versions["server"] == "" ||
		run.end.Transactions != 20 || run.count(stream.OK) != 20 || strings.Contains(result.Stdout, "hunter2") {
		t.Errorf("unexpected stream: %s", result)
	}
	for _, transaction := range run.transactions {
		if transaction.Ops != 2 || transaction.Lag < 0 || transaction.Latency-transaction.Lag < 5e6 ||
			transaction.EndMicros <= run.StartMicros || transaction.EndMicros >= run.end.EndMicros {
			t.Errorf("unexpected transaction: %+v", transaction)
		}
	}
}

func TestATerminalGetsTheSummaryAndNoStream(t *testing.T) {
	t.Parallel()
	terminal := harness.NewTerminal(t)
	scripted(t, emptyDB(t), "select 1;", "").On(terminal).MustRun()
	if terminal.WaitFor("p99.9"); strings.Contains(terminal.Screen(), "#run") {
		t.Errorf("the stream reached the terminal:\n%s", terminal.Screen())
	}
}

func TestBadInputGetsOneMessage(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, SCRAM: true})
	db := server.NewDB(t)
	for want, command := range map[string]*harness.Cmd{
		"password authentication failed":         benchRun(t, db, "").Env("PGPASSWORD=wrong-secret"),
		"No such file or directory":              benchRun(t, db, "-h", t.TempDir()),
		`initialization ("bench-init")`:          benchRun(t, db, ""),
		`invalid value "x" for option -c`:        benchRun(t, db, "-c x"),
		"script.sql:2: ":                         scripted(t, db, "select 1;\n\\set a 1 +\n", ""),
		"a sweep needs -T":                       benchRun(t, db, "-c 1,2"),
		"--find-rate needs -T":                   benchRun(t, db, "--find-rate p99<1ms"),
		`"fast" for option --find-rate`:          benchRun(t, db, "-T 1 --find-rate fast"),
		"--check needs the built-in tpcb-like":   benchRun(t, db, "-N --check"),
		"--shard needs --run-id, the same":       benchRun(t, db, "-c 2 --shard 0/2"),
		`"2/2" for option --shard`:               benchRun(t, db, "--shard 2/2"),
		"--start-at passed":                      benchRun(t, db, "--start-at 2001-01-01T00:00:00Z"),
		"give Unix seconds, not milliseconds":    benchRun(t, db, "--start-at 1900000000000"),
		`"note" for option --label: want KEY=VA`: benchRun(t, db, "--label note"),
	} {
		result := command.Run().WantStatus(1).WantStderr(want)
		if result.Stdout != "" || strings.Count(result.Stderr, "error: ") != 1 || strings.Contains(result.Stderr, "wrong-secret") {
			t.Errorf("want one error, and no stream or password: %s", result)
		}
	}
}
