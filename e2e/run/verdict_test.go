package run

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestStatementsAndWaitsSayWhy(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: map[string]string{"shared_preload_libraries": "pg_stat_statements"}})
	tracked := func(t *testing.T) *pgtest.DB {
		db := server.NewDB(t)
		db.Exec(`create schema "Odd Place"; create extension pg_stat_statements schema "Odd Place"`)
		return db
	}

	t.Run("a dropped index", func(t *testing.T) {
		t.Parallel()
		with := tracked(t)
		with.Exec("create table orders as select g as id, g as customer from generate_series(1, 200000) g; create index by_customer on orders (customer); analyze orders")
		without := with.Clone(t)
		without.Exec("drop index by_customer")
		log := scripted(t, with, "\\set c random(1, 200000)\nselect 1;\nselect id from orders where customer = :c;", "-t 10 --repeat 8 --probe statements",
			"--set=max_parallel_workers_per_gather=0", "--target=with="+with.Name, "--target=without="+without.Name).MustRun().Stdout
		output := harness.Command(t, "bench-agg", "--compare", "target", "--format", "json").Stdin(log).MustRun().Stdout
		var row struct {
			Type, Verdict string
			Slower        []result.Cause
		}
		for line := range strings.Lines(output) {
			if pgtest.Must(t, json.Unmarshal([]byte(line), &row)); row.Type == "comparison" {
				break
			}
		}
		if row.Verdict != "worse" || len(row.Slower) == 0 || row.Slower[0].Name != "select id from orders where customer = $1" ||
			*row.Slower[0].New.Blocks < 50**row.Slower[0].Old.Blocks {
			t.Errorf("got %+v in:\n%s", row, output)
		}
	})

	t.Run("only the run's own work", func(t *testing.T) {
		t.Parallel()
		db, other := tracked(t), tracked(t)
		db.Exec("create table t (n int)")
		db.Exec("insert into t values (0), (0)")
		neighbour := scripted(t, other, "select pg_sleep(0.01), 'next door';", "-T 60 --stream window").Start()
		neighbour.WaitForStdout("#run")
		outcome := scripted(t, db, "insert into t values (1), (2);\nselect pg_sleep(0.25);", "-c 2 -t 3 --warmup 10ms --probe all").MustRun()
		outcome.WantStderr("cost of sampling waits: ")
		run := recordings(t, outcome.Stdout)[1]
		got := run.end.Details
		if s := got.Statements; len(s) != 2 || s[0].Query != "select pg_sleep($1)" || s[0].Calls != 6 || s[0].Millis < 1500 || s[0].WALBytes != 0 ||
			s[1].Calls != 6 || s[1].Rows != 12 || s[1].WALBytes == 0 || s[1].BlocksHit == 0 {
			t.Errorf("got %+v", s)
		}
		if slept, most := got.Waits["Timeout/PgSleep"], 2.001*float64(run.end.EndMicros-run.StartMicros)/1e6; slept == 0 || slept > most {
			t.Errorf("two sessions had %.2f s, and the waits %v", most, got.Waits)
		}
		if db.Int(`select sum(calls) from "Odd Place".pg_stat_statements s, pg_database d where dbid = d.oid and datname = current_database() and query like 'create table t%'`) != 1 {
			t.Error("the view was reset")
		}
	})
}

func TestAMissingExtensionIsSaidOnce(t *testing.T) {
	t.Parallel()
	outcome := scripted(t, emptyDB(t), "select 1;", "-t 1 --probe statements --vary @n=1,2,3").MustRun()
	if strings.Count(outcome.Stderr, "CREATE EXTENSION pg_stat_statements") != 1 {
		t.Error(outcome)
	}
	outcome.WantStderr("shared_preload_libraries")
}

func TestAPreloadedLibraryIsNotAskedFor(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{Version: pgtest.Latest, Settings: map[string]string{"shared_preload_libraries": "pg_stat_statements"}})
	scripted(t, server.NewDB(t), "select 1;", "-t 1 --probe statements").MustRun().WantStderr("no statements: run CREATE EXTENSION")
}

func TestShardsShareAShape(t *testing.T) {
	t.Parallel()
	db := emptyDB(t)
	shards := harness.RunShards(t, func() (all []*harness.Cmd) {
		for _, shard := range []string{"0/2", "1/2"} {
			all = append(all, scripted(t, db, "\\set x 1", "-c 3 -j 2 --shape 200ms@0,400ms@0..4000,1400ms@0 --random-seed 1 --run-id shaped --shard "+shard))
		}
		return all
	})
	for i, want := range []int{533, 267} { // two clients and one
		run := onlyRecording(t, shards[i].WantStatus(0).Stdout)
		stray := slices.ContainsFunc(run.transactions, func(tx stream.Transaction) bool {
			due := tx.EndMicros - tx.Latency.Microseconds() - run.StartMicros
			return due < 199_990 || due > 600_010
		})
		if n := len(run.transactions); stray || n < want*8/10 || n > want*12/10 || len(run.Shape) != 3 || run.end.EndMicros-run.StartMicros < 2e6 {
			t.Errorf("shard %d: %d transactions, want about %d, all due in the ramp (stray: %v): %+v %+v", i, n, want, stray, run.Run, run.end)
		}
	}
}
