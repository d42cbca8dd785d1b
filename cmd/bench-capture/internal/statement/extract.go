package statement

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// An extractor cuts a statement's values out.
type extractor struct {
	*Statement
	q sql
	// text has all the pieces of Text. The one that is being written starts at pieceStart.
	text       strings.Builder
	pieceStart int
	key        strings.Builder
	grouped    map[string]bool // the signatures of the constants that a statement groups by
}

// extract sets the statement's Key, Text, Slots and Values. Its planner hints
// are part of the key, since they decide how it runs.
func (s *Statement) extract(q sql, hints string) {
	e := extractor{Statement: s, q: q}
	q[0].space = strings.TrimLeftFunc(q[0].space, unicode.IsSpace)
	e.reserve()
	if s.Kind == Setting || q.is(0, " set show lock ") { // which take no parameters
		e.copy(0, len(q))
	} else {
		e.locate()
		for i := 0; i < len(q); {
			i = e.take(i)
		}
	}
	e.endPiece()
	s.Key = e.key.String()
	if hints == "" || s.Subject == "" {
		return // Only a query has a plan.
	}
	s.Key += hints
	// A hint that stood at the end, or within a list that became one slot, has lost its place.
	if strings.Count(strings.Join(s.Text, ""), "/*+") < strings.Count(hints, "/*+") {
		s.Text[len(s.Text)-1] += " " + strings.TrimSpace(hints)
	}
}

// reserve makes room for what a short statement needs, so that it is allocated
// once. A long one may need far less than its length, since a list is one slot.
func (e *extractor) reserve() {
	const (
		mostBytes = 256
		mostSlots = 4
	)
	size := 0
	slots := 0
	for i := range e.q {
		t := &e.q[i]
		size += len(t.text) + len(" ")
		if t.kind == constant {
			size += len("\x000 ")
			slots++
		}
	}
	e.text.Grow(min(size, mostBytes))
	e.key.Grow(min(size, mostBytes))
	slots = min(slots, mostSlots)
	e.Text = slices.Grow(e.Text, slots+1)
	e.Slots = slices.Grow(e.Slots, slots)
	e.Values = slices.Grow(e.Values, slots)
}

// endPiece adds to Text what has been written since the last slot.
func (e *extractor) endPiece() {
	e.Text = append(e.Text, e.text.String()[e.pieceStart:])
	e.pieceStart = e.text.Len()
}

// locate finds each token's clause and bracket.
func (e *extractor) locate() {
	q, clause, opener, distinct := e.q, "", -1, false
	for i := range q {
		t := &q[i]
		switch {
		case t.text == ")" || t.text == "]":
			clause, opener = q[opener].clause, q[opener].opener
		case t.kind != word || clause == "conflict" && t.lower != "do" || q.is(i-1, " . as distinct "):
		case q.is(i, " select where having limit offset fetch set values returning conflict do union except intersect window "),
			t.lower == "from" && (opener < 0 || q.is(opener+1, " select with ")), q.is(i, " group order ") && q.is(i+1, " by "):
			clause = t.lower
			distinct = distinct || clause == "select" && q.is(i+1, " distinct ")
		}
		if t.clause, t.opener = clause, opener; t.text == "(" || t.text == "[" {
			if opener = i; q.is(i-1, " on ") && q.is(i-2, " distinct ") {
				clause = "group"
			}
		}
		// The server must see that such an expression is the one in the select list, or in an index.
		if t.kind == constant && (clause == "group" || clause == "conflict" || clause == "order" && distinct) {
			if e.grouped == nil {
				e.grouped = map[string]bool{}
			}
			e.grouped[e.signature(i)] = true
		}
	}
}

func (e *extractor) signature(i int) string {
	return e.q.at(i-1).lower + " " + string(e.q[i].value)
}

// isGrouped reports whether the statement groups by a constant like the one at i.
func (e *extractor) isGrouped(i int) bool { return e.grouped != nil && e.grouped[e.signature(i)] }

