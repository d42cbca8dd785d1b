package statement

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// classify finds out what a statement does, and returns the tokens to replay.
func (s *Statement) classify(q sql) sql {
	switch verb := q[0].lower; {
	case oneOf(verb, " select insert update delete with merge values table call ( show lock "):
		s.inspect(q)
		if s.LeftOut == "" {
			s.classifySetConfig(q)
		}
	case oneOf(verb, " begin start "):
		s.Kind = Begin
		s.SetsAccessMode = q.has("write")
	case oneOf(verb, " commit rollback ") && q.is(1, " prepared "):
		s.LeftOut = SessionState
	case verb == "prepare" && q.is(1, " transaction "):
		s.Kind = Commit
		s.LeftOut = SessionState
	case verb == "savepoint":
		s.classifySavepoint(Savepoint, q)
	case verb == "release":
		s.classifySavepoint(Release, q)
	case verb == "rollback" && (q.is(1, " to ") || q.is(2, " to ")):
		s.classifySavepoint(RollbackTo, q)
	case oneOf(verb, " commit end "):
		s.classifyEnd(Commit, q)
	case oneOf(verb, " rollback abort "):
		s.classifyEnd(Rollback, q)
	case verb == "set":
		return s.classifySet(q)
	case oneOf(verb, " discard reset "):
		s.classifyReset(q)
	case oneOf(verb, " deallocate unlisten "):
		s.Kind = Housekeeping
		s.LeftOut = SessionState
	case oneOf(verb, " grant revoke ") || oneOf(verb, " create alter ") && q.is(1, " role user group "):
		s.LeftOut = Credentials
	case oneOf(verb, " create alter drop truncate comment security import reassign "):
		s.LeftOut = DDL
	case verb == "copy":
		s.LeftOut = Copy
	case oneOf(verb, " vacuum analyze analyse reindex cluster checkpoint refresh load "):
		s.LeftOut = Maintenance
	case oneOf(verb, " declare fetch move close prepare execute listen notify "):
		s.LeftOut = SessionState
	default:
		s.LeftOut = Opaque
	}
	return q
}

func (s *Statement) classifySavepoint(kind Kind, q sql) {
	name := &q[len(q)-1]
	s.Kind = kind
	s.SavepointName = name.unquoted()
	*name = token{kind: word, text: CommonSavepoint, lower: CommonSavepoint, space: " "}
}

func (s *Statement) classifyEnd(kind Kind, q sql) {
	s.Kind = kind
	s.Chains = q.is(len(q)-2, " and ")
	if s.Chains {
		s.LeftOut = SessionState
	}
}

// inspect looks through a query for its subject, its writes and what must not be replayed.
func (s *Statement) inspect(q sql) {
	var read, written string
	inserts := false
	for i := range q {
		t := &q[i]
		switch {
		case t.kind == constant:
			if holdsPassword(t.value) {
				s.LeftOut = Credentials
			}
		case !t.isName():
		case q.is(i, " insert delete merge ") && q.is(i+1, " into from "), t.lower == "update" && !q.is(i-1, " for key . ") && q.at(i+1).isName():
			inserts = inserts || t.lower == "insert"
			if written == "" {
				written = t.lower + " " + q.tableAt(i+1)
			}
		case q.is(i, " update share ") && q.is(i-1, " for key "):
			s.Writes = true
		case t.lower == "into" && !q.is(i-1, " insert merge "):
			s.LeftOut = DDL
		case t.lower == "from" && read == "" && !q.is(i-1, " distinct ") && !q.isAmongArguments(i):
			read = q.tableAt(i + 1)
			s.CallsFunction = q.isCall(i + 1)
		case strings.Contains(t.lower, "passw") && (inserts || q.is(i+1, " = ")):
			s.LeftOut = Credentials
		case q.at(i+1).text == "(":
			s.inspectCall(t.unquoted(), q, i+2)
		}
	}
	s.Writes = s.Writes || written != "" || q.is(0, " call lock ")
	if written != "" {
		s.Subject = written
		return
	}
	if read == "" && q.isCall(1) {
		read = q.tableAt(1)
		s.CallsFunction = true
	}
	s.Subject = strings.Replace(q[0].lower, "with", "select", 1) + " " + read
}

// isAmongArguments reports whether the FROM at i separates a function's
// arguments, as in extract(year from at), and so does not belong to a query.
func (q sql) isAmongArguments(i int) bool {
	depth := 0
	for i--; i >= 0; i-- {
		switch {
		case q[i].text == ")":
			depth++
		case q[i].text == "(" && depth == 0:
			return true
		case q[i].text == "(":
			depth--
		case depth == 0 && q.is(i, " select update delete "):
			return false
		}
	}
	return false
}

// isCall reports whether a function's name, with or without a schema, and its bracket begin at i.
func (q sql) isCall(i int) bool {
	if q.at(i+1).text == "." {
		i += 2
	}
	return q.at(i).isName() && q.at(i+1).text == "("
}

// inspectCall looks at a call whose arguments begin at the given token.
func (s *Statement) inspectCall(function string, q sql, arguments int) {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
	}
	switch {
	case function == "crypt":
		s.LeftOut = Credentials
	case function == "set_config":
		s.inspectSetConfig(q, arguments)
	case startsWith("pg_advisory_xact_lock", "pg_try_advisory_xact_lock"):
		s.Local = true
	case startsWith("pg_advisory_lock", "pg_advisory_unlock", "pg_try_advisory_lock"):
		s.LeftOut = SessionState
	case startsWith("dblink"): // which would reach the server that the original reached
		s.LeftOut = Opaque
	case trace.IsOutsideFunction(function):
		s.LeftOut = Maintenance
	case oneOf(function, " nextval setval pg_notify "):
		s.Writes = true
	}
}

// tableAt returns the name, without its schema, of the table that follows any keywords at i.
func (q sql) tableAt(i int) string {
	for q.is(i, " into from only ") {
		i++
	}
	for q.at(i+1).text == "." {
		i += 2
	}
	if !q.at(i).isName() {
		return ""
	}
	return q[i].unquoted()
}
