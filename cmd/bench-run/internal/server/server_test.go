package server

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/wiretest"
	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

func row(columns string) wiretest.Reply { return wiretest.Reply{Row: strings.Split(columns, ",")} }

// connect returns a session with a server that gives the replies in turn, on
// any connection, and then no rows.
func connect(t *testing.T, replies ...wiretest.Reply) (*pgconn.PgConn, *pgconnect.Config) {
	var lock sync.Mutex
	config, err := pgconnect.Target{Database: wiretest.Listen(t, func(string) (reply wiretest.Reply) {
		lock.Lock()
		defer lock.Unlock()
		if len(replies) > 0 {
			reply, replies = replies[0], replies[1:]
		}
		return reply
	})}.Config("test")
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pgconnect.Connect(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return conn, config
}

func TestInspect(t *testing.T) {
	for _, c := range []struct {
		branches, accounts wiretest.Reply
		want               Dataset
		err, hint          string
	}{
		{branches: row("7"), accounts: row(",t,0"), want: Dataset{Scale: 7}},
		{branches: row("7"), accounts: row(",f,0"), want: Dataset{Scale: 7, Unindexed: true}},
		{branches: row("2"), accounts: row("h,f,4"), want: Dataset{Scale: 2, PartitionMethod: "hash", Partitions: 4}},
		{branches: row("2"), accounts: wiretest.Reply{Code: "42703"}, want: Dataset{Scale: 2}},
		{branches: row("2"), err: "no pgbench_accounts table", hint: "load them"},
		{branches: wiretest.Reply{Code: undefinedTable}, err: "could not count number of branches", hint: "load them"},
		{branches: wiretest.Reply{Code: "42501"}, err: "refused with 42501"},
	} {
		conn, _ := connect(t, c.branches, c.accounts)
		got, err := Inspect(t.Context(), conn, "load them")
		failure, failed := errors.AsType[*cli.Error](err)
		if got != c.want || (err != nil) != (c.err != "") || failed && (!strings.Contains(err.Error(), c.err) || failure.Hint != c.hint) {
			t.Errorf("%+v: got %+v, %#v", c, got, err)
		}
	}
}

// In each case the clients committed a delta of 10 and got no answer for one of
// 20, with checksums 79 and 149. The tables start with one row and 100 in each.
func TestCheck(t *testing.T) {
	for _, c := range []struct{ after, found, want string }{
		{"110,110,110,2,110,84,9", "0,0", "check passed: the balances agree with the history, and all 1 acknowledged commits are there; of 1 commits in doubt, 0 had happened"},
		{"130,130,130,3,130,233,9", "1,149", "commits are there; of 1 commits in doubt, 1 had happened"},
		{"120,120,120,2,120,154,9", "1,149", "check failed: 1 of 1 acknowledged commits are lost"},
		{"110,110,110,3,110,84,9", "0,0", "check failed: pgbench_history has 1 rows that no client"},
		{"110,110,110,2,110,85,9", "0,0", "check failed: the new rows of pgbench_history are not those"},
		{"110,100,110,2,110,84,9", "0,0", "check failed: the balances of pgbench_tellers moved by 0, but the history adds up to 10;"},
	} {
		conn, config := connect(t, row("100,100,100,1,100,5,1"), row(c.after), row(c.found))
		var symbols expr.Symbols
		ledger, err := NewLedger(t.Context(), conn, &symbols)
		if err != nil {
			t.Fatal(err)
		}
		variables := expr.NewEnv(&symbols, random.New(1), io.Discard)
		for name, value := range map[string]int64{"aid": 1, "bid": 1, "tid": 1, "delta": 10} {
			variables.SetInt(name, value)
		}
		ledger.Committed(variables)
		variables.SetInt("delta", 20)
		ledger.MayHaveCommitted(variables)
		if got, err := ledger.Check(t.Context(), config); err != nil || !strings.Contains(got.String(), c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.after, got, err, c.want)
		}
	}
}

func TestTheProbeWarnsOnceAndZeroesAWaitThatIsOver(t *testing.T) {
	waiting := true
	config, err := pgconnect.Target{Database: wiretest.Listen(t, func(sql string) wiretest.Reply {
		switch {
		case sql == Marked(settingsSQL):
			return row("fsync,off")
		case strings.Contains(sql, "pg_stat_database"):
			return wiretest.Reply{Code: "42501"}
		case sql == Marked(waitsSQL) && waiting:
			waiting = false
			return row("Lock/tuple,3")
		}
		return wiretest.Reply{}
	})}.Config("test")
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	probe, err := NewProbe(t.Context(), config, func(w warning.Warning) { stderr.WriteString(w.Text) })
	if err != nil {
		t.Fatal(err)
	}
	defer probe.Close()
	got := fmt.Sprint(probe.Settings, probe.Read(t.Context(), nil), probe.Read(t.Context(), nil))
	if want := "map[fsync:off] map[active_sessions:Lock/tuple:3] map[active_sessions:Lock/tuple:0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if strings.Count(stderr.String(), "goes without commits and buffers") != 1 {
		t.Errorf("warnings: %q", &stderr)
	}
}
