// Package statement takes logged SQL apart: it says what each statement does,
// whether it may be replayed, and which of its constants are values.
package statement

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// A Kind is what a statement does to its session.
type Kind int

// The kinds of statement.
const (
	Work         Kind = iota
	Begin             // opens a transaction block
	End               // closes it
	Setting           // lasts for the session
	Housekeeping      // of a driver or a pool: left out, without harm to its transaction
)

// A Reason says why something is left out.
type Reason string

// The reasons that a statement gives.
const (
	DDL          Reason = "DDL"
	Copy         Reason = "COPY"
	Maintenance  Reason = "maintenance"
	Credentials  Reason = "sets or holds a password or a role"
	SessionState Reason = "cursors, session locks, PREPARE, LISTEN and the like"
	Opaque       Reason = "DO, EXPLAIN and other statements"
	NoParameters Reason = "parameters are not in the log"
	Unreadable   Reason = "could not be read"
)

// A Statement is SQL with slots where its values were.
type Statement struct {
	Kind    Kind
	LeftOut Reason // if set, there is only the Kind
	Writes  bool   // or locks, as far as its text shows
	// Subject is the verb and the first table, or the name of the setting that is set or reset.
	Subject string
	Key     string // equal for statements that differ only in their Values

	Text   []string // around the slots
	Slots  []Slot
	Values []Value // for each slot
}

// Split returns the statements of a query.
func Split(query string, parameters []Value) (all []*Statement) {
	l := lexer{rest: query, parameters: parameters, tokens: make([]token, 0, min(len(query)/3, 64))}
	for l.rest != "" {
		tokens, fault := l.statement()
		if len(tokens) == 0 {
			continue
		}
		s, sql := &Statement{LeftOut: fault}, sql(tokens)
		if fault == "" {
			sql = s.classify(sql)
		}
		if s.LeftOut == "" {
			s.extract(sql)
		}
		all = append(all, s)
		if s.LeftOut == DDL && slices.ContainsFunc(tokens, func(t token) bool { return t.lower == "atomic" }) {
			break // the rest is a function's body
		}
	}
	return all
}

// sql is a statement's tokens.
type sql []token

// at returns a token, or an empty one beyond the ends.
func (q sql) at(i int) *token {
	if i < 0 || i >= len(q) {
		return &token{opener: -1}
	}
	return &q[i]
}

func (q sql) is(i int, words string) bool { return i >= 0 && i < len(q) && oneOf(q[i].lower, words) }

// classify returns the tokens to replay.
func (s *Statement) classify(q sql) sql {
	switch verb := q[0].lower; {
	case oneOf(verb, " select insert update delete with merge values table call ( show lock "):
		if s.inspect(q); s.LeftOut == "" {
			s.classifySetConfig(q)
		}
	case oneOf(verb, " begin start "):
		s.Kind, s.Writes = Begin, slices.ContainsFunc(q, func(t token) bool { return t.lower == "write" })
	case q.is(1, " prepared "), verb == "prepare" && q.is(1, " transaction "):
		s.Kind, s.LeftOut = End, SessionState
	case oneOf(verb, " savepoint release ") || verb == "rollback" && (q.is(1, " to ") || q.is(2, " to ")):
		q[len(q)-1] = token{kind: word, text: "s", lower: "s", space: " "} // frameworks number them
	case oneOf(verb, " commit end rollback abort "):
		if s.Kind = End; q.is(len(q)-2, " and ") {
			s.LeftOut = SessionState
		}
	case verb == "set":
		return s.classifySet(q)
	case oneOf(verb, " deallocate discard reset unlisten "):
		if s.Kind, s.LeftOut = Housekeeping, SessionState; oneOf(verb, " discard reset ") {
			s.Subject, _ = q.settingAt(1)
		}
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
			if inserts = inserts || t.lower == "insert"; written == "" {
				written = t.lower + " " + q.tableAt(i+1)
			}
		case q.is(i, " update share ") && q.is(i-1, " for key "):
			s.Writes = true
		case t.lower == "into" && !q.is(i-1, " insert merge "):
			s.LeftOut = DDL
		case t.lower == "from" && read == "" && !q.is(i-2, " ( distinct "): // as in extract(year from at)
			read = q.tableAt(i + 1)
		case strings.Contains(t.lower, "passw") && (inserts || q.is(i+1, " = ")):
			s.LeftOut = Credentials
		case q.at(i+1).text == "(":
			s.inspectCall(t.unquoted(), q.at(i+2).value)
		}
	}
	if s.Writes = s.Writes || written != "" || q.is(0, " call lock "); written != "" {
		s.Subject = written
	} else if s.Subject = strings.Replace(q[0].lower, "with", "select", 1) + " " + read; read == "" && q.at(2).text == "(" {
		s.Subject += q[1].unquoted()
	}
}

