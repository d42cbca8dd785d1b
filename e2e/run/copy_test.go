package run

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const listCopies = `select datname from pg_database where datname like 'benchpipe\_copy\_%' order by 1`

// The cases share a server of their own and take turns, since each looks at all its databases.
func TestCopy(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, SCRAM: true})
	for _, test := range []struct {
		name string
		run  func(t *testing.T, db, outside *pgtest.DB)
	}{
		{"each run has its own", eachRunHasItsOwnCopy},
		{"settings and privileges", copyHasSettingsAndPrivileges},
		{"an owner who is no superuser", anOwnerGetsCustomSettings},
		{"before-each", beforeEachActsOnTheCopy},
		{"shards", shardsShareOneCopy},
		{"interrupt", interruptRemovesTheCopy},
		{"leftovers", onlyCopiesOfTheDeadAreRemoved},
		{"failures", failedCopyRunsNothing},
	} {
		t.Run(test.name, func(t *testing.T) {
			db := server.NewDB(t)
			db.Exec("create table t (id int primary key)")
			outside := server.DB(t, "postgres")
			test.run(t, db, outside)
			if rows := db.Int("select count(*) from t"); rows != 0 {
				t.Errorf("the original has gained %d rows", rows)
			}
			if left := outside.Text(listCopies); left != "" {
				t.Errorf("copies are left: %s", left)
			}
		})
	}
}

// insertOnce fails on a database on which it has run before.
const insertOnce = "insert into t values (:client_id)"

func eachRunHasItsOwnCopy(t *testing.T, db, _ *pgtest.DB) {
	result := scripted(t, db, insertOnce, "--copy -t 1 -c 1,2 --repeat 2").MustRun()
	runs := recordings(t, result.Stdout)
	if len(runs) != 4 {
		t.Fatalf("want 4 runs:\n%s", result)
	}
	for _, run := range runs {
		if run.Settings["database"] != db.Name || run.Settings["copy"] != "true" {
			t.Errorf("want the original's name and copy, got %v", run.Settings)
		}
	}
}

func copyHasSettingsAndPrivileges(t *testing.T, db, outside *pgtest.DB) {
	outside.Exec(fmt.Sprintf(`create role "Shop Owner"; create role reader;
		alter database %[1]s owner to "Shop Owner";
		alter database %[1]s connection limit 40;
		revoke connect on database %[1]s from public;
		grant connect, create on database %[1]s to reader with grant option;
		alter database %[1]s set search_path = "$user", "Odd, Name", public;
		alter database %[1]s set app.motto = 'it''s a=b; \';
		alter database %[1]s set work_mem = '7MB';
		alter role postgres in database %[1]s set work_mem = '9MB';
		alter role reader in database %[1]s set search_path = ''`, db.Name))
	const properties = `select datdba::regrole, datconnlimit, array(select unnest(datacl)::text order by 1),
		array(select setrole || setconfig::text from pg_db_role_setting where setdatabase = d.oid order by 1), current_setting('work_mem')
		from pg_database d where datname = current_database()`
	want := db.Text(properties)
	scripted(t, db, insertOnce, "--copy -t 1", "--before-each", `"$PSQL" -XAtc "$SQL"`).
		Env("PSQL="+pgtest.Program(t, pgtest.Latest, "psql"), "SQL="+properties).MustRun().WantStderr(want, "|9MB")
}

func anOwnerGetsCustomSettings(t *testing.T, db, outside *pgtest.DB) {
	db.Exec(fmt.Sprintf(`create role keeper login createdb password 'keeper'; create role clerk;
		alter database %[1]s owner to keeper;
		alter database %[1]s set work_mem = '7MB';
		alter database %[1]s set app.key = 'it''s a=secret \';
		alter database %[1]s set app.tenant = 'database';
		alter role keeper in database %[1]s set app.tenant = 'both';
		alter role keeper set app.tenant = 'role';
		alter database %[1]s set app.region = 'database';
		alter role keeper set app.region = 'role';
		alter database %[1]s set app.mode = 'database';
		alter role clerk in database %[1]s set work_mem = '9MB'`, db.Name))
	const settings = `concat_ws('|', current_setting('work_mem'), current_setting('app.key'),
		current_setting('app.tenant'), current_setting('app.region'), current_setting('app.mode'))`
	const want = `7MB|it's a=secret \|both|role|option`
	copyAsKeeper := func() harness.Result {
		const script = "select 1 / (" + settings + " = $$" + want + "$$)::int"
		return scripted(t, db, script, "--copy -t 1 -U keeper", "--before-each", `"$PSQL" -XAtc "$SQL"`).
			Env("PGPASSWORD=keeper", "PGOPTIONS=-c app.mode=option", "PSQL="+pgtest.Program(t, pgtest.Latest, "psql"), "SQL=select "+settings).Run()
	}
	result := copyAsKeeper().WantStatus(0).WantStderr(want).WantStdout("\tok\t")
	if strings.Contains(result.Stdout, "secret") {
		t.Errorf("the stream has a custom setting:\n%s", result)
	}

	// An extension may define a setting that is not known until it is loaded.
	outside.Exec("alter database " + db.Name + " set plpgsql.variable_conflict = use_column")
	const grant = `GRANT SET ON PARAMETER "plpgsql.variable_conflict" TO keeper`
	copyAsKeeper().WantStatus(1).WantStderr("its setting plpgsql.variable_conflict", grant)
	outside.Exec(grant)
	copyAsKeeper().WantStatus(0)
}

