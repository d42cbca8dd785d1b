package capture

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const (
	durations = "log_min_duration_statement = 0"
	arrivals  = "log_statement = 'all'"
	sampled   = "log_transaction_sample_rate = 0.5"
)

func TestCapture(t *testing.T) {
	server := newServer(t)
	t.Parallel()
	for name, test := range map[string]func(*testing.T, *pgtest.DB){
		"pgbench simple":     func(t *testing.T, db *pgtest.DB) { pgbench(t, db, "simple", sampled) },
		"pgbench extended":   func(t *testing.T, db *pgtest.DB) { pgbench(t, db, "extended", arrivals) },
		"pgbench prepared":   func(t *testing.T, db *pgtest.DB) { pgbench(t, db, "prepared", arrivals, durations) },
		"sysbench":           sysbench,
		"pgx":                pgxProgram,
		"pipelines":          pipelines,
		"awkward statements": awkwardStatements,
		"the server's lexer": spellings,
		"applications":       applications,
		"fresh keys":         freshKeys,
		"unfaithful mixes":   unfaithfulMixes,
		"search paths":       searchPaths,
		"sample logs":        sampleLogs,
		"subtle, timed":      func(t *testing.T, db *pgtest.DB) { subtleSession(t, db, durations) },
		"subtle, on arrival": func(t *testing.T, db *pgtest.DB) { subtleSession(t, db, arrivals) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server.NewDB(t))
		})
	}
}

func pgbench(t *testing.T, db *pgtest.DB, mode string, logging ...string) {
	harness.Command(t, "bench-init").Env(db.Env()...).MustRun()
	r := record(t, db, logging, func() {
		harness.Command(t, pgtest.Program(t, pgtest.Latest, "pgbench"), "-n", "-M", mode, "-c", "2", "-t", "60").Env(db.Env()...).MustRun()
	})
	scripts := r.files("scripts/*")
	if len(scripts) != 1 || strings.Count(scripts["update-pgbench_accounts.sql"], ";\n") != 7 {
		t.Errorf("want one script of seven statements, got %v", scripts)
	}
	r.wantTheSame(100)
}

func sysbench(t *testing.T, db *pgtest.DB) {
	run := func(command string) {
		harness.Command(t, "sysbench", "oltp_read_write", "--db-driver=pgsql", "--pgsql-host="+pgtest.Host, fmt.Sprint("--pgsql-port=", db.Server.Port),
			"--pgsql-user="+pgtest.User, "--pgsql-db="+db.Name, "--tables=2", "--table-size=500", "--rand-seed=1", "--events=100", command).MustRun()
	}
	run("prepare")
	r := record(t, db, []string{durations}, func() { run("run") })
	if scripts := r.files("scripts/*"); len(scripts) != 1 {
		t.Errorf("want one script, got %v", scripts)
	}
	r.wantTheSame(200)
}

func pgxProgram(t *testing.T, db *pgtest.DB) {
	db.Exec("create table notes (id int, body text, tags text[], at timestamptz)")
	r := record(t, db, []string{durations}, func() {
		conn, err := pgx.Connect(t.Context(), db.ConnInfo())
		pgtest.Must(t, err)
		defer conn.Close(t.Context())
		exec := func(sql string, args ...any) {
			_, err := conn.Exec(t.Context(), sql, args...)
			pgtest.Must(t, err)
		}
		exec("set work_mem = '5MB'")
		for i := range 60 {
			exec("begin")
			for line := range 1 + i%3 {
				exec("insert into notes (id, body, tags, at)\n values ($1, $2, $3, now())", i, []any{nil, "it's\n\\shell :x é", ""}[line], []string{"a b", `"`})
			}
			exec("select count(*) from notes where id = any($1)", slices.Repeat([]int{i}, 1+i%7))
			exec("commit")
		}
	})
	const bodies = "select string_agg(distinct coalesce(body, 'NULL') || tags::text, '|') from notes"
	want := db.Text(bodies)
	db.Exec("truncate notes")
	if r.wantTheSame(300); db.Text(bodies) != want {
		t.Errorf("the replay wrote %q, want %q", db.Text(bodies), want)
	}
}

// pipelines sends pairs of updates that share a transaction without BEGIN, and others that do not.
func pipelines(t *testing.T, db *pgtest.DB) {
	db.Exec("create table a (n int); create table b (n int)")
	r := record(t, db, []string{durations}, func() {
		conn, err := pgx.Connect(t.Context(), db.ConnInfo())
		pgtest.Must(t, err)
		defer conn.Close(t.Context())
		for i := range 5 {
			var batch pgx.Batch
			batch.Queue("update a set n = $1", i)
			batch.Queue("update b set n = $1", i)
			pgtest.Must(t, conn.SendBatch(t.Context(), &batch).Close())
			_, err := conn.Exec(t.Context(), "delete from b where n = $1", i)
			pgtest.Must(t, err)
		}
	})
	scripts := r.files("scripts/*")
	const pair = "BEGIN;\nupdate a set n = :'n_1';\nupdate b set n = :'n_1';\nCOMMIT;\n"
	if len(scripts) != 2 || !strings.HasSuffix(scripts["update-a.sql"], pair) || strings.Contains(scripts["delete-b.sql"], "BEGIN") {
		t.Errorf("got %v", scripts)
	}
}

