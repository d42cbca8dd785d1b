package statement

import (
	"slices"
	"strings"
)

// JDBC sends {? = call f(?, ?)} as "select * from f($1, $2, $3) as result". It
// gives the result, and each OUT parameter, a placeholder of the type void,
// which the server drops from the call. The log shows only a NULL, and a NULL
// without that type is one argument too many.

// moreArguments is the detail of a slot that holds only the first of a call's arguments.
const moreArguments = ", "

// jdbcBracket returns the opening bracket of such a call, or 0 if the statement is none.
func (q sql) jdbcBracket() int {
	last := len(q) - 1
	isCall := q.is(last, " result ") && q.is(last-1, " as ") && q.is(last-2, " ) ") &&
		q.is(0, " select ") && q.is(1, " * ") && q.is(2, " from ") && q.isCall(3)
	switch {
	case !isCall:
		return 0
	case q.is(4, " . "):
		return 6
	}
	return 4
}

// startsJDBCArguments reports whether the token is the first argument of such a call.
func (e *extractor) startsJDBCArguments(i int) bool {
	return e.q[i].bound && i > 1 && i-1 == e.q.jdbcBracket() && e.q.is(i+1, " , ) ")
}

// isJDBCPlaceholder reports whether the parameter at i is one, as far as a single
// call shows: a NULL that stands first, or else among the last.
func (q sql) isJDBCPlaceholder(i int) bool {
	const mostArguments = 100 // that a function can have
	open := q.jdbcBracket()
	isNull := func(i int) bool {
		return q.at(i).bound && q[i].value == Null && q.is(i-1, " ( , ") && q.is(i+1, " , ) ")
	}
	if open == 0 || q[i].scope != open || !isNull(i) || len(q) > 3*mostArguments {
		return false
	}
	onlyNullsFrom := func(i int) bool {
		for isNull(i) {
			i += 2
		}
		return q.is(i-1, " ) ")
	}
	if isNull(open+1) && !onlyNullsFrom(open+1) {
		return i == open+1
	}
	return onlyNullsFrom(i)
}

// takeJDBCArguments takes the parameters that the arguments begin with.
func (e *extractor) takeJDBCArguments(i int) int {
	q := e.q
	slot := Slot{form: jdbcArguments, hint: e.hint(i), detail: moreArguments}
	var values []Value
	end := i
	for q[end].bound && q.is(end+1, " , ) ") {
		values = append(values, q[end].value)
		end++
		if q[end].text == ")" {
			slot.detail = ""
			break
		}
		end++
	}
	end = e.slot(i, end, slot, list(values))
	e.key.WriteString(strings.Repeat(",", len(values))) // Calls of different lengths are different statements.
	return end
}

// realArguments returns the observed values of each argument but the
// placeholders. Only a parameter that was NULL in every call can be one. The
// first is the result's. If there is none, the last ones are OUT parameters.
func (s *Slot) realArguments(observed []Value) [][]Value {
	alwaysNull := func(values []Value) bool {
		return !slices.ContainsFunc(values, func(v Value) bool { return v != Null })
	}
	arguments := transpose(observed)
	if alwaysNull(arguments[0]) && slices.ContainsFunc(arguments, func(values []Value) bool { return !alwaysNull(values) }) {
		return arguments[1:]
	}
	if s.detail == moreArguments && alwaysNull(arguments[0]) {
		return arguments[1:]
	}
	for s.detail != moreArguments && len(arguments) > 0 && alwaysNull(arguments[len(arguments)-1]) {
		arguments = arguments[:len(arguments)-1]
	}
	return arguments
}

// OmitsPlaceholders reports whether Render takes some of the slot's values for
// JDBC's placeholders, and omits them.
func (s *Slot) OmitsPlaceholders(observed []Value) bool {
	return s.form == jdbcArguments && len(s.realArguments(observed)) < observed[0].length()
}

func (s *Slot) renderJDBCArguments(observed []Value, variable Variable) string {
	var rendered []string
	for _, values := range s.realArguments(observed) {
		rendered = append(rendered, ":'"+variable(s.cell(values))+"'")
	}
	if len(rendered) == 0 {
		return ""
	}
	return strings.Join(rendered, ", ") + strings.TrimSpace(s.detail)
}
