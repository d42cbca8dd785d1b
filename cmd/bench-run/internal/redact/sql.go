package redact

import (
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

const mask = "***"

var (
	word = regexp.MustCompile(`\w+`)
	// takesSecret matches the functions, and the start of a URL with a user,
	// whose arguments hold a password without any word saying so.
	takesSecret = regexp.MustCompile(`(?i)crypt|dblink|hmac|\w://[^\s/]*:`)
)

// Label returns a command's label without passwords.
//
// Which of a statement's strings is the password cannot be told in general, as
// an INSERT or a DO block shows. So if the command mentions a secret anywhere,
// all its strings are masked. Other commands keep theirs, which tell them apart.
func Label(command *script.Command) string {
	if !mentionsSecret(command.Label) && !mentionsSecret(command.Text) {
		return command.Label
	}
	if command.Kind == script.SQL || command.Kind == script.Assert {
		return maskStrings(command.Label)
	}
	// The arguments of other meta commands need no quotes, as in
	// "\shell PGPASSWORD=x psql" and "\set password 1234".
	words := strings.Fields(command.Label)
	kept := 1
	if command.Kind == script.Set || command.Kind == script.SetShell {
		kept = 2 // with the variable's name
	}
	if len(words) <= kept {
		return command.Label
	}
	return strings.Join(words[:kept], " ") + " " + mask
}

func mentionsSecret(text string) bool {
	for _, name := range word.FindAllString(text, -1) {
		if cli.SuggestsSecret(name) {
			return true
		}
	}
	return takesSecret.MatchString(text) || cli.HidePasswords(text) != text
}

// maskStrings masks the strings and comments of SQL, which may be cut off in
// the middle of one.
func maskStrings(sql string) string {
	var masked strings.Builder
	for rest := sql; rest != ""; {
		kind, length := nextToken(rest)
		token := rest[:length]
		before := sql[:len(sql)-len(rest)]
		isVariable := strings.HasSuffix(before, ":") && token == "'"+word.FindString(token)+"'"
		switch {
		case kind == script.Comment:
			masked.WriteString("/* " + mask + " */")
		case isString(kind, token) && !isVariable:
			masked.WriteString("'" + mask + "'")
		default:
			masked.WriteString(token)
		}
		rest = rest[length:]
	}
	return masked.String()
}

// ReplaceValues returns a statement with a space for each comment, and with the
// placeholder for each string and parameter. A dollar-quoted body is a string.
//
// Numbers are replaced only in utility commands such as SET and CALL, whose
// text older servers keep as it was sent. In a query the server has replaced the
// values already, and what remains is syntax, as in ORDER BY 1.
func ReplaceValues(sql, placeholder string) string {
	var replaced strings.Builder
	firstWord := ""
	for sql != "" {
		kind, length := nextToken(sql)
		token := sql[:length]
		if kind == script.Word && firstWord == "" {
			firstWord = strings.ToLower(token)
		}
		switch {
		case kind == script.Comment:
			replaced.WriteByte(' ')
		case isString(kind, token), kind == script.Number && (token[0] == '$' || !startsQuery[firstWord]):
			replaced.WriteString(placeholder)
		default:
			replaced.WriteString(token)
		}
		sql = sql[length:]
	}
	return replaced.String()
}

var startsQuery = map[string]bool{
	"select": true, "insert": true, "update": true, "delete": true, "merge": true, "with": true, "values": true, "table": true,
}

func isString(kind script.TokenKind, token string) bool {
	return kind == script.Quoted && token[0] != '"'
}

// nextToken is [script.Token], but a string with doubled quotes is one token.
func nextToken(sql string) (kind script.TokenKind, length int) {
	kind, length = script.Token(sql)
	for sql[0] == '\'' && strings.HasPrefix(sql[length:], "'") {
		_, more := script.Token(sql[length:])
		length += more
	}
	return kind, length
}
