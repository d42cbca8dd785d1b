package suites

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func sysbench(t *testing.T, db *pgtest.DB, args string) {
	t.Helper()
	tool(t, db, fmt.Sprintf("sysbench --db-driver=pgsql --pgsql-host=%s --pgsql-port=%d --pgsql-user=%s --pgsql-db=%s --tables=2 --table-size=1000 %s",
		pgtest.Host, db.Server.Port, pgtest.User, db.Name, args)).MustRun()
}

func TestSysbenchAndWeRunOnEachOthersTables(t *testing.T) {
	t.Parallel()
	const size = " -D tables=2 -D table_size=1000"
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: map[string]string{"shared_preload_libraries": "pg_stat_statements"}})
	ours, theirs, observer := server.NewDB(t), server.NewDB(t), server.NewDB(t)
	observer.Exec("create extension pg_stat_statements")
	tool(t, ours, "bench-init -j 2 --suite sysbench"+size).MustRun()
	sysbench(t, theirs, "oltp_read_write prepare")

	schema := func(db *pgtest.DB) string {
		dump := harness.Command(t, pgtest.Program(t, pgtest.Latest, "pg_dump"), "--schema-only", "--no-comments").Env(db.Env()...).MustRun().Stdout
		return regexp.MustCompile(`(?m)^\\.*`).ReplaceAllString(dump, "") + db.Text(`select count(*), min(id), max(id),
			array_agg(distinct translate(c || pad, '123456789', '000000000')), (select last_value from sbtest2_id_seq) from sbtest2`)
	}
	if schema(ours) != schema(theirs) {
		t.Errorf("ours:\n%s\ntheirs:\n%s", schema(ours), schema(theirs))
	}

	seen := func(db *pgtest.DB) string {
		return observer.Text(`select regexp_replace(query, '"?sbtest\d"?', 'T') as text, sum(calls) from pg_stat_statements
			where dbid = (select oid from pg_database where datname = '` + db.Name + `') and query ~ '^(BEGIN|COMMIT)|sbtest' and query !~ 'concat'
			group by 1 order by 1`)
	}
	for _, mix := range []string{"read_write", "read_only", "write_only", "point_select", "update_index", "update_non_index", "delete", "insert"} {
		observer.Exec("select pg_stat_statements_reset()")
		sysbench(t, ours, "oltp_"+mix+" --events=20 run")
		tool(t, theirs, "bench-run -t 20 --suite sysbench:"+mix+size).MustRun()
		if original, imitated := seen(ours), seen(theirs); original != imitated || original == "" {
			t.Errorf("%s: sysbench sent\n%s\nand we sent\n%s", mix, original, imitated)
		}
	}
	tool(t, theirs, "bench-run --suite sysbench:read_only").MustRun().WantStderr("but the run draws them up to 10000", "there is an sbtest2")
}
