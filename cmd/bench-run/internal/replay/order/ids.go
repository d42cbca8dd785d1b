package order

import (
	"slices"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// The log does not show the ids that a sequence gave, and two inserts that
// overlapped may be logged in either order. But a session soon uses the id that
// it got, as in a child row. That tells which insert came first.

const (
	// mostHints is how many ids are noted for one insert.
	mostHints = 16
	// hintQueries is how many queries after an insert that commits at once may still use its id.
	hintQueries = 8
	// logDelay is how much later than another an insert may seem to start, and
	// still have drawn first. A busy server is slow to write its log.
	logDelay = 100 * time.Millisecond
	// mostHoisted is how many steps of a session may move ahead for the sake of its insert.
	mostHoisted = 8
)

// A draw is an insert that takes its rows' primary keys from a sequence.
type draw struct {
	table    string
	sequence string
	rows     int64 // 0 if that is not known
	// hints are keys of the table that the session used next. Its own is probably among them.
	hints []int64
	// queriesLeft is for how many more queries hints are taken, once its transaction has ended.
	queriesLeft int
}

// id returns the first id that the insert seems to have got, given the lowest
// that it can have. It returns false if there is no hint.
func (d *draw) id(lowest int64) (id int64, isKnown bool) {
	for _, hint := range d.hints {
		if hint >= lowest && (!isKnown || hint < id) {
			id = hint
			isKnown = true
		}
	}
	return id, isKnown
}

// A hinter collects the hints of one session.
type hinter struct {
	catalog *Catalog
	open    []*draw
	taking  *take // whose job has not been seen yet, or nil
}

// follow takes the session's next query, and returns its draw or nil.
func (h *hinter) follow(query *trace.Event) *draw {
	for _, d := range h.open {
		for _, access := range query.Accesses {
			h.noteHints(d, access)
		}
		d.queriesLeft--
	}
	next := h.drawOf(query)
	h.open = slices.DeleteFunc(h.open, func(d *draw) bool {
		isReplaced := next != nil && next.table == d.table
		return isReplaced || query.Ends && (d.queriesLeft <= 0 || len(d.hints) > 0)
	})
	if next != nil {
		h.open = append(h.open, next)
	}
	return next
}

func (h *hinter) drawOf(query *trace.Event) *draw {
	for _, access := range query.Accesses {
		t := h.catalog.tables[access.Table]
		if access.Mode != trace.Insert || t == nil || t.keySequence() == "" {
			continue
		}
		if key := t.Key[0].Name; mentions(access.Keys, key) || mentions(access.Set, key) {
			continue
		}
		d := &draw{table: t.Name, sequence: t.keySequence(), rows: int64(access.Rows)}
		if len(access.Keys)+len(access.Set) == 0 {
			d.rows = 0 // Without a list of columns, the key may be among the values.
		}
		if query.Failed && (d.rows > 1 || !strings.HasPrefix(query.SQLState, integrityViolation)) {
			d.rows = 0
		}
		if query.Ends {
			d.queriesLeft = hintQueries
		}
		return d
	}
	return nil
}

// integrityViolation is the class of the errors that an insert meets after it has drawn its id.
const integrityViolation = "23"

func (h *hinter) noteHints(d *draw, access trace.Access) {
	t := h.catalog.tables[access.Table]
	if t == nil || len(d.hints) >= mostHints {
		return
	}
	if t.Name == d.table && access.Mode != trace.Insert {
		d.hints = append(d.hints, rowsOf(t.Key, access.Keys, false).keys...)
	}
	for _, key := range t.Parents {
		if key.Table == d.table {
			rows := parentRows(key, h.catalog.table(d.table), slices.Concat(access.Keys, access.Set), false)
			d.hints = append(d.hints, rows.keys...)
		}
	}
}

// A counter predicts a sequence in the replay.
type counter struct {
	// next is the value that it gives next, or else the lowest that it can.
	next    int64
	isExact bool
}

// rowsOf returns the rows that the next insert makes. A prediction alone is not
// trusted, since a function may have drawn unseen: the session must use that id.
func (c *counter) rowsOf(d *draw) rowSet {
	if !c.isExact || d.rows == 0 || d.rows > mostKeys || !slices.Contains(d.hints, c.next) {
		return anyRows
	}
	var rows rowSet
	for i := range d.rows {
		rows.keys = append(rows.keys, c.next+i)
	}
	return rows
}

// advance notes an insert.
func (c *counter) advance(d *draw) {
	if id, isKnown := d.id(c.next); isKnown && !c.isExact {
		c.next = id
		c.isExact = true
	}
	c.next += d.rows
	c.isExact = c.isExact && d.rows > 0
}

// drewEarlier returns the index of the pending insert that drew before the first
// of them, which is one too, or 0 if there is none.
func (c *counter) drewEarlier(pending []*Step) int {
	first := pending[0]
	ownID, hasOwnID := first.draw.id(c.next)
	if hasOwnID && ownID == c.next {
		return 0
	}
	best := 0
	lowestID := ownID
	unhinted := 0
	const mostRivals = 64
	rivalLanes := []int{first.Lane}
	for i, rival := range pending {
		if rival.Start > first.End+logDelay || len(rivalLanes) > mostRivals {
			break
		}
		// Only a session's next insert can have overtaken.
		if rival.draw == nil || rival.draw.sequence != first.draw.sequence || slices.Contains(rivalLanes, rival.Lane) {
			continue
		}
		rivalLanes = append(rivalLanes, rival.Lane)
		id, isKnown := rival.draw.id(c.next)
		switch {
		case isKnown && id == c.next:
			return i
		case isKnown && hasOwnID && id < lowestID:
			best = i
			lowestID = id
		case !isKnown && unhinted == 0 && (rival.Start <= first.End+clockStep || rival.Failed):
			// The log does not say when one that failed began.
			unhinted = i
		}
	}
	if hasOwnID && c.isExact && unhinted > 0 {
		return unhinted // The next id is not the first's, and nobody else is seen to have it.
	}
	return best
}
