package suites

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func TestFormat1LoadsAndRuns(t *testing.T) {
	t.Parallel()
	db, dir := newDB(t), library(t)
	tool(t, db, "bench-run --suite "+dir).Run().WantStatus(1).WantStderr("bench-init --suite " + dir)
	db.Exec("create table shelf3 (mine int); create table pgbench_accounts (mine int)")
	write(t, dir, "before-drop.sql", "drop view if exists towns")
	for range 2 {
		tool(t, db, "bench-init -s 2 --foreign-keys --suite "+dir).MustRun()
		db.Exec("create view towns as select town from visits")
	}
	want(t, db, "select count(*) from information_schema.columns where column_name = 'mine'", "2")
	want(t, db, "select note from library.readers where id <= 3 order by id", "NULL\nback\\slash\ntab\t'é'")
	want(t, db, "select nextval('library.readers_id_seq')", "7")

	tool(t, db, "bench-run -t 40 -v --check --random-seed 1 --suite "+dir).MustRun().
		WantStderr("scaling factor: 2", "query mode: extended", "tries: 5", "visits a minute = ", "check passed").
		WantStdout(`"suite":"library"`, `"suite_mix":"day"`, `"define.genre":"poetry"`, `"continue_on_error":"true"`, "\tvisit")
	want(t, db, "select town, via, max(reader) from visits group by 1, 2", "Oslo|front door|6")

	db.Exec("insert into visits values (98), (99)")
	tool(t, db, "bench-run -M simple --max-tries 2 -D genre=prose --check --suite "+dir).Run().WantStatus(3).
		WantStderr("query mode: simple", "tries: 2", "warning: the shelves hold other books", "checks/readers.sql (only readers visit) is broken by 2 rows, such as: reader=9").
		WantStdout("check_failed", "the shelves hold other books")
	write(t, dir, "checks/readers.sql", "set work_mem = '8MB'")
	tool(t, db, "bench-run --check --suite "+dir+":night").Run().WantStatus(2).WantStderr("readers.sql:1 has no query")
}

func TestOnlyTheRowsOfADataFileTellRunsApart(t *testing.T) {
	t.Parallel()
	db, dir := newDB(t), library(t)
	tool(t, db, "bench-init --suite "+dir).MustRun()
	hashes := func(towns string) string {
		write(t, dir, "data/towns.csv", towns)
		return strings.Join(regexp.MustCompile(`_hash[^,]*`).FindAllString(tool(t, db, "bench-run -t 1 --suite "+dir).MustRun().Stdout, -1), " ")
	}
	if plain, saved, edited := hashes("town\nOslo\n"), hashes("\uFEFFtown\r\n\"Oslo\"\r\n"), hashes("town\nLima\n"); saved != plain || edited == plain {
		t.Errorf("plain  %s\nsaved  %s\nedited %s", plain, saved, edited)
	}
}

func TestRetryOn(t *testing.T) {
	t.Parallel()
	db, dir := newDB(t), t.TempDir()
	pgtest.Must(t, os.Mkdir(filepath.Join(dir, "scripts"), 0o700))
	write(t, dir, "suite.ini", "[suite]\nformat = 1\n[mix only]\nadd = 1\n[run]\nmax_tries = 3\nretry_on = 23505")
	write(t, dir, "scripts/add.sql", "insert into t values (nextval('s') / 2)")
	db.Exec("create table t (id int primary key); create sequence s start 2")
	tool(t, db, "bench-run -t 5 -D any=1 --suite "+dir).MustRun().WantStderr("processed: 5/5", "total number of retries: 4")
	tool(t, db, "bench-init --suite "+dir).Run().WantStatus(1).WantStderr("nothing to load")
	tool(t, db, "bench-run --check --suite "+dir).Run().WantStatus(1).WantStderr("this one has none")
}

func TestLoadOptions(t *testing.T) {
	t.Parallel()
	dir, plain := library(t), newDB(t)
	tool(t, plain, "bench-init -s 4000 --suite "+dir).MustRun()
	tables := []string{"library.readers", "shelf1", "shelf2", `"Loan Lines"`}
	for options, layout := range map[string]string{
		"-j 3": "r|p|NULL|5",
		"-j 2 --partitions 2 --partition-method hash --unlogged-tables -F 70": "p|p|NULL|3\nr|u|{fillfactor=70}|8",
		"--partitions 3 --unlogged-tables --foreign-keys":                     "p|p|NULL|3\nr|p|NULL|2\nr|u|NULL|9",
	} {
		db := newDB(t)
		tool(t, db, "bench-init -s 4000 --suite "+dir+" "+options).MustRun()
		if digest(db, tables...) != digest(plain, tables...) {
			t.Errorf("%s gives other rows", options)
		}
		want(t, db, `select relkind, relpersistence, reloptions, count(*) from pg_class
			where relkind in ('r', 'p') and relnamespace::regnamespace::text in ('public', 'library') group by 1, 2, 3 order by 1, 2`, layout)
		want(t, db, "select count(*) from pg_indexes where tablename in ('readers', 'Loan Lines')", "2")
	}

	printed := newDB(t)
	script := tool(t, printed, "bench-init -I dtpf --partitions 2 --dry-run --suite "+dir).MustRun().Stdout
	harness.Command(t, pgtest.Program(t, pgtest.Latest, "psql"), "-X", "-v", "ON_ERROR_STOP=1").Env(printed.Env()...).Stdin(script).MustRun()
	tool(t, printed, "bench-init -I g -j 2 -s 4000 --random-seed 1 --suite "+dir).MustRun()
	if digest(printed, "library.readers") == digest(plain, "library.readers") {
		t.Error("the seed makes no difference")
	}
}

