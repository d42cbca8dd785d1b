package order

import (
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
)

// quote is the token that stands at each end of a string.
const quote = "'"

// tokens are the names and signs of SQL. Names are as the server folds them.
type tokens []string

// tokensOf splits SQL. With inStrings, a string's own tokens stand between its quotes.
func tokensOf(sql string, inStrings bool) tokens {
	var all tokens
	for rest := sql; rest != ""; {
		kind, length := script.Token(rest)
		token := rest[:length]
		rest = rest[length:]
		switch {
		case kind == script.Comment || strings.TrimSpace(token) == "":
		case kind != script.Quoted:
			all = append(all, strings.ToLower(token))
		case token[0] == '"':
			all = append(all, strings.Trim(token, `"`))
		default:
			all = append(all, quote)
			if inStrings {
				all = append(all, tokensOf(stringContent(token), true)...)
			}
			all = append(all, quote)
		}
	}
	return all
}

var escapedSpacesAndQuotes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\'`, "'", "''", "'")

// stringContent returns the text of a string in any of the three kinds of quotes.
func stringContent(token string) string {
	switch token[0] {
	case '\'':
		return strings.TrimSuffix(token[1:], "'")
	case '$':
		tag, content, _ := strings.Cut(token[1:], "$")
		return strings.TrimSuffix(content, "$"+tag+"$")
	default:
		return escapedSpacesAndQuotes.Replace(strings.TrimSuffix(token[len("E'"):], "'"))
	}
}

// at returns the token at i, or "" beyond either end.
func (t tokens) at(i int) string {
	if i < 0 || i >= len(t) {
		return ""
	}
	return t[i]
}

func (t tokens) is(i int, wanted ...string) bool {
	return slices.Contains(wanted, t.at(i))
}

// isName reports whether the token at i is a name or a keyword.
func (t tokens) isName(i int) bool {
	if t.at(i) == "" {
		return false
	}
	kind, _ := script.Token(t[i])
	return kind == script.Word
}

// mayStartStatement reports whether a statement of SQL or PL/pgSQL can begin at i.
func (t tokens) mayStartStatement(i int) bool {
	return i == 0 || t.is(i-1, ";", quote, "begin", "then", "else", "loop")
}

// afterParentheses returns the position behind the parentheses that open at i, or i if none do.
func (t tokens) afterParentheses(i int) int {
	if !t.is(i, "(") {
		return i
	}
	for depth := 0; i < len(t) && !t.is(i, ";", quote); i++ {
		switch t[i] {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return i
}
