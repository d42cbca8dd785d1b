package run

import (
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestAFailedAssertionIsAFailedTransactionAndStatus3(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table t (n int)")
	const script = "\\set n sequence()\nBEGIN;\nINSERT INTO t SELECT generate_series(1, :n);\n\\assert :ROW_COUNT <> 2\nEND;"
	const failure = "script.sql:4: assertion failed: :ROW_COUNT <> 2 (ROW_COUNT is 2)"

	aborted := scripted(t, db, script, "-t3").Run().WantStatus(3).WantStderr("client 0 aborted", failure, "processed: 1/3", "error assert: 1")
	harness.Command(t, "bench-agg").Stdin(aborted.Stdout).Run().WantStatus(3)
	continued := scripted(t, db, script, "-t3 --continue-on-error").Run().WantStatus(3).WantStderr(failure, "processed: 2/3")
	harness.Command(t, "bench-agg", "--format", "json").Stdin(continued.Stdout).Run().WantStatus(3).WantStdout(`"errors":{"assert":1}`)
	wantText(t, db, "select count(*) from t", "5") // 1, and 1 + 3

	sweep := scripted(t, db, script, "-t3 --repeat 2 --continue-on-error").Run().WantStatus(3).WantStderr("error assert: 1")
	if runs := recordings(t, sweep.Stdout); len(runs) != 2 {
		t.Errorf("the sweep made %d runs", len(runs))
	}
}

func TestFailuresAreCountedByReasonWithoutSecrets(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec(`create function refuse(code text) returns void language plpgsql as $$ begin raise exception 'no' using errcode = code; end $$`)
	const script = `\set n sequence()
		\set code 'Z' || lpad(:n, 4, 0)
		\if :n <= 2
			SELECT :'api_secret'::int;
		\elif :n = 3
			ALTER ROLE nobody PASSWORD 'one' 'hunter2';
		\elif :n = 4
			SELECT pg_terminate_backend(pg_backend_pid());
		\elif :n <= 150
			SELECT refuse(:'code');
		\endif`
	result := scripted(t, db, script, "-t151 --continue-on-error --reconnect -D api_secret=hunter2").MustRun()
	reasons, sum := onlyRecording(t, result.Stdout).end.Errors, int64(0)
	for _, failures := range reasons {
		sum += failures.Count
	}
	if sum != 150 || len(reasons) != 101 || reasons["22P02"].Count != 2 || reasons["42601"].Count != 1 || reasons["57P01"].Count != 1 || reasons["other"].Count != 49 {
		t.Errorf("got %v", reasons)
	}
	if result.WantStderr(`error 22P02: 2, such as: invalid input syntax for type integer: "***"`); strings.Contains(result.Stdout+result.Stderr, "hunter2") {
		t.Errorf("a secret got out: %v", result)
	}

	result = scripted(t, db, "SELECT pg_sleep(60);", "-t1 --timeout 50ms").Run()
	if got := slices.Collect(maps.Keys(onlyRecording(t, result.Stdout).end.Errors)); !slices.Equal(got, []string{"timeout"}) {
		t.Errorf("got %v", got)
	}
}

func TestThinkingIsNotLatency(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver string) {
		const script = "\\think 100 ms\nSELECT 1;\n\\think :seconds\nSELECT 2;\n\\think 100ms"
		result := scripted(t, emptyDB(t), script, "-t2 -D seconds=0.1").Env(driver).MustRun()
		run := onlyRecording(t, result.Stdout)
		var latency time.Duration
		for _, transaction := range run.transactions {
			latency += transaction.Latency
		}
		if elapsed := time.Duration(run.end.EndMicros-run.StartMicros) * time.Microsecond; run.count(stream.OK) != 2 || elapsed-latency < 600*time.Millisecond {
			t.Errorf("the run took %v, of which %v were latency", elapsed, latency)
		}
		average, _ := strconv.ParseFloat(regexp.MustCompile(`latency average = (\S+)`).FindStringSubmatch(result.Stderr)[1], 64)
		if want := latency.Seconds() * 1000 / 2; average < want-0.01 || average > want+0.01 {
			t.Errorf("the summary says %v ms, and the stream %v", average, want)
		}
	})
}

func TestTheEndOfARunEndsThinkingAndIdleLoops(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	for script, want := range map[string]string{
		"\\think 3600\nSELECT 1;":            "processed: 0\n",
		"SELECT 1;\n\\think 3600\nSELECT 2;": "processed: 1\n",
		"SELECT 1;\n\\think 3600":            "processed: 1\n",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			scripted(t, db, script, "-T1").MustRun().WantStderr(want)
		})
	}
	scripted(t, db, "\\for i 1, 9223372036854775807\n\\endfor", "-t1 --timeout 20ms").Run().WantStderr("error timeout: 1")
}

