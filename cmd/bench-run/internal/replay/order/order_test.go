package order

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/benchpipe/benchpipe/internal/trace"
)

func shopCatalog() *Catalog {
	id := []column{{Name: "id", Type: "bigint"}}
	catalog := newCatalog(catalogRows{Tables: []*table{
		{Name: "orders", Root: "orders", Key: id, Uniques: []uniqueIndex{{Columns: id, Plain: true}}, Serials: []serial{{Column: "id", Sequence: "ids"}}},
		{Name: "lines", Root: "lines", Parents: []foreignKey{{Table: "orders", Columns: []string{"order_id"}, Targets: []string{"id"}}}},
		{Name: "stock", Root: "stock", Key: id, Uniques: []uniqueIndex{{Columns: id, Plain: true}}},
	}})
	catalog.nextIDs["ids"] = 100
	return catalog
}

func key(column string, value int) []trace.Key {
	return []trace.Key{{Column: column, Values: []string{strconv.Itoa(value)}}}
}

// A logged is a query outside a block. Its SQL is only a name for it.
type logged struct {
	session int64
	sql     string
	access  trace.Access
}

// plan returns the steps of a log in which each query takes no time.
func plan(t *testing.T, sessions int, gap time.Duration, queries []logged) []*Step {
	t.Helper()
	folder := t.TempDir()
	writer := trace.NewWriter(folder)
	defer writer.Close()
	var position int64
	add := func(event trace.Event) {
		position++
		event.Position = position
		event.Start = time.Duration(position) * gap
		event.End = event.Start
		if err := writer.Add(&event); err != nil {
			t.Fatal(err)
		}
	}
	for session := range int64(sessions) {
		add(trace.Event{Kind: trace.Open, Session: session})
	}
	for _, q := range queries {
		add(trace.Event{Kind: trace.Query, Session: q.session, SQL: q.sql, Protocol: trace.Simple,
			Begins: &trace.Transaction{Queries: 1}, Ends: true, Accesses: []trace.Access{q.access}})
	}
	for session := range int64(sessions) {
		add(trace.Event{Kind: trace.Close, Session: session})
	}
	if err := writer.Save(t.Context(), folder, trace.Header{Shapes: []string{"any"}}); err != nil {
		t.Fatal(err)
	}
	reader, err := trace.OpenFolder(folder)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	var steps []*Step
	for planner := NewPlanner(reader, shopCatalog()); ; {
		step, err := planner.Next()
		if errors.Is(err, io.EOF) {
			return steps
		}
		if err != nil {
			t.Fatal(err)
		}
		steps = append(steps, step)
	}
}

func TestInsertsAreOrderedByTheIDsThatTheirSessionsUse(t *testing.T) {
	insert := func(session int64) logged {
		return logged{session, string(rune('a' + session)), trace.Access{Table: "orders", Mode: trace.Insert, Keys: key("who", 1), Rows: 1}}
	}
	line := func(session int64, id int) logged {
		return logged{session, "", trace.Access{Table: "lines", Mode: trace.Insert, Keys: key("order_id", id), Rows: 1}}
	}
	for name, c := range map[string]struct {
		uses []logged
		want string
	}{
		"as logged":                    {[]logged{line(0, 100), line(1, 101), line(2, 102)}, "abc"},
		"reversed":                     {[]logged{line(0, 102), line(1, 101), line(2, 100)}, "cba"},
		"only the earliest shows":      {[]logged{line(2, 100)}, "cab"},
		"only a later one shows":       {[]logged{line(0, 101)}, "bac"},
		"older rows tell nothing":      {[]logged{line(0, 99), line(1, 98), line(2, 97)}, "abc"},
		"nothing shows, nothing moves": {nil, "abc"},
	} {
		got := ""
		for _, step := range plan(t, 3, 10*time.Microsecond, append([]logged{insert(0), insert(1), insert(2)}, c.uses...)) {
			got += step.SQL
		}
		if got != c.want {
			t.Errorf("%s: the order is %s, want %s", name, got, c.want)
		}
	}
}

// Whichever ready lane goes next, some lane is always ready, and each row sees its writes in the log's order.
func TestAnyScheduleFinishesAndKeepsEachRowsOrder(t *testing.T) {
	const lanes, rows, queries = 5, 6, 400
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		var log []logged
		want := make([][]string, rows)
		for i := range queries {
			q := logged{session: random.Int64N(lanes), sql: strconv.Itoa(i)}
			q.access = trace.Access{Table: "stock", Mode: trace.Update, Set: key("n", i)}
			if random.IntN(20) > 0 {
				q.access.Keys = key("id", random.IntN(rows))
			}
			write(want, q.sql, q.access)
			log = append(log, q)
		}

		type linked struct {
			*Step
			waits []Wait
		}
		linker := NewLinker(lanes)
		queues := make([][]linked, lanes)
		steps := plan(t, lanes, time.Millisecond, log)
		for _, step := range steps {
			queues[step.Lane] = append(queues[step.Lane], linked{step, linker.Link(step)})
		}
		isBlocked := func(w Wait) bool {
			_, blocked := linker.Blocker(w)
			return blocked
		}
		got := make([][]string, rows)
		mostReady := 0
		for range steps {
			var ready []int
			for lane, queue := range queues {
				if len(queue) > 0 && !slices.ContainsFunc(queue[0].waits, isBlocked) {
					ready = append(ready, lane)
				}
			}
			if len(ready) == 0 {
				t.Fatalf("seed %d: every lane waits", seed)
			}
			lane := ready[random.IntN(len(ready))]
			if step := queues[lane][0]; step.Kind == trace.Query {
				write(got, step.SQL, step.Accesses[0])
				mostReady = max(mostReady, len(ready))
			}
			queues[lane] = queues[lane][1:]
			linker.Finish(lane)
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("seed %d: the rows saw\n%v\nwant\n%v", seed, got, want)
		}
		if mostReady < 3 {
			t.Errorf("seed %d: at most %d lanes could go on at once", seed, mostReady)
		}
	}
}

// write adds a query's name to the history of each row that it changes.
func write(histories [][]string, name string, access trace.Access) {
	for row := range histories {
		if access.Keys == nil || access.Keys[0].Values[0] == strconv.Itoa(row) {
			histories[row] = append(histories[row], name)
		}
	}
}

func TestTheLinkerForgetsWhatIsOver(t *testing.T) {
	linker := NewLinker(1)
	for row := range int64(10 * fewestToSweep) {
		f := &footprint{}
		f.hold("stock", written, rowSet{keys: []int64{row}})
		linker.Link(&Step{Event: &trace.Event{Kind: trace.Query, Ends: true}, footprint: f})
		linker.Finish(0)
	}
	all := linker.histories[subject{table: "stock", topic: written}]
	if len(linker.histories) > fewestToSweep || len(all.marks) > 1 {
		t.Errorf("%d subjects are kept, and %d events of the table", len(linker.histories), len(all.marks))
	}
}
