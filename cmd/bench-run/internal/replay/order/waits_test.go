package order

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// waitsOfLast returns the names of the other sessions' queries for which the
// last query of a log waits, while nothing has run yet.
func waitsOfLast(t *testing.T, log []logged) string {
	t.Helper()
	const sessions = 3
	linker := NewLinker(sessions)
	names := map[Mark]string{}
	var last *Step
	var waits []Wait
	// The queries are so far apart that no insert can have overtaken another.
	for _, step := range plan(t, sessions, time.Second, log) {
		linked := linker.Link(step)
		if step.Kind == trace.Query {
			names[Mark{Lane: step.Lane, Step: linker.lanes[step.Lane].linked}] = step.SQL
			last = step
			waits = linked
		}
	}
	var awaited []string
	for _, wait := range waits {
		for _, mark := range wait.history.marks[:wait.count] {
			if mark.Lane != last.Lane {
				awaited = append(awaited, names[mark])
			}
		}
	}
	slices.Sort(awaited)
	return strings.Join(slices.Compact(awaited), " ")
}

func TestChildRowsAreToldApartByTheirParents(t *testing.T) {
	insertLine := func(keys []trace.Key) trace.Access {
		return trace.Access{Table: "lines", Mode: trace.Insert, Keys: keys, Rows: 1}
	}
	deleteLines := func(keys []trace.Key) trace.Access {
		return trace.Access{Table: "lines", Mode: trace.Delete, Keys: keys}
	}
	deleteOrder := func(id int) trace.Access {
		return trace.Access{Table: "orders", Mode: trace.Delete, Keys: key("id", id)}
	}
	lockLines := trace.Access{Table: "lines", Mode: trace.Lock}
	for name, c := range map[string]struct {
		first  trace.Access
		second trace.Access
		waits  bool
	}{
		"a search, then a child of its parent":       {deleteLines(key("order_id", 1)), insertLine(key("order_id", 1)), true},
		"a search, then a child of another":          {deleteLines(key("order_id", 1)), insertLine(key("order_id", 2)), false},
		"a search, then a child of an unknown one":   {deleteLines(key("order_id", 1)), insertLine(nil), true},
		"a search by another column, then a child":   {deleteLines(key("price", 1)), insertLine(key("order_id", 2)), true},
		"a lock on everything, then a child":         {lockLines, insertLine(key("order_id", 2)), true},
		"a child, then a search of its parent":       {insertLine(key("order_id", 1)), deleteLines(key("order_id", 1)), true},
		"a child, then a search of another":          {insertLine(key("order_id", 1)), deleteLines(key("order_id", 2)), false},
		"a child of an unknown one, then a search":   {insertLine(nil), deleteLines(key("order_id", 2)), true},
		"a child, then a search by another column":   {insertLine(key("order_id", 1)), deleteLines(key("price", 2)), true},
		"a child, then the delete of its parent":     {insertLine(key("order_id", 1)), deleteOrder(1), true},
		"a child, then the delete of another parent": {insertLine(key("order_id", 1)), deleteOrder(2), false},
	} {
		awaited := waitsOfLast(t, []logged{{0, "first", c.first}, {1, "second", c.second}})
		if waits := awaited == "first"; waits != c.waits {
			t.Errorf("%s: waits is %t, want %t", name, waits, c.waits)
		}
	}
}

func TestANewRowIsAwaitedOnlyByThoseWhoMayUseIt(t *testing.T) {
	insert := func(session int64, name string) logged {
		return logged{session, name, trace.Access{Table: "orders", Mode: trace.Insert, Keys: key("who", 1), Rows: 1}}
	}
	line := func(session int64, id int) logged {
		return logged{session, "line", trace.Access{Table: "lines", Mode: trace.Insert, Keys: key("order_id", id), Rows: 1}}
	}
	for name, c := range map[string]struct {
		log  []logged
		want string
	}{
		"both sessions show their ids": {[]logged{insert(0, "a"), line(0, 100), insert(1, "b"), line(1, 101), line(2, 101)}, "b"},
		"one id is only predicted":     {[]logged{insert(0, "a"), insert(1, "b"), line(1, 101), line(2, 101)}, "a b"},
		"something drew unseen":        {[]logged{insert(0, "a"), line(0, 101), insert(1, "b"), line(1, 102), line(2, 101)}, "a b"},
		"the parent is older":          {[]logged{insert(0, "a"), insert(1, "b"), line(2, 99)}, ""},
	} {
		if got := waitsOfLast(t, c.log); got != c.want {
			t.Errorf("%s: the last line waits for %q, want %q", name, got, c.want)
		}
	}
}

func TestAnInsertWaitsForAnUpdateThatMissedItsRow(t *testing.T) {
	update := logged{0, "update", trace.Access{Table: "stock", Mode: trace.Update, Keys: key("id", 7), Set: key("n", 1)}}
	for id, want := range map[int]string{7: "update", 8: ""} {
		insert := logged{1, "insert", trace.Access{Table: "stock", Mode: trace.Insert, Keys: key("id", id), Rows: 1}}
		if got := waitsOfLast(t, []logged{update, insert}); got != want {
			t.Errorf("the insert of row %d waits for %q, want %q", id, got, want)
		}
	}
}
