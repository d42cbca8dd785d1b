package suite

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
)

// A Creation is what a CREATE statement says about the object that it makes.
type Creation struct {
	// Kind is table, view, sequence, type, domain, function, procedure,
	// aggregate or schema. A materialized view is a view.
	Kind string
	Name Name
	// Arguments is a routine's list in parentheses, without defaults, as DROP takes it.
	Arguments   string
	IfNotExists bool
	OrReplace   bool
}

var (
	createNamed = regexp.MustCompile(`(?is)^create\s+(or\s+replace\s+)?(?:(?:unlogged|recursive|materialized|foreign)\s+)?` +
		`(table|view|sequence|type|domain|function|procedure|aggregate|schema)\s+(if\s+not\s+exists\s+)?(?:authorization\s+)?` + tableName + `\s*(.*)$`)
	setsPath = regexp.MustCompile(`(?is)^(?:(?:re)?set\s+(?:local\s+|session\s+)?(?:search_path|schema|role|authorization|all)\b` +
		`|select\s+(?:pg_catalog\.)?set_config\s*\(\s*'search_path')`)
)

// Creation returns what the statement creates, if that is one of the usual kinds.
func (s Statement) Creation() (creation Creation, ok bool) {
	parts := createNamed.FindStringSubmatch(withoutComments(s.SQL))
	if parts == nil {
		return Creation{}, false
	}
	creation = Creation{Kind: strings.ToLower(parts[2]), OrReplace: parts[1] != "", IfNotExists: parts[3] != ""}
	creation.Name, _ = parseName(parts[4]) // It has matched.
	if creation.IsRoutine() {
		creation.Arguments = withoutDefaults(parts[5])
	}
	return creation, true
}

// IsRoutine reports whether the object is known by its arguments as well as its name.
func (c Creation) IsRoutine() bool {
	return c.Kind == "function" || c.Kind == "procedure" || c.Kind == "aggregate"
}

// withoutDefaults returns the list of arguments that SQL starts with, less their default values.
func withoutDefaults(sql string) string {
	var list strings.Builder
	depth := 0
	inDefault := false
	for sql != "" {
		_, length := script.Token(sql)
		token := sql[:length]
		sql = sql[length:]
		switch {
		case token == "(" || token == "[":
			depth++
		case token == ")" || token == "]":
			depth--
		case depth == 1 && token == ",":
			inDefault = false
		case depth == 1 && (token == "=" || strings.EqualFold(token, "default")):
			inDefault = true
		}
		if depth == 0 {
			return list.String() + token
		}
		if !inDefault {
			list.WriteString(token)
		}
	}
	return list.String()
}

// SetsPath reports whether the statement may change the schema in which later
// ones create their objects.
func (s Statement) SetsPath() bool { return setsPath.MatchString(withoutComments(s.SQL)) }

var (
	// These are pg_dump's lines for psql, which mean nothing to a server.
	restrictLine = regexp.MustCompile(`(?m)^[ \t]*\\(?:un)?restrict[ \t]+\w+[ \t]*$`)
	// pg_dump 17 and later turn off a time limit that older servers do not know.
	noTransactionTimeout = regexp.MustCompile(`^SET transaction_timeout = 0$`)
	beginsOrCommits      = regexp.MustCompile(`(?is)^(?:begin|start\s+transaction|commit|end)\b[^;]*$`)
	rollsBack            = regexp.MustCompile(`(?is)^(?:rollback|abort)(?:\s+(?:work|transaction))?$`)
	createsShared        = regexp.MustCompile(`(?is)^(create\s+(?:schema|extension))\s+(?:if\s+not\s+exists\s+)?(.*)$`)
	createInside         = regexp.MustCompile(`(?i)\s(?:create|grant)\s`)
)

// LoadStatements returns the SQL of one of bench-init's files, fit to be part of
// bench-init's transaction and to be run again. The file's own BEGIN and COMMIT
// are left out. A schema or an extension, which others may have come to use and
// which a new load therefore keeps, is created only if it is missing.
func (in *Instance) LoadStatements(file string) ([]Statement, error) {
	written, err := in.Statements(file)
	if err != nil {
		return nil, err
	}
	var statements []Statement
	for _, statement := range written {
		bare := withoutComments(statement.SQL)
		if rollsBack.MatchString(bare) {
			return nil, fmt.Errorf("%s: the file runs inside a transaction of bench-init, so it cannot roll back", statement.Origin)
		}
		if beginsOrCommits.MatchString(bare) || noTransactionTimeout.MatchString(bare) {
			continue
		}
		if parts := createsShared.FindStringSubmatch(bare); parts != nil && !createInside.MatchString(parts[2]) {
			statement.SQL = parts[1] + " IF NOT EXISTS " + parts[2]
		}
		statements = append(statements, statement)
	}
	return statements, nil
}
