package statement

import (
	"cmp"
	"slices"
	"strings"
)

// item reads a value that makes up a whole item of a list, with any casts.
// It returns the end, or i if there is no such value.
func (e *extractor) item(i int) (value Value, cast string, end int) {
	q, t := e.q, e.q.at(i)
	if value, end = t.value, i+1; q.is(i, " null true false ") {
		value = t.keywordValue()
	} else if t.kind != constant || e.isGrouped(i) {
		return "", "", i
	}
	for q.is(end, " :: ") && q.at(end+1).isName() {
		end = q.typeEnd(end + 1)
	}
	if !q.is(end, " , ) ] ") {
		return "", "", i
	}
	if end > i+1 {
		cast = q.text(i+1, end)
	}
	return value, cast, end
}

// typeEnd returns the end of the type whose name starts at i.
func (q sql) typeEnd(i int) int {
	for i++; ; {
		switch {
		case q.is(i, " precision varying "):
			i++
		case q.is(i, " . ") && q.at(i+1).isName(), q.is(i, " [ ") && q.is(i+1, " ] "):
			i += 2
		case q.is(i, " with without ") && q.is(i+1, " time ") && q.is(i+2, " zone "), q.is(i, " ( ") && q.is(i+2, " ) "):
			i += 3
		case q.is(i, " ( ") && q.is(i+2, " , ") && q.is(i+4, " ) "):
			i += 5
		default:
			return i
		}
	}
}

// hasArray reports whether [] behind a cast makes it one for an array of such values.
func hasArray(cast string) bool {
	return strings.Count(cast, "::") <= 1 && !strings.Contains(cast, "[")
}

// takeList takes [NOT] IN (...) or ARRAY[...] if it holds only values, however many.
func (e *extractor) takeList(i int) int {
	q, open := e.q, i+1
	slot := Slot{form: inList, hint: e.hint(i), lead: q[i].text + " ", detail: q[i].lower}
	switch q[i].lower {
	case "not":
		slot.lead, open = slot.lead+q[open].text+" ", open+1
	case "array":
		slot.form, slot.lead = array, q[i].text
	}
	if !q.is(open, " ( [ ") || (q[open].text == "[") != (slot.form == array) {
		return i
	}
	var items []Value
	end := open
	for len(items) == 0 || q[end].text == "," {
		value, cast, next := e.item(end + 1)
		if value == "" || !hasArray(cast) || len(items) > 0 && cast != slot.cast {
			return i
		}
		items, slot.cast, end = append(items, value), cast, next
	}
	slot.place = q[open+1].place
	slot.typedByPlace = q.at(end+1).text == "::" || q.at(i-1).kind == operator && q[i-1].text != "||" || q.is(i-2, " any all some ")
	return e.slot(i, end+1, slot, list(items))
}

// takeRows takes the rows of INSERT ... VALUES, however many, if in each column
// they have values, or else the same expression.
func (e *extractor) takeRows(i int) int {
	q := e.q
	rows := e.insertTarget(i)
	if rows == nil {
		return i
	}
	values, end := e.readRows(i, rows)
	expressions := make([]string, len(rows.columns))
	for c := range rows.columns {
		expressions[c] = rows.columns[c].expression
	}
	single := len(values) <= len(rows.columns)
	// Without names, or with DEFAULT, only VALUES can say what the rows are.
	rows.fixed = slices.ContainsFunc(expressions, func(x string) bool { return strings.EqualFold(x, "default") || rows.names == nil && x != "" })
	if values == nil || rows.names != nil && len(rows.names) != len(rows.columns) || rows.fixed && !single || q.is(end, " union except intersect order limit ") {
		return i
	}
	return e.slot(i, end, Slot{form: rowList, lead: q[i].text + " ", detail: strings.Join(expressions, ","), rows: rows}, list(values))
}

// takeTable takes (VALUES ...) that stands for a table, however many rows it has.
func (e *extractor) takeTable(i int) int {
	q, rows := e.q, new(rows)
	if !q.is(i-1, " ( ") || !q.is(i-2, " from join using in as , ") {
		return i
	}
	values, end := e.readRows(i, rows)
	if values == nil || !q.is(end, " ) ") {
		return i
	}
	slot := Slot{form: rowTable, lead: q[i].text + " ", rows: rows}
	for _, c := range rows.columns {
		if slot.detail += c.cast + ","; c.expression != "" || c.boolean && c.cast == "" || !hasArray(c.cast) {
			return i
		}
	}
	return e.slot(i, end, slot, list(values))
}

// readRows reads the rows behind the VALUES at i. There are no values unless the rows are alike.
func (e *extractor) readRows(i int, rows *rows) (values []Value, end int) {
	q := e.q
	for end = i; end == i || q.at(end).text == ","; end++ {
		if end++; q.at(end).text != "(" {
			return nil, i
		}
		row := make([]column, 0, max(len(rows.names), len(rows.columns)))
		for open := end; len(row) == 0 || q[end].text == ","; {
			value, cast, next := e.item(end + 1)
			c := column{cast: cast, boolean: q.is(end+1, " true false ")}
			if value != "" {
				values = append(values, value)
			} else if c.expression, next = e.expression(end+1, open); c.expression == "" {
				return nil, i
			}
			row, end = append(row, c), next
		}
		if rows.columns == nil {
			rows.columns = row
		} else if !slices.EqualFunc(row, rows.columns, func(a, b column) bool { return a.expression == b.expression }) {
			return nil, i
		}
		for n, c := range row { // a NULL says nothing of the type
			known := &rows.columns[n]
			known.cast, known.boolean = cmp.Or(known.cast, c.cast), known.boolean || c.boolean
		}
	}
	return values, end
}

// insertTarget reads INSERT INTO table [(columns)] before the VALUES at i.
func (e *extractor) insertTarget(i int) *rows {
	q, r, at := e.q, new(rows), 2
	if !q.is(0, " insert ") || q[i].opener >= 0 {
		return nil
	}
	for r.table = q.at(at).text; q.at(at+1).text == "." && q.at(at+2).isName(); at += 2 {
		r.table += "." + q[at+2].text
	}
	r.name = q.at(at).unquoted()
	if at++; q.is(at, " as ") {
		at += 2
	}
	for q.is(at, " ( , ") && q.at(at+1).isName() {
		if r.names == nil {
			r.names = make([]token, 0, q[at].length/2) // Each name has a comma or a bracket before it.
		}
		r.names = append(r.names, q[at+1])
		at += 2
	}
	if r.names != nil {
		at++
	}
	if at != i || !q.at(2).isName() {
		return nil
	}
	return r
}

// expression returns the text of an item that holds no constant, and its end.
func (e *extractor) expression(from, open int) (text string, end int) {
	q := e.q
	for end = from; end < len(q) && (q[end].text != "," || q[end].opener != open) && q[end].opener >= open; end++ {
		if q[end].kind == constant {
			return "", from
		}
	}
	return q.text(from, end), end
}

// text returns tokens as a script is to hold them.
func (q sql) text(from, to int) string {
	part := extractor{q: q[from:to]}
	part.copy(0, to-from)
	return strings.TrimSpace(part.text.String())
}
