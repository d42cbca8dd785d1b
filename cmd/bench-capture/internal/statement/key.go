package statement

import (
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// A Use is what a statement does with a value.
type Use uint8

// The uses of a value.
const (
	OtherUse Use = iota
	Inserted     // into the column
	Assigned     // to the column
	Matched      // the statement's rows have it in the column
)

// A Place says where a value stands. Table and Column are empty for OtherUse.
type Place struct {
	Use    Use
	Table  string
	Column string // empty if an insert names none
	// Position counts the items of an insert's row from 1.
	Position int
	// Reference is the SQL for a column that is Matched by an equal sign.
	Reference string
	// IsRaised is set if the statement adds 1 to the column that it has Matched.
	IsRaised bool
}

// A mention is a table where a statement names it.
type mention struct {
	trace.Access
	start  int // the first token of its name
	at     int // the last
	alias  string
	raised []string // the columns that it adds 1 to
}

// findKeys notes the columns that the statement inserts, assigns or matches in
// a table. It also gives the tokens of their values a Place.
func (q sql) findKeys(m *mention, isOnlyTable bool) {
	switch {
	case m.Mode == trace.Insert:
		q.findInserted(m)
		return
	case m.Mode == trace.Update && q.is(q.find(m.at, " set when ", ""), " set "):
		set := q.find(m.at, " set ", "")
		q.findAssigned(m, set+1, q.find(set, " from where returning ", ""))
	case m.Mode != trace.Read && m.Mode != trace.Delete:
		return
	}
	const afterWhere = " group order having window limit offset fetch for returning union except intersect "
	if where := q.find(m.at, " where ", afterWhere); q.is(where, " where ") {
		q.findMatched(m, where+1, q.find(where, afterWhere, ""), isOnlyTable, 0)
	}
}

// find returns the first of some words or of others at the depth of token i, or else where that depth ends.
func (q sql) find(i int, words, others string) int {
	for ; i < len(q) && q[i].text != ")" && q[i].text != "]"; i++ {
		if (q.is(i, words) || q.is(i, others)) && !q.is(i-1, " . distinct ") {
			break
		}
		i = q.closer(i)
	}
	return i
}

// A span is the tokens from one up to another.
type span struct{ from, to int }

// cut splits tokens at a separator that is within no bracket.
func (q sql) cut(from, to int, separator string) []span {
	var parts []span
	for i := from; i < to; i = q.closer(i) + 1 {
		if q[i].lower == separator {
			parts = append(parts, span{from, i})
			from = i + 1
		}
	}
	return append(parts, span{from, to})
}

// isValue reports whether some tokens are one constant, with any casts.
func (q sql) isValue(s span) bool {
	end := s.from + 1
	for q.at(end).text == "::" && q.at(end+1).isName() {
		end = q.typeEnd(end + 1)
	}
	return end == s.to && q.at(s.from).kind == constant
}

// longestKeyValue is the size of the longest Value that a key may have.
const longestKeyValue = 64

// plainValues returns the values of some items. It returns nil unless all are short and none is NULL.
func (q sql) plainValues(items []span) []string {
	values := make([]string, len(items))
	for i, item := range items {
		if !q.isValue(item) || q[item.from].value == Null || len(q[item.from].value) > longestKeyValue {
			return nil
		}
		values[i] = q[item.from].value.String()
	}
	return values
}

func (q sql) place(items []span, place Place) {
	for _, item := range items {
		if q.isValue(item) {
			q[item.from].place = &place
		}
	}
}

func (q sql) findInserted(m *mention) {
	next := m.at + 1
	if q.is(next, " as ") {
		next += 2
	}
	var columns []span
	if q.at(next).text == "(" && !q.is(next+1, " select with values ") {
		columns = q.cut(next+1, q.closer(next), ",")
		next = q.closer(next) + 1
	}
	if q.is(next, " overriding ") {
		next += 3
	}
	if q.is(next, " default ") {
		m.Rows = 1
	}
	byColumn := make([][]span, len(columns))
	if q.is(next, " values ") {
		for ; q.is(next, " values , ") && q.at(next+1).text == "("; next = q.closer(next+1) + 1 {
			m.Rows++
			items := q.cut(next+2, q.closer(next+1), ",")
			if missing := len(items) - len(byColumn); missing > 0 { // The insert names no columns.
				byColumn = slices.Concat(byColumn, make([][]span, missing))
			}
			for c, item := range items {
				byColumn[c] = append(byColumn[c], item)
			}
		}
	}
	for c, items := range byColumn {
		isGiven := func(item span) bool { return !q.is(item.from, " default ") }
		values := q.plainValues(items)
		if len(values) != m.Rows {
			values = nil
		}
		if c >= len(columns) {
			q.place(items, Place{Use: Inserted, Table: m.Table, Position: c + 1})
			if slices.ContainsFunc(items, isGiven) {
				m.Unnamed = append(m.Unnamed, trace.Key{Column: strconv.Itoa(c + 1), Values: values})
			}
			continue
		}
		column := q.at(columns[c].from).unquoted()
		q.place(items, Place{Use: Inserted, Table: m.Table, Column: column, Position: c + 1})
		if len(values) > 0 {
			m.Keys = append(m.Keys, trace.Key{Column: column, Values: values})
		} else if m.Rows == 0 || slices.ContainsFunc(items, isGiven) {
			m.Set = append(m.Set, trace.Key{Column: column})
		}
	}
}

// findAssigned reads the list behind SET.
func (q sql) findAssigned(m *mention, from, to int) {
	for _, item := range q.cut(from, to, ",") {
		if q.at(item.from).text == "(" {
			for _, name := range q.cut(item.from+1, q.closer(item.from), ",") {
				m.Set = append(m.Set, trace.Key{Column: q.at(name.from).unquoted()})
			}
			continue
		}
		key := trace.Key{Column: q.at(item.from).unquoted()}
		if q.at(item.from+1).text == "=" {
			value := []span{{item.from + 2, item.to}}
			key.Values = q.plainValues(value)
			q.place(value, Place{Use: Assigned, Table: m.Table, Column: key.Column})
			if end := item.to; q.at(end-3).unquoted() == key.Column && q.isAddedOne(end-1) {
				m.raised = append(m.raised, key.Column)
			}
		}
		m.Set = append(m.Set, key)
	}
}

// isAddedOne reports whether the token at i is the 1 of "+ 1".
func (q sql) isAddedOne(i int) bool {
	return q.at(i-1).text == "+" && q[i].kind == constant && q[i].value.String() == "1"
}

// findMatched reads a condition for the parts that every row must meet.
func (q sql) findMatched(m *mention, from, to int, isOnlyTable bool, depth int) {
	const deepest = 8
	if depth > deepest || q.find(from, " or case select ", "") < to {
		return
	}
	for _, part := range q.cut(from, to, "and") {
		if q.at(part.from).text == "(" && q.closer(part.from) == part.to-1 {
			q.findMatched(m, part.from+1, part.to-1, isOnlyTable, depth+1)
			continue
		}
		name := part.from
		isOfTable := isOnlyTable
		for ; q.at(name+1).text == "."; name += 2 {
			isOfTable = q.at(name).unquoted() == m.alias
		}
		if !isOfTable || !q.at(name).isName() {
			continue
		}
		column := q[name].unquoted()
		place := Place{Use: Matched, Table: m.Table, Column: column}
		var items []span
		var values []string
		switch {
		case q.is(name+1, " = ") && q.is(name+2, " any ") && q.closer(name+3) == part.to-1:
			values = q.arrayValues(span{name + 4, part.to - 1})
		case q.is(name+1, " = "):
			items = []span{{name + 2, part.to}}
			if m.Mode == trace.Update {
				place.Reference = q.text(part.from, name+1)
				place.IsRaised = slices.Contains(m.raised, column)
			}
			values = q.plainValues(items)
		case q.is(name+1, " in ") && q.closer(name+2) == part.to-1:
			items = q.cut(name+3, part.to-1, ",")
			values = q.plainValues(items)
		}
		q.place(items, place)
		if len(values) > 0 {
			m.Keys = append(m.Keys, trace.Key{Column: column, Values: values})
		}
	}
}

// arrayValues returns the items of an array such as '{1,2}', if none needs quotes.
func (q sql) arrayValues(s span) []string {
	if !q.isValue(s) {
		return nil
	}
	return arrayItems(q[s.from].value)
}

func arrayItems(array Value) []string {
	items, opens := strings.CutPrefix(array.String(), "{")
	items, closes := strings.CutSuffix(items, "}")
	if !opens || !closes || items == "" || strings.ContainsAny(items, "{}\"\\ \t\r\n") {
		return nil
	}
	return strings.Split(items, ",")
}
