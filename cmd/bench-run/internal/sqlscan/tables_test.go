package sqlscan

import (
	"fmt"
	"strings"
	"testing"
)

func list(names []Name) string {
	var words []string
	for _, name := range names {
		word := strings.TrimPrefix(name.Schema+"."+name.Name, ".")
		if name.Numbered {
			word += "#"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestFindUses(t *testing.T) {
	// Each answer is the tables that are read, those that are resized, and whether it writes.
	for sql, want := range map[string]string{
		`select a, b from T x, only s."U""1" as y where a in (1, c) order by a, b`:    `t s.U"1 |  | false`,
		`select 1 from (a join b using (id, k)), c left join lateral f(x) on true`:    `a b c |  | false`,
		`select 'from x', /* from y */ a is distinct from b from t for update`:        `t |  | false`,
		`select (select max(n) from u), v from t for no key update`:                   `u t |  | false`,
		`select c from sbtest:n where id = :id`:                                       `sbtest# |  | false`,
		`select * from :"name"`:                                                       ` |  | false`,
		`update t set a = 1, b = 2 from u, v where a = b returning a, b`:              `t u v |  | true`,
		`insert into h (a, b) select a, b from t on conflict (a) do update set b = 1`: `t | h | true`,
		`begin; with d as (delete from q using j returning *) select 1 from d; end`:   `q j d | q | true`,
		`merge into t using s on a = b when matched then update set a = 1, b = 2`:     `t s | t | true`,
		`truncate table a, b; table c`:                                                `c | a b | false`,
		`select ))) from "`:                                                           ` |  | false`,
	} {
		uses := FindUses(sql)
		if got := fmt.Sprint(list(uses.Reads), " | ", list(uses.Resizes), " | ", uses.Writes); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestAssignment(t *testing.T) {
	for sql, want := range map[string]string{
		`SET Work_Mem = '8MB';`:           "work_mem false",
		`set local hnsw.ef_search to 100`: "hnsw.ef_search true",
		`set session "role" = x`:          "role false",
		`update t set local = 1`:          " false",
	} {
		name, isLocal := Assignment(sql)
		if got := fmt.Sprintf("%s %t", name, isLocal); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}
