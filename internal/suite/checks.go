package suite

import (
	"fmt"
	"strings"
)

// A Check is queries that return the rows which break a rule.
type Check struct {
	File    string // as in checks/totals.sql
	Rule    string // the comment on its first line, if there is one
	Queries []Statement
}

// HasChecks reports whether there is a file in the folder checks.
func (s *Suite) HasChecks() bool { return s.checks != nil }

// Checks returns the checks in the order of their names, without those that \if leaves no query.
func (in *Instance) Checks() ([]Check, error) {
	var checks []Check
	for _, file := range in.checks {
		if !in.HasCommands(file) {
			return nil, fmt.Errorf("%s has no query, so it could never fail", in.Path(file))
		}
		queries, err := in.Statements(file)
		if err != nil {
			return nil, err
		} else if queries == nil {
			continue
		}
		check := Check{File: file, Queries: queries}
		first, _, _ := strings.Cut(strings.TrimSpace(in.texts[file]), "\n")
		if rule, isComment := strings.CutPrefix(first, "--"); isComment {
			check.Rule = strings.TrimSpace(rule)
		}
		checks = append(checks, check)
	}
	if checks == nil && in.HasChecks() {
		return nil, fmt.Errorf("with these variables no file in %s has a query, so nothing could fail", in.Path("checks"))
	}
	return checks, nil
}
