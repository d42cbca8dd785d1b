package order

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// outsideAction returns the first thing in a routine's source that reaches outside
// the database, or "". Strings count only in a routine that runs dynamic SQL.
func outsideAction(source string) string {
	tokens := tokensOf(source, hasWord(source, true, "execute"))
	at := func(i int) string {
		if i < len(tokens) {
			return tokens[i]
		}
		return ""
	}
	inCopy := false
	for i, token := range tokens {
		switch {
		case at(i+1) == "(" && trace.IsOutsideFunction(token):
			return token
		case at(i+1) == "." && at(i+3) == "(" && trace.IsOutsideSchema(token):
			return token + "." + at(i+2)
		case token == "copy":
			inCopy = i == 0 || slices.Contains([]string{";", "'", "begin", "then", "else", "loop"}, tokens[i-1])
		case token == ";":
			inCopy = false
		case inCopy && (token == "to" || token == "from" && at(i+1) == "program"):
			return "COPY" // A routine has no client, so this names a file or a program.
		}
	}
	return ""
}

// tokensOf returns the names and signs of SQL in lower case. A string is "'",
// followed by its own tokens if inStrings is set.
func tokensOf(sql string, inStrings bool) []string {
	var tokens []string
	for rest := sql; rest != ""; {
		kind, length := script.Token(rest)
		token := rest[:length]
		rest = rest[length:]
		switch {
		case kind == script.Comment || strings.TrimSpace(token) == "":
		case kind != script.Quoted || token[0] == '"':
			tokens = append(tokens, strings.ToLower(strings.Trim(token, `"`)))
		case inStrings:
			tokens = append(tokens, "'")
			tokens = append(tokens, tokensOf(stringDelimiters.Replace(token), false)...)
		default:
			tokens = append(tokens, "'")
		}
	}
	return tokens
}
