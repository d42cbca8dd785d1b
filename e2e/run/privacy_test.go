package run

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// wantOnlyOnStderr requires a value to be shown to the user, and not to be recorded.
func wantOnlyOnStderr(t *testing.T, result harness.Result, value string) {
	t.Helper()
	if result.Stdout == "" || strings.Contains(result.Stdout, value) || !strings.Contains(result.Stderr, value) {
		t.Errorf("want %s on standard error alone: %v", value, result)
	}
}

func TestALoggedValueStaysOutOfTheStreamAndTheReport(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table users (id int, email text, age int)")
	suite := captured(t, "error-value.log")
	result := benchRun(t, db, "-t4 --suite", suite).Run()
	wantOnlyOnStderr(t, result, "@corp.com")
	report := harness.Command(t, "bench-plot", "--format", "html").Stdin(result.Stdout).Run().WantStdout("invalid text representation")
	if strings.Contains(report.Stdout, "@corp.com") {
		t.Error("the report has an address")
	}
	for _, plan := range []string{"", "--repeat 2"} {
		wantOnlyOnStderr(t, benchRun(t, db, plan+" -t4 --stream=none --suite", suite).Run().WantStdout("error 22P02: "), "@corp.com")
	}
}

func TestNoKindOfFailureRecordsAValue(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table users (email text primary key, age int not null); insert into users values ('alice@corp.com', 31337)")
	const value, fetch = "alice@corp.com", "select email, age from users \\gset\n"

	for _, script := range []string{
		"insert into users select * from users;", // The value is in a DETAIL line.
		"select email::int from users;",
		fetch + "DO $$ begin raise exception 'no :email'; end $$;",
		fetch + `\set a :email + 1`,
		fetch + `\sleep :email`,
	} {
		wantOnlyOnStderr(t, scripted(t, db, script, "-t1").Run().WantStatus(2).WantStdout(stream.EventClientAborted), value)
	}

	for _, options := range []string{"-t1", "-t1 --continue-on-error"} {
		result := scripted(t, db, fetch+`\assert :age < 18`, options).Run().WantStatus(3).WantStdout("script.sql:2: assertion failed")
		wantOnlyOnStderr(t, result, "is 31337")
	}

	failingInit := harness.WriteFile(t, "init.sql", "select email::int from users;")
	wantOnlyOnStderr(t, scripted(t, db, "select 1;", "-C --session-init", failingInit).Run().WantStatus(2), value)

	// The set-up fails only in the second run, so the stream says why that was not made.
	laterInit := harness.WriteFile(t, "init.sql", "\\if :n = 2\nselect email::int from users;\n\\endif")
	wantOnlyOnStderr(t, scripted(t, db, "select :n;", "-t1 --vary :n=1,2 --session-init", laterInit).Run().WantStatus(2), value)

	checked := writeSuite(t, map[string]string{
		"suite.ini":        oneScriptManifest,
		"scripts/work.sql": "select 1;",
		"checks/none.sql":  "select email from users;",
	})
	wantOnlyOnStderr(t, benchRun(t, db, "--check --suite", checked).Run().WantStatus(3).WantStdout("is broken by 1 row"), value)
}

func TestAnErrorIsRecordedByItsObjects(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	db.Exec("create table users (id int primary key, age int not null); insert into users values (1, 1)")
	const script = "\\if sequence() = 1\ninsert into users values (1, 1);\n\\else\ninsert into users values (2, null);\n\\endif"
	errors := onlyRecording(t, scripted(t, db, script, "-t3 --continue-on-error").MustRun().Stdout).failures()
	duplicate, missing := errors["23505"], errors["23502"]
	if duplicate.Count != 1 || duplicate.Constraint != "users_pkey" || duplicate.Table != "users" ||
		!strings.HasPrefix(duplicate.Example, "unique violation (SQLSTATE 23505, constraint users_pkey, table users) in line 2 of ") {
		t.Errorf("got %+v", duplicate)
	}
	if missing.Count != 2 || missing.Table != "users" || missing.Column != "age" {
		t.Errorf("got %+v", missing)
	}
}

func TestStepsAndStatementsAreRecordedWithoutPasswords(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: map[string]string{"shared_preload_libraries": "pg_stat_statements"}})
	db := server.NewDB(t)
	db.Exec("create extension pg_stat_statements; create role app")
	const script = `alter role app password 'hunter2';
		alter role app password $x$hunter2$x$;
		DO $$ begin alter role app password 'hunter2'; end $$;
		select length('postgres://app:hunter2@db/shop');
		\set password 'hunter2'`
	result := scripted(t, db, script, "-t1 -r --probe statements").MustRun().WantStdout("alter role app password '***'", `"query":"DO $1"`)
	if strings.Contains(result.Stdout, "hunter2") {
		t.Errorf("the password is in the stream:\n%s", result.Stdout)
	}
	if strings.Contains(result.Stderr, "hunter2") {
		t.Errorf("the password is in the summary:\n%s", result.Stderr)
	}
}