func beforeEachActsOnTheCopy(t *testing.T, db, _ *pgtest.DB) {
	// Only a service leads to the server, and the password is for the original alone.
	folder := t.TempDir()
	service := fmt.Sprintf("[shop]\nhost=%s\nport=%d\nuser=%s\ndbname=%s\n", pgtest.Host, db.Server.Port, pgtest.User, db.Name)
	pgtest.Must(t, os.WriteFile(filepath.Join(folder, "services"), []byte(service), 0o600))
	pgtest.Must(t, os.WriteFile(filepath.Join(folder, "passwords"), fmt.Appendf(nil, "*:*:%s:*:%s\n", db.Name, db.Server.Password), 0o600))
	psql := pgtest.Program(t, pgtest.Latest, "psql")
	script := harness.WriteFile(t, "script.sql", "\\shell "+psql+" -Xqc 'insert into t values (2)'\nselect 1 / (count(*) = 2)::int from t")
	harness.Command(t, "bench-run", "--copy", "-n", "-t", "1", "-f", script, "--before-each", psql+" -Xqc 'insert into t values (1)'").
		Env("PGSERVICE=shop", "PGSERVICEFILE="+filepath.Join(folder, "services"), "PGPASSFILE="+filepath.Join(folder, "passwords")).MustRun()

	scripted(t, db, insertOnce, "--copy --before-each false").Run().WantStatus(2)
}

func shardsShareOneCopy(t *testing.T, db, _ *pgtest.DB) {
	// Each client waits for the other's row.
	const script = insertOnce + `;
		do $$ begin while (select count(*) from t) < 2 loop perform pg_sleep(0.01); end loop; end $$`
	var shards []*harness.Process
	for shard := range 2 {
		shards = append(shards, scripted(t, db, script, fmt.Sprintf("--copy -c 2 -t 1 --repeat 2 --timeout 20s --run-id copied --shard %d/2", shard)).Start())
	}
	for _, shard := range shards {
		shard.Wait().WantStatus(0)
	}
}

func interruptRemovesTheCopy(t *testing.T, db, outside *pgtest.DB) {
	running := scripted(t, db, "select pg_sleep(0.05)", "--copy -T 60").Start()
	outside.WaitFor(`select count(*) > 0 from pg_stat_activity where wait_event = 'PgSleep'`)
	running.Signal(syscall.SIGINT)
	running.Wait().WantStatus(2)

	// A session in the original keeps the server waiting in the middle of the copy.
	db.Connect()
	copying := scripted(t, db, insertOnce, "--copy").Start()
	outside.WaitFor(`select count(*) > 0 from pg_stat_activity where query like 'create database%' and state = 'active'`)
	copying.Signal(syscall.SIGINT)
	copying.Wait().WantStatus(2)
}

func onlyCopiesOfTheDeadAreRemoved(t *testing.T, db, outside *pgtest.DB) {
	// During --before-each the owner has no session at all.
	owner := scripted(t, db, insertOnce, "--copy", "--before-each", "echo waiting; sleep 60").Start()
	owner.WaitForStderr("waiting")
	name := outside.Text(listCopies)
	next := func() harness.Result { return scripted(t, db, insertOnce, "--copy -t 1").MustRun() }
	next()
	if left := outside.Text(listCopies); left != name {
		t.Fatalf("want the live owner's %s, got %q", name, left)
	}

	owner.Signal(syscall.SIGKILL)
	owner.Wait()
	stem := name[:len(name)-len("random")]
	unmarked := stem + "aaaaaa"
	unfinished := stem + "bbbbbb"
	foreign := "benchpipe_copy_000000000000" + name[len("benchpipe_copy_000000000000"):]
	outside.Exec("create database " + unmarked)
	outside.Exec("create database " + unfinished + " allow_connections false")
	outside.Exec("create database " + foreign)
	outside.Exec("comment on database " + foreign + " is 'bench-run --copy: elsewhere'")
	next().WantStderr("removed the copy "+name, "removed the copy "+unfinished, foreign+" is from another machine")
	outside.Exec("drop database " + unmarked)
	outside.Exec("drop database " + foreign)
}

func failedCopyRunsNothing(t *testing.T, db, outside *pgtest.DB) {
	outside.Exec("create role guest login password 'guest'")
	db.Exec("grant all on t to guest")
	scripted(t, db, insertOnce, "--copy -U guest").Env("PGPASSWORD=guest").Run().
		WantStatus(1).WantStderr("could not copy", "permission denied", "CREATEDB")
	scripted(t, db, insertOnce, "--copy --in-place").Run().WantStatus(1).WantStderr("contradict")

	// The status is the same when another target has already had its run.
	session := db.Connect()
	free := db.Server.NewDB(t)
	free.Exec("create table t (id int)")
	result := scripted(t, db, insertOnce, "--copy -t 1 --target free="+free.Name+" --target busy="+db.Name).Run()
	result.WantStatus(1).WantStderr("target busy: could not copy", "being accessed by other users")
	if strings.Contains(result.Stdout, `"target":"busy"`) {
		t.Errorf("the busy target had a run:\n%s", result)
	}
	pgtest.Must(t, session.Exec(t.Context(), "select").Close())
}
