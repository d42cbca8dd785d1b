package verify

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// items holds the same rows whatever follows it, which decides their physical order.
const items = `create table items (id int, kind int, price numeric, weight float8, light real, name text);
	insert into items select g, g % 3, g / 4.0, sqrt(g) / 7, sqrt(g) / 7, 'item ' || g from generate_series(1, 300) g `

func TestAnotherPhysicalOrderIsNoDifference(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Latest, items+"order by g")
	current := newDB(t, pgtest.Latest, items+"order by md5(g::text)")
	old.Exec("create view some_items as select id from items limit 3")
	current.Exec("create view some_items as select id from items limit 3")
	current.Exec("alter database " + current.Name + " set timezone = 'Asia/Kolkata'")
	c := wantOutcomes(t, old, current, []query{
		{"select * from items", "equal"},
		{"select * from items order by id", "equal"},
		{"select sum(price) from items", "equal"},
		{"select timestamptz '2030-01-01 12:00+00'", "equal"},
		{"select id from (select * from items order by kind) s", "equal"},
		{"select now()", "unstable"},
		{"select id, random() from items", "unstable"},
		{"select now(), id, name from items order by id limit 5", "unstable"},
		{"select gen_random_uuid() as drawn, id from items order by drawn", "unstable"},
		{"select id, row_number() over (order by gen_random_uuid()) from items", "unstable"},
		{"select now(), name from items limit 5", "not counted: limit"},
		{"select clock_timestamp(), id from items order by kind limit 5", "not counted: ties"},
		{"select now(), string_agg(name, ',') from items", "not counted: aggregate_order"},
		{"select now(), kind, sum(weight), sum(light) from items group by kind", "not counted: rounding"},
		{"select id from items order by kind", "not counted: ties"},
		{"select id from items order by kind limit 5", "not counted: ties"},
		{"select distinct on (kind) kind, id from items order by kind", "not counted: ties"},
		{"select id, row_number() over (order by kind) from items", "not counted: ties"},
		{"select name from items limit 5", "not counted: limit"},
		{"select name from items fetch first 5 rows only for update", "not counted: limit"},
		{"select sum(id) from (select id from items limit 5) s", "not counted: limit"},
		{"select * from some_items", "not counted: limit"},
		{"select string_agg(name, ',') from items", "not counted: aggregate_order"},
		{"select kind, sum(weight), sum(light) from items group by kind", "not counted: rounding"},
		{"select current_database()", "not counted: catalog"},
		{"select oid from pg_class where relname = 'items' union all select oid from pg_database where datname = current_database()", "not counted: catalog"},
		{"show timezone", "not counted: catalog"},
		{"delete from items where id = (select id from items limit 1) returning id", "not counted: limit"},
		{"select sum(id) from items", "not counted: follows"},
	})
	if c.Verdict == "invalid" && strings.Contains(c.Reason, "answer") {
		t.Errorf("the verdict is invalid: %s", c.Reason)
	}
}

func TestOneChangedValueIsFoundAndStaysOutOfTheStream(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Latest, items)
	current := newDB(t, pgtest.Latest, items+`order by g desc;
		update items set price = 987654.25, weight = weight + 0.0001, name = 'confidential' where id = 150`)
	c := wantOutcomes(t, old, current, []query{
		{"select sum(price) from items", "different: rows"},
		{"select max(price) from items", "different: rows"},
		{"select sum(weight) from items", "different: rows"},
		{"select id, name from items", "different: rows"},
		{"select name from items where id = 150 and name <> 'private' limit 1", "different: rows"},
		{"select name from items order by kind", "different: rows"},
		{"select id from items order by name", "different: order"},
		{"select id from items order by price desc limit 1", "different: rows"},
		{"select sum(price) from (select price from items order by id limit 200) s", "different: rows"},
		{"select string_agg(name, ',') from items", "different: rows"},
		{"select current_user, sum(price) from items", "different: rows"},
		{"select now() from items where price < 1000", "different: row_count"},
		{"select count(*) from items where id <> 424242", "equal"},
		{"update items set kind = 0 where price > 1000", "different: row_count"},
		{"select max(price::smallint) from items", "different: sqlstate"},
	})
	if c.Verdict != "invalid" || !strings.Contains(c.Reason, "command 1 of") {
		t.Errorf("the verdict is %s: %s", c.Verdict, c.Reason)
	}
	// The row is found among 300, with the statement that gives it.
	c.WantStderr("select id, name from items;", "150|item 150", "150|confidential", "name <> 'private'")
	for _, private := range []string{"confidential", "987654", "private", "424242", "item 1"} {
		if strings.Contains(c.Stdout, private) {
			t.Errorf("the stream has %q", private)
		}
	}
	gate := []string{"--compare", "target", "--max-regression", "tps=99%"}
	harness.Command(t, "bench-agg", gate...).Stdin(c.Stdout).Run().WantStatus(3)
	for _, view := range [][]string{{"--compare", "target=new"}, {"--compare", "target", "--to", "1000"}} {
		if got := compare(t, c.Stdout, view...); len(got.Answers.Different) != len(c.Answers.Different) {
			t.Errorf("with %v, %d answers differ", view, len(got.Answers.Different))
		}
	}
	for _, format := range []string{"table", "json"} {
		summary := harness.Command(t, "bench-agg", "--format", format).Stdin(c.Stdout).MustRun().Stdout
		report := harness.Command(t, "bench-plot", "--format", "html").Stdin(summary).MustRun().Stdout
		if !strings.Contains(report, "invalid: command 1 of") {
			t.Errorf("a report of bench-agg's %s has lost the verdict", format)
		}
	}
}

