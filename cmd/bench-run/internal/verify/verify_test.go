package verify

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestTiesAreBrokenWhereTheyArise(t *testing.T) {
	for sql, want := range map[string]string{
		"select a, b from t order by c desc; -- order by":                  "select a, b from t order by c desc, 1, 2 ; -- order by",
		"select a, b from t limit $1 for update":                           "select a, b from t ORDER BY 1, 2  limit $1 for update",
		"select a, 'limit' from t union select 1, 2 offset 5":              "select a, 'limit' from t union select 1, 2 ORDER BY 1, 2  offset 5",
		"select * from (select f(a, b), c, d from t order by e limit 1) s": "select * from (select f(a, b), c, d from t order by e, 1, 2, 3  limit 1) s",
		"select a, substring(b from 1 for 2) from t":                       "",
		"select a, sum(b) over (order by c) from t":                        "",
		"select * from (select t.* from t limit 1) s":                      "",
		"delete from t where a = (select a from t limit 1)":                "",
		"select pg_advisory_lock(a), b from t limit 1":                     "",
	} {
		got := ""
		if parsed := parse(sql); parsed.breakable {
			got = parsed.withTiesBroken([]int{1, 2})
		}
		if got != want {
			t.Errorf("%s\n got %q\nwant %q", sql, got, want)
		}
	}
}

func digestOf(types []uint32, rows [][][]byte) *answer {
	d := &digester{types: types, answer: answer{evidence: &evidence{}}}
	for _, row := range rows {
		d.add(row)
	}
	return &d.answer
}

func TestValuesDoNotRunTogether(t *testing.T) {
	types := []uint32{pgtype.TextOID, pgtype.TextOID}
	results := [][][][]byte{
		{{[]byte("a"), []byte("b")}},
		{{[]byte("ab"), []byte("")}},
		{{[]byte("ab"), nil}},
		{{nil, []byte("ab")}},
		{{[]byte("ab"), []byte("NULL")}},
	}
	for i, a := range results {
		for j, b := range results {
			if differ := difference(digestOf(types, a), digestOf(types, b), false) != ""; differ != (i != j) {
				t.Errorf("%q and %q differ: %v", a, b, differ)
			}
		}
	}
}

// sums returns many groups with a sum each, shuffled, and with noise in the last digits.
func sums(seed uint64, noise float64) [][][]byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var rows [][][]byte
	for _, group := range random.Perm(20_000) {
		sum := 1e6 * float64(group+1) * (1 + noise*random.Float64())
		rows = append(rows, [][]byte{[]byte(strconv.Itoa(group)), strconv.AppendFloat(nil, sum, 'g', -1, 64)})
	}
	return rows
}

func TestRoundingIsToldFromAChange(t *testing.T) {
	types := []uint32{pgtype.Int4OID, pgtype.Float8OID}
	base := digestOf(types, sums(1, 1e-13))
	rows := sums(2, 1e-13)
	if !onlyRounded(base, digestOf(types, rows)) {
		t.Error("noise in the last digits counts as a change")
	}
	rows[0][1], rows[1][1] = rows[1][1], rows[0][1]
	if onlyRounded(base, digestOf(types, rows)) {
		t.Error("two groups that swap their sums pass for rounding")
	}
}

