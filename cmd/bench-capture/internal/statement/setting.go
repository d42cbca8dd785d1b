package statement

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

const (
	// spellingSettings say how SQL is written. Scripts are written without them.
	spellingSettings = " client_encoding names standard_conforming_strings "
	// accessSettings decide whether transactions may write.
	accessSettings = " transaction_read_only default_transaction_read_only "
	// transactionSettings last for one transaction, even without LOCAL.
	transactionSettings = " transaction constraints transaction_isolation transaction_read_only transaction_deferrable "
)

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
	if name == "schema" {
		name = "search_path"
	}
	return name, end
}

// inspectSetConfig looks at a call of set_config whose arguments begin at the given token.
func (s *Statement) inspectSetConfig(q sql, arguments int) {
	s.Local = true
	first := q.at(arguments)
	if first.kind != constant {
		s.SetsAccessMode = true // It could be any setting.
		return
	}
	name := strings.ToLower(first.value.String())
	if isCredential(name) {
		s.LeftOut = Credentials
	}
	isComputed := !q.is(arguments+1, " , ") && !q.is(arguments+3, " , ") // A cast may follow the name.
	if isComputed || q.at(arguments+1).kind == operator || oneOf(name, accessSettings) {
		s.SetsAccessMode = true
	}
}

// classifySetConfig finds a SET of one of the server's own settings that is
// written as a query, as Django and pg_dump do.
func (s *Statement) classifySetConfig(q sql) {
	i := 1
	if q.is(i, " pg_catalog ") {
		i += 2
	}
	if len(q) != i+8 || !q.is(i, " set_config ") || q[i+2].kind != constant || q[i+4].kind != constant {
		return
	}
	name := strings.ToLower(q[i+2].value.String())
	s.Local = !q.is(i+6, " false ")
	switch {
	case oneOf(name, spellingSettings):
		s.classifySpelling(name, q[i+4].value.String())
	case strings.Contains(name, "."):
		s.Local = true // The application's own settings stay with the statements that follow.
	case !s.Local:
		s.Kind = Setting
		s.Subject = name
	}
}

// classifySet returns the tokens to replay.
func (s *Statement) classifySet(q sql) sql {
	start := 1
	if q.is(start, " local session ") {
		start++
	}
	name, end := q.settingAt(start)
	value := q.at(end + 1).settingValue()
	hasPassword := slices.ContainsFunc(q, func(t token) bool { return t.kind == constant && holdsPassword(t.value) })
	s.Local = q.is(1, " local ") || oneOf(name, transactionSettings)
	s.SetsAccessMode = oneOf(name, accessSettings) || q.has("write") || name == "characteristics" && q.has("only")
	switch {
	case isCredential(name) || q.is(start+1, " authorization ") || hasPassword:
		s.LeftOut = Credentials
	case q.is(start+1, " snapshot "):
		s.LeftOut = SessionState
	case oneOf(name, spellingSettings):
		s.classifySpelling(name, value)
	case !s.Local:
		s.Kind = Setting
		s.Subject = name
	case end > start+1 && len(q) == end+2 && !q.is(end+1, " default "):
		// An application's own setting holds a value, such as the tenant, and SET takes no parameter.
		l := lexer{rest: "SELECT set_config($1, $2, true)", parameters: []Value{Text(name), Text(value)}}
		q, _ = l.statement()
		q.matchBrackets()
	}
	return q
}

// settingValue returns what a constant or a word means as the value of a setting.
func (t *token) settingValue() string {
	if t.kind == constant {
		return t.value.String()
	}
	return t.unquoted()
}

// classifySpelling deals with one of the spellingSettings.
func (s *Statement) classifySpelling(name, value string) {
	s.Kind = Housekeeping
	s.LeftOut = SessionState
	s.Subject = name
	s.SetsStrings = name == "standard_conforming_strings"
	s.Strings = StringsUnder(value)
}

// StringsUnder returns what a value of standard_conforming_strings means.
func StringsUnder(value string) StringSyntax {
	switch value = strings.ToLower(value); {
	case value == "default" || value == "":
		return DefaultStrings
	case oneOf(value, " off of false fals fal fa f no n 0 "): // The server takes any prefix that is unique.
		return EscapedStrings
	}
	return StandardStrings
}

// classifyReset deals with RESET and DISCARD.
func (s *Statement) classifyReset(q sql) {
	s.Kind = Housekeeping
	s.LeftOut = SessionState
	s.Subject, _ = q.settingAt(1)
	s.SetsAccessMode = oneOf(s.Subject, accessSettings)
	s.SetsStrings = oneOf(s.Subject, " all standard_conforming_strings ")
}