// take deals with the token at i, and any that belong to it, and returns the next.
func (e *extractor) take(i int) int {
	q, end := e.q, i
	switch t := &q[i]; {
	case t.kind == constant && e.startsJDBCArguments(i):
		end = e.takeJDBCArguments(i)
	case t.kind == constant:
		end = e.takeConstant(i)
	case t.kind != word && t.kind != name:
	case t.lower == "in" || t.lower == "not" && q.is(i+1, " in ") || t.lower == "array":
		end = e.takeList(i)
	case t.lower == "values":
		if end = e.takeRows(i); end == i {
			end = e.takeTable(i)
		}
	case q.is(i, " null true false ") && (t.clause == "set" && q.is(i-1, " = ") || e.isInsertedItem(i)):
		end = e.slot(i, i+1, Slot{form: inferred, hint: e.hint(i)}, t.keywordValue())
	case e.isNumberedTable(i):
		stem := strings.TrimRight(t.unquoted(), "0123456789")
		end = e.slot(i, i+1, Slot{form: table, hint: stem, lead: t.text, detail: stem}, Text(t.unquoted()))
	default:
		end = e.takeTypedLiteral(i)
	}
	if end == i {
		e.copy(i, i+1)
		end++
	}
	return end
}

func (t *token) keywordValue() Value {
	if t.lower == "null" {
		return Null
	}
	return Text(t.lower)
}

// copy keeps tokens as they are.
func (e *extractor) copy(from, to int) {
	for i := from; i < to; i++ {
		t := &e.q[i]
		text, key := t.text, t.lower
		if t.kind == constant {
			text = t.value.Literal()
			key = text
		}
		e.space(i)
		e.text.WriteString(text)
		e.key.WriteString(key)
		e.key.WriteByte(' ')
	}
}

// space keeps the layout. Behind a colon there must be some, or it would start a variable.
func (e *extractor) space(i int) {
	switch space := e.q[i].space; {
	case space == " ", space == "" && e.q.at(i-1).text == ":":
		e.text.WriteByte(' ')
	case space != "":
		e.text.WriteString(cmp.Or(strings.ReplaceAll(space, "\r", ""), " "))
	}
}

// slot puts a slot in the place of tokens, and returns their end.
func (e *extractor) slot(from, to int, slot Slot, value Value) int {
	e.space(from)
	if before := e.q.at(from - 1); e.q[from].space == "" && (before.isName() || before.text == "::") {
		e.text.WriteByte(' ')
	}
	if slot.place == nil {
		slot.place = e.q[from].place
	}
	slot.afterOperator = e.q[from].space == "" && e.q.at(from-1).kind == operator
	e.endPiece()
	e.Slots = append(e.Slots, slot)
	e.Values = append(e.Values, value)
	if e.q.at(to).isName() && e.q[to].space == "" {
		e.text.WriteByte(' ')
	}
	e.key.WriteString("\x00" + strconv.Itoa(int(slot.form)) + slot.cast + slot.detail + " ")
	return to
}

// isNumberedTable finds tables such as orders_17, of which one statement serves many.
func (e *extractor) isNumberedTable(i int) bool {
	q := e.q
	name := q[i].unquoted()
	if name == "" || !expr.IsDigit(name[len(name)-1]) || q.at(i+1).text == "." {
		return false
	}
	if q.at(i-1).text == "." {
		i -= 2
	}
	if q.is(i-1, " into ") { // the rows of a bulk insert name their table again
		for ; i+2 < len(q); i++ {
			if q[i].text == ")" && q[i].opener < 0 && q[i+1].text == "," && q[i+2].text == "(" {
				return false
			}
		}
		return true
	}
	return q.is(i-1, " join update ") || q.is(i-1, " from ") && q[i-1].clause == "from"
}

// hint returns the column that a value belongs to, or else the nearest name before it.
func (e *extractor) hint(i int) string {
	const reach = 5
	const keywords = " asc desc nulls last null is true false end as coalesce any some array cast interval "
	q := e.q
	switch {
	case q[i].place != nil && q[i].place.Column != "":
		return q[i].place.Column
	case q.is(i-1, " limit first next "):
		return "limit"
	case q.is(i-1, " offset "):
		return "offset"
	}
	for j := i - 1; j >= max(i-reach, 0); j-- {
		if t := &q[j]; t.isName() && !t.opensExpression() && !q.is(j-1, " :: ") && !q.is(j, keywords) {
			return t.unquoted()
		}
	}
	return q[i].clause
}

// isInsertedItem reports whether the token is a whole item of a row of INSERT ... VALUES.
func (e *extractor) isInsertedItem(i int) bool {
	q, row := e.q, e.q[i].opener
	return row >= 0 && q[row].clause == "values" && q[row].opener < 0 && q[0].lower == "insert" && q.is(row-1, " values , ") && q.is(i-1, " ( , ") && q.is(i+1, " , ) ")
}
