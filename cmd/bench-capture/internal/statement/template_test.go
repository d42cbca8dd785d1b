package statement

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// patterns have a ? for each value. Most of them mean something else with one of the tellingValues.
var patterns = []string{
	"select * from t where a = ? and b in ( ? , ? ) order by ? limit ?",
	"select * from t where id = any ( ? ) for update",
	"select a + ? , count ( * ) from t where b = ? group by a + ?",
	"select distinct a - ? from t order by a - ?",
	"select at + interval ? day , date ? , extract ( ? from at ) , ? :: numeric ( ? , ? )",
	"select set_config ( ? , ? , false )",
	`select "set_config" ( ? , ? , ? ) from t`,
	"select nextval ( ? ) , setval ( ? , ? )",
	"select pg_advisory_xact_lock ( ? )",
	"select pg_advisory_lock ( ? , ? )",
	"select dblink ( ? , ? )",
	"select * from f ( ? , ? , ? ) as result",
	"select * from ( values ( ? , ? ) , ( ? , ? ) ) v where ? is null",
	"select array [ ? , ? ] /*+ SeqScan(t) */",
	"select array [ ? , ? ] /*+ IndexScan(t) */",
	"update t set v = v + ? , at = at - ? where id = ? and v = ? returning v",
	"insert into t ( a , b ) values ( ? , ? ) on conflict ( a ) where c = ? do update set b = ? returning id",
	"insert into t values ( ? , default , ? ) , ( ? , now ( ) , ? )",
	"insert into t_1 ( a , b ) values ( ? , ? :: text )",
	"with d as ( delete from t where id = ? returning * ) select ? from d",
	"set search_path to ?",
	"set local app . tenant = ?",
	"do ?",
}

var tellingValues = []Value{
	Null, Number("1"), Number("2"), Number("-3"), Number("1.5"), Number(strings.Repeat("9", longestKeyValue)),
	Text(""), Text("1"), Text("2"), Text("3 days"), Text("{1,2}"), Text(`{"a": 1}`), Text("it's"), Text("s.orders_id_seq"),
	Text("role"), Text("search_path"), Text("transaction_read_only"), Text("off"), Text("app.tenant"),
	Text("host=h password=secret"), Text("postgres://kim:secret@h/db"), Text("begin alter system reset all; end"),
	Text(strings.Repeat("x", longestKeyValue-1)), Text(strings.Repeat("x", longestKeyValue)), Text(standInMark + "2"),
}

// withValues returns a query of the pattern. About half of its values are telling ones.
func withValues(pattern []string, isBound bool, random *rand.Rand) (query string, parameters []Value) {
	for _, word := range pattern {
		if word == "?" {
			value := Text(fmt.Sprint(random.IntN(1000)))
			if random.IntN(2) == 0 {
				value = tellingValues[random.IntN(len(tellingValues))]
			}
			word = value.Literal()
			if isBound {
				parameters = append(parameters, value)
				word = fmt.Sprint("$", len(parameters))
			}
		}
		query += word + " "
	}
	return query, parameters
}

func TestEarlierStatementsChangeNoAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var splitter Splitter
	for range 40_000 {
		pattern := strings.Fields(patterns[random.IntN(len(patterns))])
		query, parameters := withValues(pattern, random.IntN(2) == 0, random)
		got := splitter.Split(query, parameters, StandardStrings)
		if want := Split(query, parameters, StandardStrings); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s with %q\n got %+v\nwant %+v", query, parameters, got[0], want[0])
		}
	}
}

func TestRepeatedStatementsShareTheirAnalysis(t *testing.T) {
	for _, format := range []string{
		"UPDATE accounts SET balance = balance + 5%[1]d, version = version + 1 WHERE id = %[1]d",
		"SELECT * FROM orders WHERE id IN (%[1]d, 7) AND note = 'n%[1]d' AND kind = $1 ORDER BY at LIMIT 10",
		"INSERT INTO history (delta, note, at) VALUES (-%d, $1, now()) RETURNING id",
	} {
		var splitter Splitter
		var before, latest *Statement
		for i := range usesBeforeTemplate + 1 {
			before = latest
			latest = splitter.Split(fmt.Sprintf(format, i), []Value{Text(strings.Repeat("long", 50+i))}, StandardStrings)[0]
		}
		if &before.Slots[0] != &latest.Slots[0] {
			t.Errorf("%s is analysed each time", format)
		}
	}
}

func TestTemplatesAreBounded(t *testing.T) {
	const queryBytes = 100_000
	var splitter Splitter
	for i := range 2 * maxTemplateBytes / queryBytes {
		query := fmt.Sprintf("SELECT c%d FROM t /* %s */", i, strings.Repeat("x", queryBytes))
		for range usesBeforeTemplate {
			splitter.Split(query, nil, StandardStrings)
		}
		if held := len(splitter.templates.byPattern); held*queryBytes > maxTemplateBytes {
			t.Fatalf("%d templates keep their queries in memory", held)
		}
	}
}
