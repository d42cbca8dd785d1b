package run

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// order lists a stream's runs by their phase and some of their labels.
func order(t *testing.T, log string, labels ...string) string {
	t.Helper()
	var all []string
	for _, run := range recordings(t, log) {
		words := []string{string(run.Phase)}
		for _, label := range labels {
			words = append(words, run.Labels[label])
		}
		all = append(all, strings.Join(words, ":"))
	}
	return strings.Join(all, " ")
}

func withPsql(t *testing.T) string {
	return "PATH=" + filepath.Dir(pgtest.Program(t, pgtest.Latest, "psql")) + ":" + os.Getenv("PATH")
}

func TestEachTargetHasItsOwnVersionScaleWarmUpAndCheck(t *testing.T) {
	t.Parallel()
	a, b := loaded(t, pgtest.Shared(t, pgtest.Oldest)), loaded(t, pgtest.Shared(t, pgtest.Latest))
	b.Exec(`insert into pgbench_branches values (2, 0); insert into pgbench_tellers select g, 2, 0 from generate_series(11, 20) g;
		insert into pgbench_accounts select g, 2, 0 from generate_series(100001, 200000) g`)
	result := harness.Command(t, "bench-run", "-t5", "--repeat=2", "--warmup=20ms", "--check", "--probe=server",
		"--target", "a="+a.ConnInfo()+" password=hush", "--target", "b="+strings.Replace(b.URL(), "@", ":hush@", 1)).MustRun()
	result.WantStderr("4 runs (2 configurations, 2 rounds)", "target a: database "+a.Name, "check passed after 4 of the runs", "target  clients")
	if got, want := order(t, result.Stdout, "target", "repeat"), "warmup:a:1 run:a:1 warmup:b:1 run:b:1 warmup:b:2 run:b:2 warmup:a:2 run:a:2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, run := range recordings(t, result.Stdout) {
		want := map[string]string{"a": fmt.Sprint(a.Name, " 1 ", int(pgtest.Oldest)), "b": fmt.Sprint(b.Name, " 2 ", int(pgtest.Latest))}[run.Labels["target"]]
		if got := fmt.Sprint(run.Settings["database"], " ", run.Settings["scale"], " ", run.Versions["server"]); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if strings.Contains(result.Stdout+result.Stderr, "hush") || strings.Count(result.Stderr, "starting vacuum") != 1 {
		t.Error(result)
	}
}

func TestTargetsGetTheSameDrawsInARound(t *testing.T) {
	t.Parallel()
	a, b := emptyDB(t), emptyDB(t)
	for _, db := range []*pgtest.DB{a, b} {
		db.Exec("create table drawn (key bigint primary key)")
	}
	// Each run's sessions must also begin with the variables of -D.
	const script = `\if :fresh
		create temporary view mine as table drawn;
		\set fresh 0
		\endif
		\set key random(1, 1000000000000)
		insert into mine values (:key);`
	scripted(t, a, script, "-D fresh=1 -c 2 -t 3 --repeat 3 --vary @side=x,y --target a="+a.Name+" --target b="+b.Name).MustRun()
	const keys = "select count(*), sum(key) from drawn"
	if got := a.Text(keys); got != b.Text(keys) || !strings.HasPrefix(got, "36|") {
		t.Errorf("got %s and %s", got, b.Text(keys))
	}
}

func TestTwoWaysToOneDatabaseInsertNoKeyTwice(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table drawn (id uuid unique, n bigint unique)")
	const script = `\set id uuidv4()
		\set n sequence()
		insert into drawn values (:'id', :n);`
	pooler := db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"))
	scripted(t, db, script, "-c 2 -t 3 --repeat 2 --target direct="+db.Name, "--target", "pooled="+pooler).MustRun()
	if got := db.Text("select count(*) from drawn"); got != "24" {
		t.Errorf("got %s rows", got)
	}
}

