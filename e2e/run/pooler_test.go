package run

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// startPooler returns the connection string of a PgBouncer that pools by
// transaction, unless the settings say otherwise.
func startPooler(t *testing.T, db *pgtest.DB, settings ...string) string {
	return db.StartPgBouncer(harness.Require(t, "pgbouncer", "pgbouncer"), settings...)
}

func TestSessionSetUpThatAPoolerWouldLoseStopsTheRun(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	const showsSetting = "select current_setting('work_mem') as now \\gset\n\\assert :now = "
	setting := harness.WriteFile(t, "init.sql", "\\set a 1\nSET work_mem = '77MB';")
	stateless := harness.WriteFile(t, "init.sql", "SET TIME ZONE 'Asia/Tokyo';\nselect 7 as seven \\gset")

	for _, order := range []string{"server_round_robin = 0", "server_round_robin = 1"} {
		pooler := startPooler(t, db, "default_pool_size = 2", order)
		scripted(t, db, "select pg_sleep(0.01);", "-c2 -t2", pooler).MustRun() // The pool now has two sessions.
		scripted(t, db, "select 1 \\dataset rows\nselect 1;", "--session-init", setting, pooler).Run().WantStatus(1).
			WantStderr("init.sql:2: this session set-up cannot hold, because a pooler switches", "ALTER ROLE")
		scripted(t, db, "select 1;", "--vary work_mem=77MB,78MB", pooler).Run().WantStatus(1).WantStderr("pooler")

		// Nothing was left in the pool, and set-up that needs no session still runs.
		scripted(t, db, showsSetting+"'4MB' and :seven = 7", "-c4 -t5 --session-init", stateless, pooler).MustRun()
	}

	bySession := startPooler(t, db, "pool_mode = session")
	scripted(t, db, showsSetting+"'77MB'", "-c2 -t5 --session-init", setting, bySession).MustRun()
}

func TestPreparedStatementsThatAPoolerLosesAreExplained(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	const hint = "max_prepared_statements"
	pooler := startPooler(t, db, append(withoutPreparedStatements(t), "default_pool_size = 2", "server_round_robin = 1")...)
	scripted(t, db, "select pg_sleep(0.01);", "-c2 -t2", pooler).MustRun() // The pool now has two sessions.
	scripted(t, db, "select 1;", "-M prepared", pooler).Run().WantStatus(2).WantStderr("does not exist", hint)

	// Another client's statement of the same name is never run.
	pooler = startPooler(t, db, append(withoutPreparedStatements(t), "default_pool_size = 1")...)
	scripted(t, db, "select 1;", "-M prepared", pooler).MustRun()
	scripted(t, db, "select 2;", "-M prepared --continue-on-error", pooler).Run().WantStatus(2).WantStderr("already exists", hint, "processed: 0/")

	for _, script := range []string{"select nonsense;", "select 1;\ndeallocate all;"} {
		result := scripted(t, db, script, "-M prepared").Run().WantStatus(2).WantStderr("does not exist")
		if strings.Contains(result.Stderr, hint) {
			t.Errorf("a pooler is blamed where there is none: %v", result)
		}
	}
}

// withoutPreparedStatements returns the settings under which the installed
// PgBouncer behaves as all did before 1.21.
func withoutPreparedStatements(t *testing.T) []string {
	version := harness.Command(t, harness.Require(t, "pgbouncer", "pgbouncer"), "--version").MustRun().Stdout
	var major, minor int
	_, err := fmt.Sscanf(version, "PgBouncer %d.%d", &major, &minor)
	pgtest.Must(t, err)
	if major == 1 && minor < 21 {
		return nil
	}
	return []string{"max_prepared_statements = 0"}
}