func TestAFailedLoadLeavesNoScale(t *testing.T) {
	t.Parallel()
	db, dir := newDB(t), library(t)
	write(t, dir, "rows/Loan Lines.txt", "\nline = 1 / (11001 - :row)")
	tool(t, db, "bench-init -s 4000 -j 2 --suite "+dir).Run().WantStatus(1).
		WantStderr("Loan Lines.txt:2: line: division by zero, in row 11001", "tables are now empty")
	tool(t, db, "bench-run --suite "+dir).Run().WantStatus(1).WantStderr("readers began and did not finish")
	tool(t, db, "bench-init -I dt --suite "+dir).MustRun()
	tool(t, db, "bench-run --suite "+dir).Run().WantStatus(1).WantStderr("readers has 0 rows")
}

func TestRefusalsLoseNothing(t *testing.T) {
	t.Parallel()
	db, dir, broken := newDB(t), library(t), library(t)
	tool(t, db, "bench-init --suite "+dir).MustRun()
	write(t, broken, "schema.sql", "\nCREATE TABLE visits (id int) WITH (autovacuum_enabled = off)")
	for line, message := range map[string]string{
		"bench-init -D shelfs=1 --suite " + dir:          `no variable "shelfs"; it has: shelves, genre`,
		"bench-run -D genre=Prose --suite " + dir:        "want one of poetry, prose",
		"bench-run --vary :genre=prose,x --suite " + dir: `invalid value "x"`,
		"bench-run -S --suite " + dir:                    "brings its own scripts",
		"bench-init -I dtG --suite " + dir:               "step G is only for pgbench's tables",
		"bench-init --suite " + broken:                   `has no CREATE TABLE "library"."readers"`,
		"bench-init -F 50 --suite " + broken:             "schema.sql:2: --unlogged-tables, --fillfactor",
		"bench-init --suite sysbench -s 10":              "makes no use of -s",
		"bench-init --suite sysbench --foreign-keys":     "has no foreign keys",
		"bench-init --suite sysbench --export " + dir:    "is not empty",
		"bench-init --suite=":                            "want a suite's name",
		"bench-init -D a=1":                              "need --suite",
	} {
		tool(t, db, line).Run().WantStatus(1).WantStderr(message)
	}
	want(t, db, "select count(*) from library.readers", "3")
}

func TestList(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bench-init", "bench-run"} {
		harness.Command(t, name, "--suite", "list").MustRun().WantStdout("tpcc-like: ", "-D waits=0", "sysbench: ", "read_only", "-D table_size=10000")
	}
}

var suiteHash = regexp.MustCompile(`"suite_hash":"\w+"`)

func TestAnExportedSuiteIsTheBuiltInOne(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "mine")
	harness.Command(t, "bench-init", "--suite", "sysbench", "--export", dir).Env("PGHOST=" + t.TempDir()).MustRun()
	var outcomes []string
	for choice, jobs := range map[string]string{"sysbench": "1", dir: "3"} {
		db := newDB(t)
		tool(t, db, "bench-init -j "+jobs+" --suite "+choice).MustRun()
		loaded := digest(db, "sbtest1")
		run := tool(t, db, "bench-run -t 3 -M simple --random-seed 1 --debug --suite "+choice).MustRun().WantStdout("suite_hash")
		outcomes = append(outcomes, loaded+suiteHash.FindString(run.Stdout)+digest(db, "sbtest1")+statementsOf(run))
	}
	if outcomes[0] != outcomes[1] {
		t.Errorf("they differ:\n%s\n%s", outcomes[0], outcomes[1])
	}
}

func statementsOf(run harness.Result) (sent string) {
	for _, line := range regexp.MustCompile(`sending .*\n`).FindAllString(run.WantStderr("sending").Stderr, -1) {
		sent += line
	}
	return sent
}
