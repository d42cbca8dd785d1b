package initdb

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func TestRowsArriveFrozen(t *testing.T) {
	t.Parallel()
	for _, args := range []string{"", "-j 2", "--partitions 2", "--partitions 2 --partition-method hash -j 2"} {
		db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
		benchInit(t, db, "-I dtg "+args).MustRun()
		// Bit 0x0300 of the infomask marks a frozen row.
		got := db.Text(`create extension pageinspect;
			select bool_and(t_infomask & 768 = 768) from pg_class, heap_page_items(get_raw_page(relname::text, 0))
			where relname ~ '^pgbench_[abt]' and relkind = 'r'`)
		if got != "t" {
			t.Errorf("%q: all rows frozen: %s", args, got)
		}
	}
}

func TestAllTablesAreUnloggedWithPartitionsToo(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	benchInit(t, db, "-I t --partitions 2 --unlogged-tables").MustRun()
	if got := db.Text("select relpersistence, count(*) from pg_class where relname ~ '^pgbench' and relkind = 'r' group by 1"); got != "u|5" {
		t.Errorf("got %s, want 5 unlogged tables", got)
	}
}

func TestDryRunPrintsSQLThatWorks(t *testing.T) {
	t.Parallel()
	const args = "-I dtGvpf --partitions 2 -j 2"
	server := pgtest.Shared(t, pgtest.Latest)
	printed, loaded := server.NewDB(t), server.NewDB(t)
	script := benchInit(t, printed, args+" --dry-run").MustRun().Stdout
	if n := printed.Int("select count(*) from pg_tables where schemaname = 'public'"); n != 0 {
		t.Fatalf("--dry-run made %d tables", n)
	}
	harness.Command(t, pgtest.Program(t, pgtest.Latest, "psql"), "-X", "-v", "ON_ERROR_STOP=1").Env(printed.Env()...).Stdin(script).MustRun()
	benchInit(t, loaded, args).MustRun()
	wantSame(t, contents(t, printed), contents(t, loaded))
}

func TestProgressBarOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	db := pgtest.Shared(t, pgtest.Latest).NewDB(t)
	terminal := harness.NewTerminal(t)
	benchInit(t, db, "-I dtg").Env("TERM=xterm").On(terminal).MustRun()
	terminal.WaitFor("pgbench_accounts [####################] 100%  ETA 0s")

	piped := benchInit(t, db, "-I g").MustRun().WantStderr("100000 of 100000 tuples (100%) of pgbench_accounts done")
	if piped.Stdout != "" || strings.ContainsAny(piped.Stderr, "\r\x1b") {
		t.Errorf("want plain lines on stderr only\n%v", piped)
	}
}
