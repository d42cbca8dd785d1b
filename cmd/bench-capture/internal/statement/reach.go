package statement

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// The reasons for which not even a trace holds a statement.
const (
	Outside      Reason = "reaches outside the database"
	BuildsSQL    Reason = "runs SQL that it builds, which could reach outside the database"
	Password     Reason = "holds a password"
	RowsUnlogged Reason = "its rows are not in the log"
	Encoding     Reason = "changes the client's encoding"
)

const (
	// sharedObjects belong to the whole server, or lead to other servers.
	sharedObjects = " system role user group database tablespace subscription server foreign owned parameter "
	// sharedCatalogs describe the whole server.
	sharedCatalogs = " pg_authid pg_auth_members pg_database pg_db_role_setting pg_tablespace pg_subscription pg_parameter_acl pg_replication_origin " +
		"pg_shdepend pg_shdescription pg_shseclabel "
	// queryRunners are functions that run the SQL in their argument.
	queryRunners = " query_to_xml query_to_xml_and_xmlschema query_to_xmlschema ts_stat ts_rewrite "
	// replayableVerbs are all that a trace holds. One that a later server adds is left out until it is known here.
	replayableVerbs = " select insert update delete with merge values table call ( show lock begin start commit end rollback abort savepoint release " +
		"set reset discard prepare execute deallocate declare fetch move close listen unlisten notify do explain copy " +
		"create alter drop truncate comment security grant revoke vacuum analyze analyse reindex cluster refresh "
)

// barred returns why a statement may not be replayed even within its session, if it may not.
func (q sql) barred(syntax StringSyntax) Reason {
	switch {
	case q.isOutsideCommand(0):
		return Outside
	case !q.is(0, replayableVerbs):
		return Unreadable
	case q.is(0, " copy ") && q.is(q.copyEndpoint(0)-1, " from "):
		return RowsUnlogged
	case q.setsOtherEncoding():
		return Encoding
	}
	isCode := q.startsCode(0)
	for i := range q {
		t := &q[i]
		switch {
		case t.kind == constant && holdsPassword(t.value):
			return Password
		case isCode && q.is(i-1, " language ") && (t.kind == constant || t.isName()) && t.scope < 0:
			if !oneOf(strings.ToLower(t.settingValue()), " sql plpgsql ") {
				return Outside // Other languages may use the server's files and network.
			}
		case t.kind == constant && isCode:
			if reason := barredInCode(t.value.String(), syntax); reason != "" {
				return reason
			}
		case t.isName():
			if reason := q.barredName(i); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// barredName looks at the name at i, wherever in a statement it stands.
func (q sql) barredName(i int) Reason {
	name := q[i].unquoted()
	isCalled := q.at(i+1).text == "("
	// The server also takes (argument).function for a call.
	mayBeCalled := isCalled || q.at(i-1).text == "." && !q.is(i-2, " pg_catalog ") || q.is(i-1, " extension exists = ")
	switch {
	case mayBeCalled && trace.IsOutsideFunction(name), q.at(i+1).text == "." && q.isCall(i) && trace.IsOutsideSchema(name):
		return Outside
	case q.is(i, " into update delete truncate ") && oneOf(q.tableAt(i+1), sharedCatalogs):
		return Outside
	case isCalled && oneOf(name, queryRunners):
		return BuildsSQL
	case isCalled && name == "crypt":
		return Password
	}
	return ""
}

// barredInCode looks through the body of a function or of DO.
func barredInCode(body string, syntax StringSyntax) Reason {
	l := lexer{rest: body, syntax: syntax}
	for l.rest != "" {
		tokens, fault := l.statement()
		if fault == Unreadable {
			return fault
		}
		q := sql(tokens)
		q.matchBrackets()
		if reason := q.barredInBody(); reason != "" {
			return reason
		}
	}
	return ""
}

// barredInBody looks at one statement of a body. A command may begin there after any of several words.
func (q sql) barredInBody() Reason {
	for i := range q {
		startsCommand := i == 0 || q.is(i-1, " begin atomic then else loop ")
		switch {
		case !q[i].isName():
		case startsCommand && q.isOutsideCommand(i):
			return Outside
		case startsCommand && q.startsCode(i), q.is(i, " execute ") && !q.is(i+1, " function procedure on "):
			return BuildsSQL
		case q.barredName(i) != "":
			return q.barredName(i)
		}
	}
	return ""
}

// startsCode reports whether the command at i has a body of code in a string.
func (q sql) startsCode(i int) bool {
	return q.is(i, " do ") || q.is(i, " create ") && (q.is(i+1, " function procedure ") || q.is(i+3, " function procedure "))
}

// isOutsideCommand reports whether the command that begins at i acts on more than its database.
func (q sql) isOutsideCommand(i int) bool {
	switch q[i].lower {
	case "create", "alter", "drop":
		return q.is(i+1, sharedObjects)
	case "comment", "security", "grant", "revoke":
		on := slices.IndexFunc(q[i:], func(t token) bool { return t.lower == "on" })
		return on < 0 || q.is(i+on+1, sharedObjects) // A GRANT without ON is one of a role.
	case "copy":
		return !q.is(q.copyEndpoint(i), " stdin stdout ")
	case "prepare":
		return q.is(i+1, " transaction ") // A prepared transaction outlives its session, under a name of the whole server's.
	case "commit", "rollback":
		return q.is(i+1, " prepared ")
	case "import", "reassign", "load", "checkpoint":
		return true
	}
	return false
}

// copyEndpoint returns the token behind the FROM or TO of the COPY at i.
func (q sql) copyEndpoint(i int) int {
	for ; i < len(q) && !q.is(i, " from to "); i++ {
		i = q.closer(i)
	}
	return i + 1
}

// setsOtherEncoding finds a SET after which the server would misread the trace, which is in UTF-8.
func (q sql) setsOtherEncoding() bool {
	if !q.is(0, " set ") || !q.is(1, " client_encoding names ") && !q.is(2, " client_encoding names ") {
		return false
	}
	return !oneOf(strings.ToLower(q[len(q)-1].settingValue()), " utf8 utf-8 unicode default ")
}

// command returns the words that say what kind of statement this is. They are
// SQL's own, and so never a logged value.
func (q sql) command() string {
	const objects = sharedObjects + "table index view sequence schema function procedure trigger type extension "
	switch {
	case q.is(0, " with ( "):
		return "SELECT"
	case q.is(0, " create alter drop ") && q.is(1, objects):
		return strings.ToUpper(q[0].lower + " " + q[1].lower)
	case q.is(0, replayableVerbs), q.is(0, " import reassign load checkpoint "):
		return strings.ToUpper(q[0].text)
	}
	return UnknownCommand
}

// UnknownCommand is the Command of a statement that is no SQL that we know.
const UnknownCommand = "other"
