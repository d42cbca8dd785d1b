// Package pgtest runs throwaway PostgreSQL servers for tests, benchmarks and
// the demo.
//
// A Server has its own data directory and loopback port, and is removed when it
// is closed or when the process that started it ends, however that happens. A
// DB is one database on a Server. Under root, servers run as the user nobody.
//
// Most tests need only
//
//	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
//	harness.Command(t, "bench-init", "-s", "1").Env(db.Env()...).MustRun()
//	rows := db.Int("select count(*) from pgbench_accounts")
//
// A test that restarts, crashes or reconfigures its server starts one of its
// own with New. Functions that take a testing.TB fail the test on any error.
package pgtest
