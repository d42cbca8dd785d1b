package run

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// recipe prepares the first block under a heading of docs/experiments.md, with
// the pairs of texts that shorten it.
func recipe(t *testing.T, heading string, shorter ...string) *harness.Cmd {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "experiments.md"))
	pgtest.Must(t, err)
	block := regexp.MustCompile("(?s)### " + heading + ".*?```shell\n(.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("there is no recipe %q", heading)
	}
	return harness.Shell(t, `PATH=$PATH:$1`+"\n"+strings.NewReplacer(shorter...).Replace(string(block[1])), pgtest.Shared(t, pgtest.Latest).BinDir).Dir(t.TempDir())
}

func TestTheRecipeForTwoVersions(t *testing.T) {
	t.Parallel()
	old := pgtest.Shared(t, pgtest.Oldest).NewDB(t)
	recipe(t, "Two server versions", "-s 100", "-s 1", "-c 16", "-c 1", "-T 30 --warmup 10 --repeat 8", "-t 5 --warmup 10ms --repeat 2").
		Env("OLD="+old.URL(), "NEW="+emptyDB(t).ConnInfo()).MustRun().WantStdout("compare target=new with old", "2 rounds", "differs: version server", "# verdict ")
}

func TestTheRecipeForAnIndex(t *testing.T) {
	t.Parallel()
	shop := emptyDB(t)
	shop.Exec("create table orders as select 1 as customer; create table used (n int primary key)")
	// Only a fresh copy with the right indexes lets this pass.
	script := harness.WriteFile(t, "orders.sql", "insert into used values (1);\nselect count(*) as n from pg_indexes where tablename = 'orders' \\gset\n\\shell echo indexes :n\n")
	result := recipe(t, "With and without an index", "orders.sql", script, "-c 4 -T 30 --warmup 10 --repeat 8", "-t 1 --repeat 2").
		Env(shop.Env()...).Env("SHOP=" + shop.Name).MustRun().WantStdout("compare index=with with without")
	if got := strings.Join(regexp.MustCompile(`indexes \d`).FindAllString(result.Stderr, -1), ", "); got != "indexes 0, indexes 1, indexes 1, indexes 0" {
		t.Errorf("got %s in %s", got, result)
	}
}

func TestTheRecipeForAReplica(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest})
	primary, dir := loaded(t, server), t.TempDir()
	replica := server.NewStandby(t).DB(t, primary.Name)
	recipe(t, "Writes on a primary", "-c 8", "-c 1", "-R 500", "-R 50", "-R 2000", "-R 50", "-T 30", "-T 1").Dir(dir).
		Env("PRIMARY="+primary.URL(), "REPLICA="+replica.URL()).MustRun()
	report, err := os.ReadFile(filepath.Join(dir, "replication.html"))
	pgtest.Must(t, err)
	for _, want := range []string{"simple-update", "select-only", "replication lag"} {
		if !strings.Contains(strings.ToLower(string(report)), want) {
			t.Errorf("the report lacks %q", want)
		}
	}
}
