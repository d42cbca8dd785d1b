// Package watch tests what a user sees while a run goes on: the progress line
// in a terminal, --stop-if, and the metrics that a real Prometheus scrapes.
package watch

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const columns = 80

// rowsOf returns the rows that a terminal is left with after some output. Like
// a real one, it wraps only when a character follows a full row.
func rowsOf(output string) []string {
	var rows []string
	var row []rune
	column := 0
	nextRow := func() {
		rows = append(rows, strings.TrimRight(string(row), " "))
		row = nil
		column = 0
	}
	const erase = '\x00'
	for _, c := range strings.ReplaceAll(output, "\x1b[K", string(erase)) {
		switch c {
		case '\r':
			column = 0
		case '\n':
			nextRow()
		case erase:
			row = row[:column]
		default:
			if column == columns {
				nextRow()
			}
			if column == len(row) {
				row = append(row, ' ')
			}
			row[column] = c
			column++
		}
	}
	nextRow()
	return rows
}

// inTerminal starts a script in a terminal of 80 columns. Once the terminal shows
// "[exit", it has all of the script's output.
func inTerminal(t *testing.T, db *pgtest.DB, script string) *harness.Terminal {
	t.Helper()
	terminal := harness.NewTerminal(t)
	harness.Shell(t, "stty cols 80; trap : INT; set +e\n"+script+"\n"+`echo "[exit ${PIPESTATUS[*]}]"`).
		Dir(t.TempDir()).Env(db.Env()...).Env("TERM=xterm").On(terminal).Start()
	return terminal
}

func newDB(t *testing.T) *pgtest.DB {
	t.Helper()
	return pgtest.Shared(t, pgtest.Latest).NewDB(t)
}

// sqlFile returns the path of a script.
func sqlFile(t *testing.T, text string) string { return harness.WriteFile(t, "s.sql", text) }