func TestAnUnstableAnswerLeavesTheVerdict(t *testing.T) {
	t.Parallel()
	c := wantOutcomes(t, newDB(t, pgtest.Latest, ""), newDB(t, pgtest.Latest, ""), []query{{"select now()", "unstable"}})
	if c.Verdict == "invalid" {
		t.Errorf("the verdict is invalid: %s", c.Reason)
	}
}

func TestStableColumnsAreComparedBesideUnstableOnes(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Latest, items)
	current := newDB(t, pgtest.Latest, items+`order by g desc;
		update items set price = 0, weight = weight + 0.0001 where id = 150;
		update items set name = 'item ' || (3 - id) where id <= 2`)
	c := wantOutcomes(t, old, current, []query{
		{"select id, now() as seen, kind, random() + 1 from items", "unstable"},
		{"select id, now(), price from items", "different: rows"},
		{"select id, random(), price from items", "different: rows"},
		{"select gen_random_uuid(), price from items", "different: rows"},
		{"select now(), id, name from items", "different: rows"},
		{"select now(), price from items where id = 150 limit 1", "different: rows"},
		{"select now(), sum(weight) from items", "different: rows"},
		{"select now(), id from items order by price", "different: order"},
		{"update items set kind = 0 where id = 150 returning clock_timestamp(), price", "different: rows"},
		{"select now(), price * (random() < 2)::int from items", "not counted: random"},
	})
	if got := c.Answers.Unstable[0].UnstableColumns; !slices.Equal(got, []string{"seen", "4"}) {
		t.Errorf("the columns that were left out are %q", got)
	}
	c.WantStderr("differs in column price", "differs in column name", "left out as unstable: column now", "the unstable columns of 1 statement (seen, 4)")
}

func TestAllSidesGetTheFirstSidesValues(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Latest, items)
	current := newDB(t, pgtest.Latest, items+"order by g desc")
	const text = `select id from items \dataset ids
		\pick ids
		select name from items where id = :id;
		select id as any_id from items limit 1 \gset
		select name from items where id = :any_id;
		\setshell drawn od -An -N1 -tu1 /dev/urandom
		select name from items where id = :drawn;
		\if false
			select 1;
		\endif`
	// No draw picks this script. Its query is command 11, which the first script lacks.
	rare := harness.WriteFile(t, "rare.sql", strings.Repeat("\\set unused 1\n", 10)+"select min(ctid::text), current_database() from items;")
	c := verifyTargets(t, old, current, append(script(t, text), "-M", "prepared", "-f", harness.WriteFile(t, "usual.sql", "\\set unused 1")+"@1000000", "-f", rare)...)
	want := map[int]string{2: "equal", 3: "not counted: limit", 4: "equal", 6: "equal", 8: "not counted: not_run", 11: "not counted: catalog"}
	for command, outcome := range want {
		if got := c.outcome(command); got != outcome {
			t.Errorf("command %d is %s, want %s", command, got, outcome)
		}
	}
}

func TestWorkThatIsMeantToDifferKeepsItsVerdict(t *testing.T) {
	t.Parallel()
	db := newDB(t, pgtest.Latest, items)
	args := append(script(t, "select sum(price) from items where kind = :kind;"), "--verify", "--vary", ":kind=1,2")
	c := compare(t, harness.Command(t, "bench-run", args...).Env(db.Env()...).MustRun().Stdout, "--compare", "kind")
	if c.outcome(1) != "different: rows" || c.Verdict == "invalid" {
		t.Errorf("the answer is %s, and the verdict %s", c.outcome(1), c.Verdict)
	}
}

func TestATimeoutIsNoAnswer(t *testing.T) {
	t.Parallel()
	old := newDB(t, pgtest.Latest, "create table pause as select 0 as seconds")
	current := newDB(t, pgtest.Latest, "create table pause as select 60 as seconds")
	wantOutcomes(t, old, current, []query{{"select pg_sleep(seconds) from pause", "not counted: timeout"}}, "--timeout", "300ms")
}
