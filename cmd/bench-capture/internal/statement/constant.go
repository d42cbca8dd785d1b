package statement

import (
	"regexp"
	"strings"
)

// takeConstant decides from its place how a constant can be a parameter. It
// returns i for one that is part of the statement.
func (e *extractor) takeConstant(i int) int {
	q, t := e.q, &e.q[i]
	if e.isSyntax(i) {
		return i
	}
	slot := Slot{form: inferred, hint: e.hint(i)}
	before, function := q.at(i-1), q.at(t.opener-1).lower
	argument := q.is(i-1, " ( , ") && q.is(i+1, " , ) ")
	switch {
	case q.at(i+1).text == "::":
		if slot.form = typed; q.is(i+2, " regclass regconfig interval ") {
			slot.form = structural
		}
	case e.isInsertedItem(i):
	case t.value.isNumber():
		slot.form = e.numberForm(i)
	case t.bound && q.is(i-1, " + - "):
		slot.form = summand
	case q.is(i-1, " -> ->> #> #>> escape zone "),
		argument && before.text == "(" && oneOf(function, " nextval currval setval current_setting set_config date_trunc date_part "),
		argument && before.text == "(" && q.is(i+1, " , ") && (strings.HasSuffix(function, "to_tsquery") || function == "to_tsvector"),
		argument && before.text == "," && oneOf(function, " to_char to_date to_timestamp "):
		slot.form = structural
	case q.needsTextCast(i):
		slot.cast = "::text" // nothing else would give it a type
	}
	return e.slot(i, i+1, slot, t.value)
}

// needsTextCast reports whether nothing in its place would give a parameter at i a type.
func (q sql) needsTextCast(i int) bool {
	const takeAnyType = " concat concat_ws format count pg_typeof json_build_object jsonb_build_object json_build_array jsonb_build_array json_object_agg jsonb_object_agg "
	if q.is(i+1, " is isnull notnull ") && q.at(i-1).kind != operator {
		return true
	}
	return q.is(i-1, " ( , ") && q.is(i+1, " , ) ") && q.is(q[i].scope-1, takeAnyType)
}

// isSyntax reports whether a constant cannot be a parameter.
func (e *extractor) isSyntax(i int) bool {
	q, t := e.q, &e.q[i]
	before := q.at(i - 1)
	switch {
	case e.isGrouped(i) && t.clause != "limit" && (t.clause != "where" || before.text != "="):
		return true
	case t.bound:
		return false
	case !t.value.isNumber():
		return !before.opensExpression() || q.is(i-2, " extract ")
	case t.clause == "order" && q.is(i-1, " by , ") && q.at(i+1).kind != operator && (t.opener < 0 || q.is(t.opener+1, " select with values ")):
		return true // a column's position
	case q.at(t.opener).text == "[":
		return q.is(t.opener-2, " :: as ")
	}
	// A type's modifier.
	return t.opener > 0 && q.is(i-1, " ( , ") && q.is(i+1, " , ) ") && (q.is(t.opener-2, " :: as ") || q.is(t.opener-1,
		" numeric decimal dec varchar char character varying bit float timestamp timestamptz time interval second current_timestamp current_time localtimestamp localtime "))
}

// A date takes a number of days only if that has its type, and its name is all that shows it.
var dateName = regexp.MustCompile(`date|day|due|until|expir|_on$`)

func (e *extractor) numberForm(i int) form {
	q := e.q
	before, left := q.at(i-1), q.at(i-2)
	switch {
	case q.is(i-1, " limit offset first next ") && q.at(i+1).kind != operator:
		return count
	case q.at(i+1).kind == operator || left.kind == constant && before.lower != "and":
	case before.text == "=":
		return inferred
	case q.is(i-1, " < > <= >= <> != between ") || before.lower == "and" && q.is(i-3, " between "):
		return bound
	case q.is(i-1, " + - ") && left.isName() && q.is(i-3, " = ") && q.at(i-4).lower == left.lower && !dateName.MatchString(left.lower):
		return addend
	}
	return number
}

// takeTypedLiteral takes such as date '2030-01-31', which as a parameter needs a cast.
func (e *extractor) takeTypedLiteral(i int) int {
	q, end := e.q, i+1
	switch {
	case q.is(end, " with without ") && q.is(end+1, " time ") && q.is(end+2, " zone "):
		end += 3
	case q.is(end, " precision varying "):
		end++
	}
	t := q.at(end)
	if t.kind != constant || t.bound || t.value.isNumber() || q[i].opensExpression() || !q.at(i-1).opensExpression() || q.is(i-1, " . :: ") ||
		q.is(i, " path uescape ") || e.isGrouped(end) {
		return i
	}
	value, after := t.value, end+1
	if q.is(after, " year month day hour minute second ") { // the unit of an interval
		if q.is(after+1, " to ( ") || strings.Trim(value.String(), "-0123456789") != "" {
			return i
		}
		value, after = value+Value(" "+q[after].lower), after+1
	}
	var words []string
	for j := i; j < end; j++ {
		words = append(words, q[j].text)
	}
	slot := Slot{form: inferred, hint: e.hint(i), lead: strings.Join(words, " ") + " "}
	if slot.cast = "::" + strings.Join(words, " "); q[i].lower == "n" {
		slot.cast = "::bpchar"
	} else if q[i].lower == "interval" {
		slot.form = structural
	}
	return e.slot(i, after, slot, value)
}
