package pgtest_test

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func TestFailoverOverTLSAndSCRAM(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, TLS: true, SCRAM: true, Settings: map[string]string{"work_mem": "5MB"}})
	db := primary.NewDB(t)
	db.Exec("create table t as select 1 as n")
	pgtest.Must(t, primary.Crash())
	pgtest.Must(t, primary.Resume())

	standby := primary.NewStandby(t)
	replica := standby.DB(t, db.Name)
	db.Exec("insert into t values (2)")
	replica.WaitFor("select count(*) = 2 from t")
	pgtest.Must(t, primary.Stop())
	pgtest.Must(t, standby.Promote())

	got := replica.Text("insert into t values (4); select sum(n), current_setting('ssl'), current_setting('work_mem') from t")
	if want := "7|on|5MB"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	t.Parallel()
	server, err := pgtest.Start(pgtest.Options{Version: pgtest.Oldest})
	pgtest.Must(t, err)
	db := server.DB(t, "postgres")
	if got := db.Int("show server_version_num") / 10000; got != int64(pgtest.Oldest) {
		t.Errorf("started version %d, want %v", got, pgtest.Oldest)
	}
	pgtest.Must(t, server.Close())
	if _, err := db.TryQuery("select 1"); err == nil {
		t.Error("the server still answers")
	}
	if _, err := os.Stat(server.SocketDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the server's folder is still there (%v)", err)
	}
}