func TestDimensionsMultiplyAndReachTheServer(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table seen (what text, pid int)")
	const script = `reset all;
		insert into seen select concat_ws('|', current_setting('search_path'), current_setting('work_mem'), :n::int,
			exists (select from pg_prepared_statements)), pg_backend_pid();`
	result := scripted(t, db, script, "-t 1 -M simple,prepared --vary :n=1,2 --set Work_Mem=2048kB -D n=9", "--vary", `search_path=public,"pg_catalog, public"`).
		Env("PGOPTIONS=-c work_mem=1MB").MustRun()
	var want []string
	for _, run := range recordings(t, result.Stdout) {
		l, s := run.Labels, run.Settings
		want = append(want, fmt.Sprintf("%s|2MB|%s|%.1s", l["search_path"], l["n"], fmt.Sprint(l["protocol"] == "prepared")))
		if s["protocol"] != l["protocol"] || s["define.n"] != l["n"] || s["set.search_path"] != l["search_path"] || s["set.work_mem"] != "2048kB" {
			t.Errorf("the labels %v have the settings %v", l, s)
		}
	}
	if got := strings.Split(db.Text("select what from seen"), "\n"); !slices.Equal(got, want) || db.Text("select count(distinct what), count(distinct pid) from seen") != "8|8" {
		t.Errorf("the server saw %q, want %q, each in a session of its own", got, want)
	}
}

func TestAMistakeStopsAnExperimentBeforeItsFirstRun(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	pooler := db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"))
	for want, args := range map[string][]string{
		`unrecognized configuration parameter "workmem"`: {"--set", "workmem=4MB"},
		`"work_mem": "lots"`:                             {"--vary", "work_mem=4MB,lots", "--before-each", "true"},
		"apply it with --before-each":                    {"--vary", "shared_buffers=16MB,32MB"},
		"transaction_isolation":                          {"--set", "transaction_isolation=serializable"},
		"A pooler passes on few settings":                {"--vary", "work_mem=4MB,8MB", pooler},
		`target b: connection to server at`:              {"--target", "a=" + db.Name, "--target", "b=dbname=absent password=hush"},
		"--target wants NAME=CONNECTION":                 {"--target", "postgres://u:hush@/db?sslmode=disable"},
		"no script uses that variable":                   {"--vary", ":absent=1,2"},
		"without first setting it":                       {"--vary", ":n=1,2"},
		"would put a secret in the labels":               {"--vary", ":password=hush,hush2"},
		`label "clients", which is already in`:           {"--vary", "@clients=1,2"},
	} {
		if result := scripted(t, db, "\\set n 1\nselect :n;", "-t 1", args...).Run().WantStatus(1).WantStderr(want); result.Stdout != "" || strings.Contains(result.Stderr, "hush") {
			t.Error(result)
		}
	}
}

func TestBeforeEachMayReplaceTheDatabase(t *testing.T) {
	t.Parallel()
	template := emptyDB(t)
	template.Exec("create table once (n int primary key)")
	copied := template.Name + "_copy"
	restore := fmt.Sprintf(`echo "for $BENCH_a_b/$BENCH_repeat/$BENCH_job" && psql -q -v ON_ERROR_STOP=1 -d postgres -c 'drop database if exists %s' -c 'create database %[1]s template %s'`, copied, template.Name)
	result := scripted(t, template, "insert into once values (1);", "-t 1 --probe all --label job=j", "--vary", "@a.b=x y,$z", "--before-each", restore, copied).Env(withPsql(t)).MustRun()
	result.WantStderr("for x y/1/j\n", "for $z/1/j\n")
	if got := order(t, result.Stdout, "a.b"); got != "run:x y run:$z" {
		t.Error(got)
	}
}

