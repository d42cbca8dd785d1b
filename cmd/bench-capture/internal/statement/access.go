package statement

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// An accessFinder lists the tables that a statement's text names.
type accessFinder struct {
	q     sql
	found []mention
	// locksRows is set by FOR UPDATE and its like.
	locksRows bool
}

// accesses returns what the statement does to each table that it names.
func (q sql) accesses() []trace.Access {
	const mostWithKeys = 64 // Each search may take as long as the statement is.
	f := accessFinder{q: q}
	f.findInCommand()
	for i := range q {
		if q[i].kind == word && q.at(i-1).text != "." {
			f.findAt(i)
		} else if q.at(i+1).text == "(" {
			f.findInCall(i)
		}
	}
	accesses := slices.Grow([]trace.Access(nil), len(f.found))
	for i := range f.found {
		m := &f.found[i]
		if i < mostWithKeys {
			q.findKeys(m, m.Mode != trace.Insert && f.isOnlyTable(m))
		}
		if f.locksRows && m.Mode == trace.Read {
			m.Mode = trace.Lock
		}
		accesses = append(accesses, m.Access)
	}
	return accesses
}

// isOnlyTable reports whether a column without a table's name must be one of the mentioned table.
func (f *accessFinder) isOnlyTable(m *mention) bool {
	q := f.q
	if m.Mode == trace.Update {
		return !q.is(q.find(m.at, " from where ", ""), " from ")
	}
	hasCompany := q.is(q.find(m.at, " , join using where ", ""), " , join using ")
	return !hasCompany && q.is(m.start-1, " from only ")
}

// findInCommand deals with the commands that act on a table as a whole.
func (f *accessFinder) findInCommand() {
	q := f.q
	switch {
	case q.is(0, " truncate lock vacuum analyze analyse cluster reindex refresh "):
		start := 1
		if q.at(start).text == "(" {
			start = q.closer(start) + 1
		}
		for q.is(start, " full freeze verbose analyze analyse index materialized view concurrently ") {
			start++
		}
		f.addList(start, trace.Whole)
	case q.is(0, " create ") && (q.is(1, " temp temporary ") || q.is(2, " temp temporary ") || q.has("pg_temp")):
		// No other session can see it.
	case q.is(0, " create alter drop "):
		if at := q.find(0, " table view sequence on ", " as returns "); q.is(at, " table view sequence on ") {
			f.addList(at+1, trace.Whole)
		} else {
			f.note(mention{Access: trace.Access{Mode: trace.Whole}})
		}
	case q.is(0, " copy ") && q.is(q.copyEndpoint(0)-1, " from "):
		f.add(1, trace.Insert)
	case q.is(0, " copy table "):
		f.add(1, trace.Read)
	}
}

// findAt deals with the keyword at i.
func (f *accessFinder) findAt(i int) {
	q := f.q
	switch q[i].lower {
	case "into":
		switch q.at(i - 1).lower {
		case "insert":
			f.add(i+1, trace.Insert)
		case "merge":
			f.add(i+1, trace.Update)
		default:
			f.add(i+1, trace.Whole)
		}
	case "update", "share":
		switch {
		case q.is(i-1, " for key "):
			f.locksRows = true
		case q.is(i-1, " do "):
			f.addUpsert(i)
		case q[i].lower == "update" && (i == 0 || q.is(i-1, " ( ) as explain analyze verbose ")):
			f.add(i+1, trace.Update)
		}
	case "from":
		switch {
		case q.is(i-1, " delete "):
			f.add(i+1, trace.Delete)
		case q.is(i-1, " distinct "), q.is(i-3, " extract substring trim "), q.is(0, " fetch move revoke "), q.is(0, " copy ") && q[i].scope < 0:
		default:
			f.addList(i+1, trace.Read)
		}
	case "join":
		f.add(i+1, trace.Read)
	case "using":
		if q.is(0, " delete merge with ") && q.at(i+1).text != "(" {
			f.addList(i+1, trace.Read)
		}
	default:
		if q.at(i+1).text == "(" {
			f.findInCall(i)
		}
	}
}

func (f *accessFinder) findInCall(i int) {
	q := f.q
	function := q[i].unquoted()
	arguments := func() []string { return q.plainValues(q.cut(i+2, q.closer(i+1), ",")) }
	switch {
	case strings.HasPrefix(function, "pg_advisory_"), strings.HasPrefix(function, "pg_try_advisory_"):
		lock := trace.Access{Table: trace.AdvisoryLocks, Mode: trace.Advisory}
		if key := arguments(); key != nil {
			lock.Keys = []trace.Key{{Column: "key", Values: []string{strings.Join(key, ",")}}}
		}
		f.note(mention{Access: lock})
	case (function == "nextval" || function == "setval") && q.at(i+2).kind == constant:
		sequence := trace.Access{Mode: trace.Sequence}
		for part := range strings.SplitSeq(q[i+2].value.String(), ".") {
			sequence.Schema = sequence.Table
			sequence.Table = strings.ToLower(part)
			if strings.HasPrefix(part, `"`) {
				sequence.Table = strings.Trim(part, `"`)
			}
		}
		f.note(mention{Access: sequence})
	}
}

// addUpsert notes that the latest insert may also update, as the DO UPDATE at i says.
func (f *accessFinder) addUpsert(i int) {
	for _, m := range slices.Backward(f.found) {
		if m.Mode == trace.Insert {
			m.Mode = trace.Update
			m.at = i
			f.note(m)
			return
		}
	}
}

// addList adds the tables of a list with commas, which may have aliases and joins between them.
func (f *accessFinder) addList(i int, mode trace.Mode) {
	q := f.q
	f.add(i, mode)
	const listEnds = " ) ] where group order having window limit offset fetch for returning union except intersect select from set when add alter drop execute "
	for ; i < len(q) && !q.is(i, listEnds); i++ {
		if q[i].text == "," {
			f.add(i+1, mode)
		}
		i = q.closer(i)
	}
}

// add adds the table whose name follows any keywords at i.
func (f *accessFinder) add(i int, mode trace.Mode) {
	q := f.q
	for q.is(i, " only table if not exists lateral temp temporary unlogged ") {
		i++
	}
	m := mention{Access: trace.Access{Mode: mode}, start: i}
	for ; q.at(i+1).text == "."; i += 2 {
		m.Schema = q.at(i).unquoted()
	}
	isFunction := mode == trace.Read && q.at(i+1).text == "(" && !q.is(0, " copy ")
	if !q.at(i).isName() || isFunction {
		return
	}
	m.Table = q[i].unquoted()
	m.at = i
	m.alias = m.Table
	if q.is(i+1, " as ") {
		i++
	}
	const notAliases = " where set join inner left right full cross natural on using group order having limit offset fetch for returning union except intersect window "
	if q.at(i+1).isName() && !q.is(i+1, notAliases) {
		m.alias = q[i+1].unquoted()
	}
	f.note(m)
}

func (f *accessFinder) note(m mention) {
	const mostAccesses = 1000
	if len(f.found) < mostAccesses {
		f.found = append(f.found, m)
	}
}
