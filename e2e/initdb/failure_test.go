package initdb

import (
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const (
	rowCounts = "select (select count(*) from pgbench_branches), (select count(*) from pgbench_accounts)"
	ourWork   = "from pg_stat_activity where datname = current_database() and application_name = 'bench-init'"
	// endless is a load that no test waits for.
	endless = "-s 10000 "
)

func wantRows(t *testing.T, db *pgtest.DB, want string) {
	t.Helper()
	if got := db.Text(rowCounts); got != want {
		t.Errorf("branches|accounts: got %s, want %s", got, want)
	}
}

func TestInterruptedLoadLeavesNoRows(t *testing.T) {
	t.Parallel()
	for args, state := range map[string]string{"": "what they held before", "-j 3": "All four tables are now empty"} {
		db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
		load := benchInit(t, db, endless+args).Start()
		load.WaitForStderr("\n100000 of")
		load.Signal(syscall.SIGINT)
		load.Wait().WantStatus(2).WantStderr("error: interrupted", state, "-I gvp")
		wantRows(t, db, "0|0")
	}
}

func TestKilledLoadLeavesNoScale(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	load := benchInit(t, db, "-s 100 -j 2 --partitions 100").Start()
	db.WaitFor("select exists (select from pgbench_accounts_1)")
	load.Signal(syscall.SIGKILL)
	load.Wait()
	db.WaitFor("select count(*) = 0 " + ourWork)
	if scale := db.Int("select count(*) from pgbench_branches"); scale != 0 {
		t.Errorf("the partial data set has scale %d", scale)
	}
}

func TestFailedRefill(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	benchInit(t, db, "-I dtg").MustRun()
	db.Exec("alter table pgbench_accounts add constraint few check (aid < 190000)")

	benchInit(t, db, "-I g -s 2").Run().WantStatus(1).WantStderr(`violates check constraint "few"`, "what they held before")
	wantRows(t, db, "1|100000")
	benchInit(t, db, "-I g -s 2 -j 2").Run().WantStatus(1).WantStderr(`violates check constraint "few"`, "All four tables are now empty")
	wantRows(t, db, "0|0")
}

func TestServerCrashDuringLoad(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Oldest})
	db := server.NewDB(t)
	load := benchInit(t, db, endless+"-j 3").Start()
	load.WaitForStderr("\n100000 of")
	pgtest.Must(t, server.Crash())
	load.Wait().WantStatus(2).WantStderr("lost the connection", "No new data set was loaded", "Some accounts may be left")
	pgtest.Must(t, server.Resume())
	wantRows(t, db, "0|0")
}

func TestInterruptedKeysCanBeResumed(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	benchInit(t, db, "-I dtg --partitions 3").MustRun()
	blocker := db.Connect()
	_, err := blocker.Exec(t.Context(), "begin; lock pgbench_accounts_3").ReadAll()
	pgtest.Must(t, err)

	keys := benchInit(t, db, "-I pf -j 2").Start()
	db.WaitFor("select count(*) = 2 from pg_indexes where tablename ~ '^pgbench'")
	db.WaitFor("select count(*) = 1 " + ourWork + " and wait_event_type = 'Lock'")
	keys.Signal(syscall.SIGINT)
	keys.Wait().WantStatus(2).WantStderr("no table got its primary key", "-I pf")
	db.WaitFor("select count(*) = 0 " + ourWork) // cancelled, not left waiting for the lock

	pgtest.Must(t, blocker.Close(t.Context()))
	benchInit(t, db, "-I pf -j 2").MustRun()
	if n := db.Int("select count(*) from pg_indexes where tablename ~ '^pgbench'"); n != 6 {
		t.Errorf("got %d indexes, want 6", n)
	}
}

func TestRefusalsLoseNothing(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	benchInit(t, db, "-I g").Run().WantStatus(1).WantStderr(`relation "pgbench_accounts" does not exist`, "Step t creates the tables")
	benchInit(t, db, "-I dtg").MustRun()
	db.Exec("create role " + db.Name + " login connection limit 2; create view mine as select * from pgbench_tellers")
	for args, want := range map[string]string{
		"":                          "view mine depends on table pgbench_tellers",
		"--index-tablespace fast":   `tablespace "fast" does not exist`,
		"--tablespace fast":         `tablespace "fast" does not exist`,
		"-j 3 -U " + db.Name:        "too many connections",
		"-j 0":                      "-j/--jobs must be in range 1..1024",
		"-s 300000000":              "must be at most 214748364",
		"--partitions 2000000000":   "must be at most 100000",
		"db postgres://u:secret@h/": `(first is "postgres://u:***@h/")`,
	} {
		benchInit(t, db, args).Run().WantStatus(1).WantStderr(want)
	}
	wantRows(t, db, "1|100000")
}