func TestSettingsAreReadBackOnceTheDatabaseExists(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	result := scripted(t, db, "select 1;", "-t 1 --vary work_mem=4MB,lots", "--before-each", "createdb "+db.Name+"_late", db.Name+"_late").Env(withPsql(t)).Run()
	if result.WantStatus(1).WantStderr(`"work_mem": "lots"`).Stdout != "" {
		t.Error(result)
	}
}

func TestADataSetServesEveryProtocol(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table seen (n int)")
	scripted(t, db, "select 7 as n \\dataset d\n\\pick d\ninsert into seen values (:n);", "-t 1 -M simple,extended,prepared").MustRun()
	if sum := db.Int("select sum(n) from seen"); sum != 21 {
		t.Errorf("got %d, want 21", sum)
	}
}

func TestBeforeEachMayRestartTheServer(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
	db, gate := server.NewDB(t), filepath.Join(t.TempDir(), "gate")
	// The command returns while the server is still away, as docker restart does.
	process := scripted(t, db, "select 1;", "-t 1 -M prepared --repeat 2 --probe all", "--before-each",
		`[ $BENCH_repeat = 1 ] || { echo waiting; until [ -e "$GATE" ]; do sleep 0.05; done; echo returning; }`).Env("GATE=" + gate).Start()
	process.WaitForStderr("waiting")
	pgtest.Must(t, server.Stop())
	pgtest.Must(t, os.WriteFile(gate, nil, 0o600))
	process.WaitForStderr("returning")
	pgtest.Must(t, server.Resume())
	if runs := recordings(t, process.Wait().WantStatus(0).Stdout); len(runs) != 2 || runs[1].count(stream.OK) != 1 {
		t.Errorf("got %d runs", len(runs))
	}
}

func TestAFailedBeforeEachEndsThePipelineWithTwo(t *testing.T) {
	t.Parallel()
	result := scripted(t, emptyDB(t), "select 1;", "-t 1 --repeat 3", "--before-each", `[ $BENCH_repeat = 1 ] || exit 7`).Run()
	result.WantStatus(2).WantStderr("--before-each failed for clients=1 repeat=2: exit status 7")
	harness.Command(t, "bench-agg").Stdin(result.Stdout).Run().WantStatus(2)
}

func TestAnExperimentThatIsKilledBetweenTwoRunsIsIncomplete(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	for name, options := range map[string]string{"rounds": "-t 1 --repeat 2", "a search": "-T 1 --find-rate p50<1s --stream window"} {
		// The pause lets the first run's lines reach the output.
		const kill = `[ "$BENCH_repeat$BENCH_trial" = 1 ] || [ "$BENCH_trial" = 1 ] || { sleep 0.3; kill -KILL $PPID; }`
		killed := scripted(t, db, "select 1;", options, "--before-each", kill).Run()
		if end := onlyRecording(t, killed.Stdout).end; end.Outcome != stream.Complete || !end.MoreFollow {
			t.Errorf("%s: the first run ends with %+v", name, end)
		}
		harness.Command(t, "bench-agg").Stdin(killed.Stdout).Run().WantStatus(2)
	}
}

func TestSIGTERMEndsTheChildrenOfShellCommands(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	command := "sh " + harness.WriteFile(t, "command", `sh -c 'echo "child $$ is up" >&2; exec sleep 120' & wait`) + " && true"
	for name, cmd := range map[string]*harness.Cmd{
		"--before-each": scripted(t, db, "select 1;", "-t 1", "--before-each", command),
		`\shell`:        scripted(t, db, `\shell `+command, "-t 1"),
	} {
		process := cmd.Start()
		process.WaitForStderr("is up")
		process.Signal(syscall.SIGTERM)
		_, rest, _ := strings.Cut(process.Wait().WantStatus(2).Stderr, "child ")
		child, _, _ := strings.Cut(rest, " ")
		// A zombie has no command line.
		if line, _ := os.ReadFile("/proc/" + child + "/cmdline"); len(line) > 0 {
			t.Errorf("%s: process %s still runs", name, child)
		}
	}
}
