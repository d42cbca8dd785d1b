// Package suites tests suites against real servers and the real sysbench.
package suites

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// tool prepares a command line whose words have no spaces.
func tool(t *testing.T, db *pgtest.DB, line string) *harness.Cmd {
	t.Helper()
	words := strings.Fields(line)
	return harness.Command(t, words[0], words[1:]...).Env(db.Env()...)
}

func newDB(t *testing.T) *pgtest.DB {
	t.Helper()
	return pgtest.Shared(t, pgtest.Latest).NewDB(t)
}

// library returns a copy of the fixture of format 1.
func library(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "library")
	pgtest.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(harness.Root(), "internal/suite/testdata/format-1"))))
	return dir
}

func write(t *testing.T, dir, file, text string) {
	t.Helper()
	pgtest.Must(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
}

func want(t *testing.T, db *pgtest.DB, sql, answer string) {
	t.Helper()
	if got := db.Text(sql); got != answer {
		t.Errorf("%s\ngot  %s\nwant %s", sql, got, answer)
	}
}

// digest sums up the rows of tables.
func digest(db *pgtest.DB, tables ...string) (text string) {
	for _, table := range tables {
		text += db.Text(fmt.Sprintf("select count(*), sum(hashtextextended(t::text, 0)) from %s t", table)) + "\n"
	}
	return text
}
