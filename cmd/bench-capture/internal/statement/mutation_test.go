package statement

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A trace keeps statements that failed in the log, so any text may have to be taken apart.
func TestBrokenStatementsAreTakenApart(t *testing.T) {
	whole := []string{
		"with d as ( delete from s . t x using u where x . id = any ( '{1}' ) returning * ) select a . b as c from d , e join f on true for update",
		"update only t set ( a , b ) = ( 1 , 2 ) , v = v + 1 where ( id in ( 1 , $1 ) and v = 3 :: int ) returning t . id , *",
		"insert into t as x ( a , b ) overriding system value values ( 1 , default ) , ( $1 , a [ 1 ] ) on conflict ( a ) do update set b = 2 returning id",
		"select set_config ( 'role' , $1 , false ) , nextval ( 's' ) , pg_advisory_lock ( 1 , 2 )",
		"select * from s . f ( $1 , $2 ) as result",
		"set session search_path to a , 'b'",
		"copy ( select 1 ) to stdout",
		"create or replace function f ( ) language sql begin atomic select 1 ; end",
		"grant all on table t to a",
		"vacuum ( full ) t , u",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		words := strings.Fields(whole[random.IntN(len(whole))])
		for range 1 + random.IntN(3) {
			from := random.IntN(len(words) + 1)
			to := min(from+random.IntN(6), len(words))
			others := strings.Fields(whole[random.IntN(len(whole))])
			words = slices.Replace(words, from, to, others[random.IntN(len(others)):][:random.IntN(2)]...)
		}
		query := strings.Join(words, " ")
		for _, s := range Split(query, []Value{Null, Text("1")}, StandardStrings) {
			if s.Command == "" || s.LeftOut == "" && len(s.Text) != len(s.Slots)+1 {
				t.Fatalf("%s gives %+v", query, s)
			}
		}
	}
}