func TestRowsCannotSwapValuesBesideAnUnstableColumn(t *testing.T) {
	const (
		grouped = "select name, count(*), avg(x), unstable from t group by 1"
		listed  = "select status, id, string_agg(x), unstable from t group by 1, 2"
	)
	// callOf makes a call from rows of three values, and adds the unstable one.
	callOf := func(sql, text string, unstableType uint32, pass int) *call {
		types := []uint32{pgtype.TextOID, pgtype.Int8OID, pgtype.TextOID, unstableType}
		if sql == grouped {
			types[2] = pgtype.Float8OID
		}
		d := &digester{types: types, gathers: sql == listed}
		for row := range strings.FieldsSeq(text) {
			d.add(bytes.Split(fmt.Append(nil, row, ",", pass), []byte(",")))
		}
		return &call{answer: d.answer, syntax: parse(sql).traits}
	}
	for _, test := range []struct {
		sql, before, after string
		unstableType       uint32
		want               stream.MismatchCause
	}{
		{grouped, "a,1,5 b,2,7", "b,2,7 a,1,5", pgtype.TimestampOID, ""},
		{grouped, "a,1,5 b,2,7", "b,2,7.0000000000001 a,1,5", pgtype.TimestampOID, stream.CauseRounding},
		{grouped, "a,1,5 b,2,7", "b,2,7.0000000000001 a,1,5", pgtype.Int8OID, stream.CauseRounding},
		{grouped, "a,1,5 b,2,7", "a,2,5 b,1,7", pgtype.TimestampOID, stream.CauseRows},
		{grouped, "a,1,5 b,2,7", "a,2,5 b,1,7", pgtype.Int8OID, stream.CauseRows},
		{grouped, "a,1,5 b,2,7", "a,1,7 b,2,5", pgtype.TimestampOID, stream.CauseRows},
		{grouped, "a,1,5 b,2,7", "a,1,7 b,2,5", pgtype.Int8OID, stream.CauseRows},
		{listed, "paid,1,xy paid,2,z", "paid,2,z paid,1,xy", pgtype.Int8OID, ""},
		{listed, "paid,1,xy paid,2,z", "paid,2,z paid,1,yx", pgtype.TimestampOID, stream.CauseAggregate},
		{listed, "paid,1,xy paid,2,z", "paid,1,z paid,2,xy", pgtype.TimestampOID, stream.CauseRows},
	} {
		first := callOf(test.sql, test.before, test.unstableType, 1)
		other := callOf(test.sql, test.after, test.unstableType, 2)
		second := callOf(test.sql, test.before, test.unstableType, 3)
		found := drift{rows: true, mask: newMask([]repetition{{first, second}})}
		if got := found.judge(first, other); found.mask == nil || got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestOneRowIsFoundAmongMany(t *testing.T) {
	types := []uint32{pgtype.Int4OID, pgtype.Float8OID}
	rows := sums(1, 0)
	more := append(sums(2, 0), [][]byte{[]byte("-1"), nil})
	ours := digestOf(types, more).evidence
	theirs := digestOf(types, rows).evidence
	if got := ours.rowsNotIn(theirs); !slices.Equal(got, []string{"-1|NULL"}) {
		t.Errorf("the added row is %q", got)
	}
	if got := theirs.rowsNotIn(ours); got != nil {
		t.Errorf("no row was removed, but got %q", got)
	}
}

func TestADigestTakesConstantMemory(t *testing.T) {
	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	d := &digester{types: []uint32{pgtype.Float8OID}, gathers: true, answer: answer{evidence: &evidence{}}}
	before := liveBytes()
	for i := range 200_000 {
		d.add([][]byte{strconv.AppendInt(nil, int64(i), 10)})
	}
	if grown := liveBytes() - before; grown > 200_000 {
		t.Errorf("it holds %d bytes for %d rows", grown, d.rows)
	}
	runtime.KeepAlive(d)
}

func TestALongListKeepsItsDifferentAnswers(t *testing.T) {
	sides := []*stream.Verification{{}, {Side: 1}}
	for _, side := range sides {
		for i := range mostStatements {
			side.Statements = append(side.Statements, stream.VerifiedStatement{StatementID: stream.StatementID{Command: i}, Text: fmt.Sprintf("%500d", i)})
		}
	}
	sides[1].Statements[mostStatements-1].Mismatches = []stream.Mismatch{{Cause: stream.CauseRows}}
	fit(sides)
	for _, side := range sides {
		line := (&stream.End{Details: &stream.Details{Verification: side}}).AppendLine(nil)
		last := side.Statements[len(side.Statements)-1]
		if len(line) > stream.MaxLineLength/2 || last.Command != mostStatements-1 || side.Unlisted+len(side.Statements) != mostStatements {
			t.Errorf("side %d has a line of %d bytes that ends with command %d, and %d unlisted", side.Side, len(line), last.Command, side.Unlisted)
		}
	}
}
