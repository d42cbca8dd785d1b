package script

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// Builtin is a script that ships with the tool.
type Builtin struct {
	Name        string // what -b takes
	Description string // what reports call it
	Source      string
}

// The statements of the standard workloads. Their text is part of the
// benchmark: servers and wrappers see it.
const (
	pickAccount = "\\set aid random(1, 100000 * :scale)\n"
	readAccount = "SELECT abalance FROM pgbench_accounts WHERE aid = :aid;\n"

	beginTransfer = pickAccount + `\set bid random(1, 1 * :scale)
\set tid random(1, 10 * :scale)
\set delta random(-5000, 5000)
BEGIN;
UPDATE pgbench_accounts SET abalance = abalance + :delta WHERE aid = :aid;
` + readAccount

	updateTotals = `UPDATE pgbench_tellers SET tbalance = tbalance + :delta WHERE tid = :tid;
UPDATE pgbench_branches SET bbalance = bbalance + :delta WHERE bid = :bid;
`
	endTransfer = `INSERT INTO pgbench_history (tid, bid, aid, delta, mtime) VALUES (:tid, :bid, :aid, :delta, CURRENT_TIMESTAMP);
END;
`
)

func builtins() []Builtin {
	return []Builtin{
		{"tpcb-like", "<builtin: TPC-B (sort of)>", beginTransfer + updateTotals + endTransfer},
		{"simple-update", "<builtin: simple update>", beginTransfer + endTransfer},
		{"select-only", "<builtin: select only>", pickAccount + readAccount},
	}
}

// FindBuiltin returns the one built-in script whose name starts with prefix.
// An error goes on to list them all, and ends where a final newline belongs.
func FindBuiltin(prefix string) (Builtin, error) {
	var found []Builtin
	for _, b := range builtins() {
		if strings.HasPrefix(b.Name, prefix) {
			found = append(found, b)
		}
	}
	list := ListBuiltins()
	switch len(found) {
	case 1:
		return found[0], nil
	case 0:
		return Builtin{}, fmt.Errorf("no builtin script found for name \"%s\"\n%s", prefix, list)
	default:
		return Builtin{}, fmt.Errorf("ambiguous builtin name: %d builtin scripts found for prefix \"%s\"\n%s", len(found), prefix, list)
	}
}

// ListBuiltins returns what "-b list" prints.
func ListBuiltins() string {
	list := "Available builtin scripts:\n"
	for _, b := range builtins() {
		list += fmt.Sprintf("  %13s: %s\n", b.Name, b.Description)
	}
	return list + "\n"
}

// Show returns what --show-script prints.
func (b Builtin) Show() string {
	return fmt.Sprintf("-- %s: %s\n%s\n", b.Name, b.Description, b.Source)
}

// Parse loads the script.
func (b Builtin) Parse(mode Mode, symbols *expr.Symbols) (*Script, error) {
	return Parse(b.Description, []byte(b.Source), mode, symbols)
}
