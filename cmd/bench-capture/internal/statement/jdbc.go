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

// startsJDBCArguments reports whether the token is the first argument of such a call.
func (e *extractor) startsJDBCArguments(i int) bool {
	q := e.q
	last := len(q) - 1
	return q[i].bound && (i == 5 || i == 7) && q.is(i-1, " ( ") && q.is(i+1, " , ) ") &&
		q.is(0, " select ") && q.is(1, " * ") && q.is(2, " from ") && q.isCall(3) &&
		q.is(last-2, " ) ") && q.is(last-1, " as ") && q.is(last, " result ") && q[i-1].opener < 0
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
		rendered = append(rendered, ":'"+variable(s.hint, values)+"'")
	}
	if len(rendered) == 0 {
		return ""
	}
	return strings.Join(rendered, ", ") + strings.TrimSpace(s.detail)
}
