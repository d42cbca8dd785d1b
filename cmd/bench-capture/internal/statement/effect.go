package statement

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// An Effect is what a trace needs to know of a statement. Every statement has
// one, even if a script cannot hold it.
type Effect struct {
	// Command is the kind of statement, such as INSERT or ALTER SYSTEM.
	Command string
	// Barred says why a trace cannot hold the statement.
	Barred   Reason
	Accesses []trace.Access
	// Changes is set if a read-only transaction would refuse the statement, as far as its text shows.
	Changes bool
	// Opaque is set if the statement runs code that the text does not show.
	Opaque bool
	// PreparedName is that of PREPARE or EXECUTE.
	PreparedName string
	// Returns is set if the statement has a RETURNING clause.
	Returns bool
	// HighestParameter is the n of its last $n.
	HighestParameter int
	// Types has the OID of each parameter whose place gives it no type, by its number from 1.
	Types map[int]uint32
}

// The OIDs of some types.
const (
	textType     = 25
	intervalType = 1186
	voidType     = 2278
)

// findEffect sets the Effect, once the statement is classified. The rest is the query's text behind it.
func (s *Statement) findEffect(q sql, fault Reason, rest string, syntax StringSyntax) {
	s.Command = q.command()
	if fault == Unreadable {
		s.Barred = fault
		return
	}
	q.matchBrackets()
	s.Barred = q.barred(syntax)
	if q.hasAtomicBody() {
		begin := slices.IndexFunc(q, func(t token) bool { return t.lower == "atomic" })
		s.Barred = cmp.Or(s.Barred, q[begin:].barredInBody(), barredInCode(rest, syntax))
	}
	s.Barred = cmp.Or(s.Barred, fault)
	s.Accesses = q.accesses()
	s.Opaque = q.is(0, " call do execute ") || q.callsUnknownFunction()
	if q.is(0, " prepare execute ") {
		s.PreparedName = q.at(1).unquoted()
	}
	if q.is(0, " declare explain prepare execute copy ") && q.has("set_config") {
		s.SetsAccessMode = true // It could be any setting.
	}
	s.Returns = q.has("returning")
	s.Changes = s.Writes || q.is(0, " do notify create alter drop truncate comment security grant revoke vacuum analyze analyse reindex cluster refresh ") ||
		slices.ContainsFunc(s.Accesses, func(a trace.Access) bool { return a.Mode != trace.Read && a.Mode != trace.Advisory })
	for i := range q {
		if q[i].bound {
			s.HighestParameter = max(s.HighestParameter, q[i].parameter)
			s.findType(q, i)
		}
	}
}

// callsUnknownFunction reports whether the statement calls any function but the commonest of the server's own.
func (q sql) callsUnknownFunction() bool {
	const known = " values in any all some exists as join using conflict filter over array row cast lateral set union except intersect within " +
		"count sum min max avg coalesce nullif greatest least lower upper now extract date_trunc length abs round concat unnest numeric varchar nextval setval "
	for i := 1; i < len(q); i++ {
		if q[i].text != "(" || !q[i-1].isName() || q[i-1].opensExpression() || q.is(i-1, known) {
			continue
		}
		start := i - 1
		for q.at(start-1).text == "." {
			start -= 2
		}
		if !q.is(start-1, " into table on as ") || q.is(0, " select ") {
			return true
		}
	}
	return false
}

// hasAtomicBody reports whether the statement creates a function whose body goes on past its first semicolon.
func (q sql) hasAtomicBody() bool { return q.is(0, " create ") && q.has("atomic") }

// findType gives a type to the parameter at i if the server could not infer
// the one that the client sent, which the log lacks.
func (s *Statement) findType(q sql, i int) {
	t := &q[i]
	var oid uint32
	switch {
	case q.at(i+1).text == "::":
	case q.isJDBCPlaceholder(i):
		oid = voidType
	case q.isAddedInterval(i):
		oid = intervalType
	case q.needsTextCast(i) && !q.usesElsewhere(i):
		oid = textType
	}
	if oid == 0 {
		return
	}
	if s.Types == nil {
		s.Types = map[int]uint32{}
	}
	s.Types[t.parameter] = oid
}

// isAddedInterval reports whether the token at i is a parameter that is added or subtracted, and reads as an interval.
func (q sql) isAddedInterval(i int) bool {
	t := &q[i]
	return t.bound && q.is(i-1, " + - ") && t.value != Null && t.value != Text("") && interval.MatchString(t.value.String())
}

// usesElsewhere reports whether the parameter at i stands in another place too, which may give it a type.
func (q sql) usesElsewhere(i int) bool {
	const longest = 2000 // Beyond this many tokens, the search would take too long.
	for j := range q[:min(len(q), longest)] {
		if j != i && q[j].parameter == q[i].parameter {
			return true
		}
	}
	return false
}