func TestEveryConnectionIsSetUp(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create schema shop; create table shop.keys as select 7 as k")
	setUp := harness.WriteFile(t, "init.sql", "SET search_path = shop;\nSELECT pg_backend_pid() AS pid, NULL AS nothing \\gset\n\\set me 'client ' || :client_id")
	const script = `SELECT k FROM keys \dataset keys
		\pick keys
		SELECT FROM keys WHERE k = :k AND pg_backend_pid() = :pid AND :'me' = 'client ' || :client_id AND :'nothing'::text IS NULL;
		\assert :ROW_COUNT = 1
		\if :kill and sequence() <= 2
			SELECT pg_terminate_backend(pg_backend_pid());
		\endif`
	scripted(t, db, script, "-c2 -t3 -D kill=no -C --session-init", setUp).MustRun().WantStderr("processed: 6/6")
	scripted(t, db, script, "-c2 -t3 -D kill=yes --reconnect --session-init", setUp).MustRun().WantStderr("processed: 4/6")
	for faulty, want := range map[string]string{
		"\nSET nonsense = 1;": "init.sql:2: ERROR:  unrecognized configuration parameter",
		"BEGIN;":              "leaves a transaction open",
		`\sleep 1`:            `init.sql:1: \sleep cannot be used to set a session up`,
	} {
		scripted(t, db, "SELECT 1;", "--session-init", harness.WriteFile(t, "init.sql", faulty)).Run().WantStatus(1).WantStderr(want)
	}
}

func TestDataSetsAreCheckedBeforeTheRun(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, _ = compressor.Write([]byte("id\tFirst Name\n1\tAda, Lady\n"))
	pgtest.Must(t, compressor.Close())
	withFile := func(script, content string) harness.Result {
		name := harness.WriteFile(t, "script.sql", script)
		pgtest.Must(t, os.WriteFile(filepath.Join(filepath.Dir(name), "my keys"), []byte(content), 0o600))
		return benchRun(t, db, "-n -t1 -f", name).Run()
	}
	const script = "\\dataset keys my keys\n\\pick keys\n\\assert :First_Name = 'Ada, Lady' and :keys_rows = 1"
	withFile(script, packed.String()).WantStatus(0)
	for _, c := range [][3]string{
		{script, packed.String()[:packed.Len()-9], "unexpected EOF"},
		{script, "id,name\n", `script.sql:1: data set "keys": it is empty`},
		{script, "id,name\n1,a\n2\n", "my keys:3: the row has 1 fields, but the header has 2"},
		{"\\dataset keys nowhere\nSELECT;", "", "nowhere: no such file"},
		{"SELECT 1 WHERE false \\dataset keys\nSELECT;", "", "it is empty"},
		{"SELECT nonsense \\dataset keys\nSELECT;", "", `column "nonsense" does not exist`},
		{"\\pick keys", "", `script.sql:1: no \dataset declares "keys"`},
	} {
		if result := withFile(c[0], c[1]).WantStatus(1).WantStderr(c[2]); result.Stdout != "" {
			t.Errorf("a run was started: %v", result)
		}
	}
}

func TestSlipsAreExplained(t *testing.T) {
	inEachMode(t, func(t *testing.T, db *pgtest.DB, mode string) {
		result := scripted(t, db, "\\set MI 1\nSELECT to_char(now(), 'HH24:MI'), '12:MI'::time, 1 / 0;", "-t1", mode).Run()
		result.WantStatus(2).WantStderr("hint: :MI was substituted inside quotes")
		result = scripted(t, db, "\\set aid 1\n\\if false\nSELECT :AID, :AID;\n\\endif", "-c2 -t2 --repeat 2", mode).MustRun()
		if strings.Count(result.Stderr, "script.sql:3: nothing sets :AID; names are case-sensitive, and there is a :aid") != 1 {
			t.Errorf("want one warning: %v", result)
		}
	})
}

func TestAnAbortNamesTheFileAndLine(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	for _, script := range []string{
		"-- a comment\n\nSELECT 1 / 0;",
		"SELECT 1;\n\n\\set a 1 / 0",
		"\\startpipeline\nSELECT 1;\nSELECT 1 / 0;\nSELECT 2;\n\\endpipeline",
	} {
		scripted(t, db, script, "-Mprepared").Run().WantStatus(2).WantStderr("division by zero", "script.sql:3.")
	}
}

func TestPgbenchHasNoneOfThis(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	scripted(t, db, `\think 1`, "").Argv0("pgbench").Run().WantStatus(1).WantStderr("invalid command")
	scripted(t, db, `\set a 'b'`, "").Argv0("pgbench").Run().WantStatus(1).WantStderr("unexpected character")
	scripted(t, db, "SELECT :'scale';", "").Argv0("pgbench").Run().WantStatus(2).WantStderr("syntax error")
	scripted(t, db, "SELECT 1;\nSELECT :ROW_COUNT;", "").Argv0("pgbench").Run().WantStatus(2).WantStderr("syntax error")
	scripted(t, db, "SELECT 1;", "--session-init x").Argv0("pgbench").Run().WantStatus(1).WantStderr("unrecognized option")
}
