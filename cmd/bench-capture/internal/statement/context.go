package statement

import (
	"strings"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// A ContextChange is how a statement changes what its session's names mean, or
// with whose rights they run, beyond its transaction.
type ContextChange struct {
	SetsPath bool
	// Path is the new search_path as set_config takes it, or Null for the default.
	Path Value

	SetsRole bool
	HasRole  bool // the new role is another than the session's own

	SetsAuthorization bool
	HasAuthorization  bool
}

// contextChange reads SET, RESET, DISCARD and calls of set_config.
func (q sql) contextChange() ContextChange {
	var change ContextChange
	switch {
	case q.is(0, " discard ") && q.is(1, " all "):
		change = ContextChange{SetsPath: true, Path: Null, SetsRole: true, SetsAuthorization: true}
	case q.is(0, " reset ") && q.is(1, " all "):
		change.set("search_path", Null)
	case q.is(0, " reset set ") && !q.is(1, " local "):
		name := 1
		if q.is(name, " session ") {
			name++
		}
		change.set(strings.ToLower(q.at(name).unquoted()), q.valueOfSet(name+1))
	default:
		for i := range q {
			if q[i].lower != "set_config" || q.at(i+1).text != "(" {
				continue
			}
			arguments := q.cut(i+2, q.closer(i+1), ",")
			if len(arguments) == 3 && q.isValue(arguments[0]) && q.isValue(arguments[1]) && q.isFalse(arguments[2].from) {
				change.set(strings.ToLower(q[arguments[0].from].value.String()), q[arguments[1].from].value)
			}
		}
	}
	return change
}

func (q sql) isFalse(i int) bool {
	return oneOf(strings.ToLower(q.at(i).settingValue()), " false f off ")
}

// valueOfSet returns the names behind SET as a list in quotes, or Null for DEFAULT and for RESET.
func (q sql) valueOfSet(i int) Value {
	if q.is(i, " to = ") {
		i++
	}
	if i >= len(q) || q.is(i, " default ") {
		return Null
	}
	var names []string
	for ; i < len(q); i += 2 {
		names = append(names, quoteName(q[i].settingValue()))
	}
	return Text(strings.Join(names, ", "))
}

// quoteName writes a name as an item of a setting's list.
func quoteName(name string) string {
	if variableName.MatchString(name) && name == strings.ToLower(name) {
		return name
	}
	return suite.Quote(name)
}

func (c *ContextChange) set(setting string, value Value) {
	isOther := value != Null && value != Text("none")
	switch setting {
	case "search_path", "schema":
		c.SetsPath = true
		c.Path = value
	case "role":
		c.SetsRole = true
		c.HasRole = isOther
	case "authorization", "session_authorization":
		c.SetsRole = true // It ends any SET ROLE.
		c.SetsAuthorization = true
		c.HasAuthorization = isOther
	}
}
