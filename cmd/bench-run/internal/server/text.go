package server

import (
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/script"
)

// StatementText returns a statement that a client sent without any of its values,
// spelt as the statements probe would report it.
func StatementText(sql string) string {
	var masked strings.Builder
	for sql != "" {
		kind, length := script.Token(sql)
		token := sql[:length]
		if kind == script.Number || sqlscan.Is(token, "true", "false") {
			token = "$1"
		}
		masked.WriteString(token)
		sql = sql[length:]
	}
	return portableText(masked.String())
}