func (s *Statement) inspectCall(function string, argument Value) {
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
	}
	switch {
	case function == "crypt" || function == "set_config" && argument != "" && isCredential(strings.ToLower(argument.String())):
		s.LeftOut = Credentials
	case startsWith("pg_advisory_lock", "pg_advisory_unlock", "pg_try_advisory_lock"):
		s.LeftOut = SessionState
	case startsWith("pg_terminate_", "pg_cancel_", "pg_reload_", "pg_rotate_", "pg_switch_", "pg_promote", "pg_backup_", "pg_start_backup", "pg_stop_backup",
		"pg_create_", "pg_drop_", "pg_replication_", "pg_logical_", "pg_wal_replay_", "pg_stat_reset", "pg_stat_statements_reset", "pg_file_", "lo_export", "lo_import"):
		s.LeftOut = Maintenance
	case startsWith("dblink"): // which would reach the server that the original reached
		s.LeftOut = Opaque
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

func isCredential(setting string) bool {
	return oneOf(setting, " role session_authorization authorization ") || cli.HideSecret(setting, "") != ""
}

func holdsPassword(v Value) bool {
	text := v.String()
	return (strings.Contains(text, "=") || strings.Contains(text, "@")) && strings.ContainsAny(text, "wW/") && cli.HidePasswords(text) != text
}

// settingAt returns the name of a setting, and its end.
func (q sql) settingAt(start int) (name string, end int) {
	for end = start + 1; q.at(end).text == "."; {
		end += 2
	}
	for i := start; i < min(end, len(q)); i++ {
		name += strings.ToLower(q[i].unquoted())
	}
	if name == "time" { // zone
		name = "timezone"
	}
	return name, end
}

// What is replayed was written without these settings.
const spellingSettings = " client_encoding names standard_conforming_strings "

// classifySetConfig finds a SET of one of the server's own settings that is
// written as a query, as Django and pg_dump do.
func (s *Statement) classifySetConfig(q sql) {
	i := 1
	if q.is(i, " pg_catalog ") {
		i += 2
	}
	if len(q) != i+8 || !q.is(i, " set_config ") || q[i+2].kind != constant || q[i+4].kind != constant || !q.is(i+6, " false ") {
		return
	}
	if name := strings.ToLower(q[i+2].value.String()); oneOf(name, spellingSettings) {
		s.Kind, s.LeftOut = Housekeeping, SessionState
	} else if !strings.Contains(name, ".") {
		s.Kind, s.Subject = Setting, name
	}
}

func (s *Statement) classifySet(q sql) sql {
	start := 1
	if q.is(start, " local session ") {
		start++
	}
	var end int
	switch s.Subject, end = q.settingAt(start); {
	case isCredential(s.Subject) || q.is(start+1, " authorization ") || slices.ContainsFunc(q, func(t token) bool { return t.kind == constant && holdsPassword(t.value) }):
		s.LeftOut = Credentials
	case q.is(start+1, " snapshot "):
		s.LeftOut = SessionState
	case oneOf(s.Subject, spellingSettings):
		s.Kind, s.LeftOut = Housekeeping, SessionState
	case !q.is(1, " local transaction constraints "):
		s.Kind = Setting
	case end > start+1 && len(q) == end+2:
		// An application's own setting holds a value, such as the tenant, and SET takes no parameter.
		value := q[end+1].value
		if value == "" {
			value = Text(q[end+1].unquoted())
		}
		l := lexer{rest: "SELECT set_config($1, $2, true)", parameters: []Value{Text(s.Subject), Text(value.String())}}
		q, _ = l.statement()
	}
	if s.Kind != Setting {
		s.Subject = ""
	}
	return q
}