func awkwardStatements(t *testing.T, db *pgtest.DB) {
	db.Exec(`create table t (id int primary key, n numeric, s text, d date, j jsonb, a int[], "a:b" int); create table pair (k int, v text);
		create unique index on pair (k) where v = 'one'; insert into t values (0, 1, 'x', now(), '{}', '{1}', 1)`)
	r := record(t, db, []string{durations}, func() {
		for i := 1; i <= 3; i++ {
			var sql []string
			for _, format := range []string{
				"select s, count(*), sum(case when id > #.5 then # else 0 end) from t group by 1 order by 2 desc limit # offset #",
				"select n::numeric(10,2), cast(# as varchar(5)), d + #, current_date - #, now() - interval '1 day', interval '#' hour, timestamp with time zone '2030-01-0#' from t",
				"select date_trunc('day', d), to_char(d, 'HH24:MI'), id / 10 from t where s <> 'v#' group by date_trunc('day', d), to_char(d, 'HH24:MI'), id / 10",
				`select j -> #, j ->> 'k', a[#], a[1:id], "a:b", concat('#', s), json_build_object('k', #), # + #, -#, abs(-#), 'x#' is null, x'1f' from t`,
				"select distinct on (s || 'x') s || 'x' from t, generate_series(1, #) where 1 = 1 and id between 0 and # and s like 'v#%' escape '!' order by s || 'x' fetch first # rows only",
				"select * from (values (#, 'a'), (2, 'b')) v (k, s) where k in (@) and s not in ('a#') and array[k] <@ array[@] and extract(year from now()) > #",
				"insert into pair (k, v) values (#, 'one') on conflict (k) where v = 'one' do update set v = 'one'",
				"begin; set local statement_timeout = '5s'; set local app.who = 'u#'; update t set n = n * 1.#, s = null where id = 0; commit",
				"update t set s = v.s from (values " + strings.Repeat("(#, null), ", i-1) + "(0, 'v#'::varchar(5))) v (id, s) where t.id = v.id and t.id <> #.5 and t.id < 500000000#",
				"insert into pair values " + strings.Repeat("(#, 'a\"b'), ", i-1) + "(#, null)",
				"insert into t (id, j, a, d) values " + strings.Repeat("(-#, '{\"k\": 1}', '{}', now()), ", min(i-1, 1)) + "(#, '[]', '{1,2}', now())",
			} {
				sql = append(sql, "-c", strings.NewReplacer("#", fmt.Sprint(i), "<@", "<@", "@", strings.Repeat("1, ", i)+"2").Replace(format))
			}
			harness.Command(t, pgtest.Program(t, pgtest.Latest, "psql"), append(sql, "-v", "ON_ERROR_STOP=1")...).Env(db.Env()...).MustRun()
		}
	})
	if !strings.Contains(r.report, "(100.0%)") || len(r.files("scripts/*")) != 11 {
		t.Fatalf("want eleven scripts that cover everything:\n%s", r.report)
	}
	for _, mode := range []string{"simple", "extended", "prepared"} {
		r.run(mode, 200).WantStdout(noFailure)
	}
}

// spellings writes random literals amid comments, and requires the values that the server found.
func spellings(t *testing.T, db *pgtest.DB) {
	db.Exec("create table seen (n serial, v text)")
	random := rand.New(rand.NewPCG(1, 2))
	some := func(pieces ...string) (text string) {
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	gap := func() string { return some(" ", "\n", "/* ' /* $a$ */ ; */", "-- ' ;\n") }
	var queries []string
	for range 300 {
		literal := []string{
			"'" + some("a", "''", `\`, "--", "/*", ";", "\n", "$1", "é", ":x", `"`) + "'" + some("\n'more'"),
			"E'" + some("a", "''", `\'`, `\\`, `\n`, `\x41 `, `\101`, `\u00e9`, `\ud83d\ude00`, `\q`, `\xz`) + "'",
			"$a$" + some("a ", "'", "$b$ ", "$$ ", `\`, ";") + "$a$",
			fmt.Sprint([]string{"", "-", "- "}[random.IntN(3)], 1+random.IntN(99), []string{"", ".25"}[random.IntN(2)]),
		}[random.IntN(4)]
		queries = append(queries, "insert"+gap()+" into seen (v) values ("+gap()+literal+gap()+")")
	}
	r := record(t, db, []string{arrivals}, func() { db.Exec(strings.Join(queries, ";")) })
	rows, err := csv.NewReader(strings.NewReader(r.files("data/*")["insert-seen.loop1.csv"])).ReadAll()
	want := db.Query("select n, v from seen order by n")
	if err != nil || len(rows) != 1+len(want) {
		t.Fatalf("got %d rows, %v\n%s", len(rows), err, r.report)
	}
	for i, row := range rows[1:] {
		if !slices.Equal(row, want[i]) {
			t.Errorf("%s: got %q, want %q", queries[i], row, want[i])
		}
	}
}
