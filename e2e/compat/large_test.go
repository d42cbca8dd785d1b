package compat

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func pipeline(statements string) string { return "\\startpipeline\n" + statements + "\\endpipeline\n" }

// TestLarge holds the cases that are too long, or too odd, for a text file.
func TestLarge(t *testing.T) {
	t.Parallel()
	repeat := strings.Repeat
	once := func(name, mode string, status int, script string) testCase {
		return testCase{name: name, args: []string{"-t", "1", "-M", mode}, status: status}.withScript(script)
	}
	differing := func(name string, status int, script, text string) testCase {
		c := once(name, "simple", status, script)
		c.differs = text
		return c
	}
	newRig(t).compareAll(t, []testCase{
		once("pipeline of 100,000 statements", "extended", 0, pipeline(repeat("select :scale;\n", 100_000))),
		once("pipeline with megabytes each way", "prepared", 0, pipeline(repeat("select '"+repeat("x", 100_000)+"';\n", 100))),
		once("pipeline with megabytes of results", "extended", 0, pipeline(repeat("select repeat('x', 1000) from generate_series(1, 1000);\n", 30))),
		once("failure early in a large pipeline", "extended", 0, pipeline("select fail(true);\n"+repeat("select '"+repeat("x", 100_000)+"';\n", 100))),
		once("captured value of megabytes", "simple", 0, "select repeat('x', 3000000) as v \\gset\nselect ':v';\n"),
		once("255 parameters", "extended", 0, "select 0"+repeat("+:scale", 255)+";"),
		once("256 parameters", "prepared", 1, "select 0"+repeat("+:scale", 256)+";"),
		once("256 words", "simple", 2, `\shell`+repeat(" a", 255)),
		once("257 words", "simple", 1, `\shell`+repeat(" a", 256)),
		once("shell line of 254 bytes", "simple", 0, `\shell echo `+repeat("a", 249)),
		once("shell line of 255 bytes", "simple", 2, `\shell echo `+repeat("a", 250)),
		once("no final newline", "simple", 1, `\set x 1 +`),
		once("empty file", "simple", 1, ""),
		once("deep nesting", "simple", 0, `\set x debug(`+repeat("(", 5000)+"1"+repeat(")", 5001)),
		once("long chain", "simple", 0, `\set x debug(0`+repeat("+1", 5000)+")"),
		testCase{name: "long label", args: []string{"-r"}}.withScript("select '" + repeat("x", 200) + "';"),
		{name: "128 scripts", args: slices.Repeat([]string{"-nS"}, 128)},
		{name: "129 scripts", args: slices.Repeat([]string{"-nS"}, 129), status: 1},
		once("50,000 lines", "simple", 0, repeat("\\set x :scale + 1\n\\if :x < 0\nselect 'never';\n\\endif\n", 12_500)),
		differing("too deep", 1, `\set x `+repeat("(", 20_000), "nested too deeply"),
		differing("byte-order mark", 2, "\uFEFFselect 1;\r\n", "processed: 1/1"),
		differing("zero byte", 0, "select 1;\x00select 2;", "s.sql:1: unexpected zero byte"),
	})
}

// The proxy of the other cases cannot see into TLS.
func TestLargeTrafficOverTLSTakesLittleMemory(t *testing.T) {
	t.Parallel()
	const resultBytes, mostKiB = "80000000", 60 << 10
	db := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, TLS: true}).NewDB(t)
	script := harness.WriteFile(t, "s.sql", "select repeat('x', 10000) as v from generate_series(1, "+resultBytes+" / 10000) \\aset\n"+
		pipeline(strings.Repeat("select :v::text;\n", 500)+"select repeat(:v, "+resultBytes+" / 10000);\n")+
		"\\shell grep VmHWM /proc/$PPID/status\n")
	for _, driver := range []string{"native", "portable"} {
		result := harness.Command(t, "bench-run", "-n", "-t1", "-Mprepared", "-f", script).Env(db.Env()...).
			Env("PGSSLMODE=require", "BENCHPIPE_IO="+driver).MustRun().WantStderr("processed: 1/1")
		if peak := figure(t, `VmHWM:\s*(\d+) kB`, result.Stderr); peak > mostKiB {
			t.Errorf("the %s driver took %.0f KiB", driver, peak)
		}
	}
}

// PgBouncer takes the connections, which spares the machine 1,000 backends.
func TestAThousandClientsRaiseTheFileLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	port := strconv.Itoa(startPgBouncer(t, r.db, "transaction"))
	script := harness.WriteFile(t, "s.sql", "\\set r random(1, 1000000)\ninsert into pgbench_history (aid, delta) values (:client_id, :r);")
	var rows []string
	for _, run := range []struct{ program, files, driver string }{
		{r.pgbench, "2048", ""}, // it raises the limit too little for its own needs
		{r.link, "256", "native"},
		{r.link, "256", "portable"},
	} {
		harness.Shell(t, `ulimit -Sn "$1"; "$2" -n -c 1000 -j 2 -t 2 --random-seed=1 -f "$3"`, run.files, run.program, script).
			Env(r.db.Env()...).Env("PGPORT="+port, "BENCHPIPE_IO="+run.driver).MustRun().WantStdout("processed: 2000/2000")
		rows = append(rows, r.db.Text("with d as (delete from pgbench_history returning aid, delta) select * from d order by 1, 2"))
	}
	if len(slices.Compact(rows)) != 1 {
		t.Error("the clients did not insert the rows that pgbench's did")
	}
}

func TestTooManyClientsForTheFileLimit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var messages []string
	for _, program := range []string{r.pgbench, r.link} {
		messages = append(messages, harness.Shell(t, `ulimit -n 64; "$1" -c 100`, program).Env(r.db.Env()...).Run().WantStatus(1).Stderr)
	}
	if messages[0] != messages[1] {
		t.Errorf("  pgbench: %s\nbench-run: %s", messages[0], messages[1])
	}
}
