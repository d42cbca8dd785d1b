package server

import (
	"slices"
	"testing"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestAStatementIsSpeltAlikeOnEveryServer(t *testing.T) {
	for want, spellings := range map[string][]string{
		"select a$1 from t where b = $1 and c in (...)": {
			"select a$1 from t where b = $1 and c in ($2, $3)",
			"select a$1 from t where b = $1 and c in ($2::bigint, $3::bigint)",
			"/* it's */ select a$1\n\tfrom t -- why\n where b = $3 and c in ($1 /*, ... */);",
		},
		`alter role "a'--" password $1`: {`alter role "a'--" password 'hu''sh'`, `alter role "a'--" password E'hu\'sh'`, `alter role "a'--" password $x$hu'sh$x$`},
		"DO $1":                         {`DO $$ begin perform dblink_connect('password=hush'); end $$`},
	} {
		for _, spelling := range spellings {
			if got := portableText(spelling); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestGainsAddUpByTextAndNoticeAReset(t *testing.T) {
	entry := func(query string, n int64) stream.Statement {
		return stream.Statement{Query: query, Calls: n, Millis: float64(2 * n), Rows: 3 * n, BlocksHit: 4 * n, BlocksRead: 5 * n, WALBytes: 6 * n}
	}
	before := counters{"idle": entry("i", 900), "1": entry("a $1", 100), "3": entry("b", 5)}
	after := counters{"idle": entry("i", 900), "1": entry("a $1", 101), "2": entry("a $2", 2), "3": entry("b", 15)}
	if got, whole := after.since(before); !whole || !slices.Equal(got, []stream.Statement{entry("b", 10), entry("a $1", 3)}) {
		t.Errorf("got %v, %v", got, whole)
	}
	if got, whole := (counters{"1": entry("a", 7)}).since(before); whole || !slices.Equal(got, []stream.Statement{entry("a", 7)}) {
		t.Errorf("after a reset got %v, %v", got, whole)
	}
	delete(after, "idle")
	if _, whole := after.since(before); whole {
		t.Error("an evicted entry went unnoticed")
	}
}
