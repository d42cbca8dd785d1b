package suite

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
)

// maxCommands bounds the loops of a file that is run before anything is sent.
const maxCommands = 1_000_000

// A Statement is SQL from one of the suite's files, with its variables filled in.
type Statement struct {
	SQL    string // without its semicolon
	Origin string // file and line
}

// Statements returns the SQL of a file that sets things up or checks them. Such
// a file is a script that needs no answers from the server.
func (in *Instance) Statements(file string) ([]Statement, error) {
	if !in.HasCommands(file) {
		return nil, nil
	}
	symbols, err := in.symbols()
	if err != nil {
		return nil, err
	}
	source := restrictLine.ReplaceAllString(in.texts[file], "")
	parsed, err := script.Parse(in.Path(file), []byte(source), script.Simple, symbols)
	if err != nil {
		return nil, err
	}
	var statements []Statement
	env, seeking := in.env(symbols), false
	for at, count := 0, 0; at < len(parsed.Commands); count++ {
		command := &parsed.Commands[at]
		origin := fmt.Sprintf("%s:%d", parsed.Name, command.Line)
		switch at++; {
		case count == maxCommands:
			err = fmt.Errorf("the loops of this file run more than %d commands", maxCommands)
		case command.Kind == script.SQL && command.Capture == script.Discard:
			sql := strings.TrimSuffix(strings.TrimSpace(string(command.AppendSQL(nil, env))), ";")
			if bare := withoutComments(sql); copyFromClient.MatchString(bare) {
				err = errors.New("COPY FROM STDIN would wait for ever; describe the rows in rows/, or write INSERT")
			} else if bare != "" {
				statements = append(statements, Statement{sql, origin})
			}
		case command.Kind == script.Set:
			err = command.Assign(env)
		case command.Kind.Branches():
			at, seeking, err = command.Branch(env, seeking)
		default:
			err = fmt.Errorf(`%s may have only SQL, \set, \if and \for`, file)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", origin, err)
		}
	}
	return statements, nil
}

// HasCommands reports whether a file is there, and holds more than comments.
func (s *Suite) HasCommands(file string) bool { return withoutComments(s.texts[file]) != "" }

func withoutComments(sql string) string {
	var bare strings.Builder
	for sql != "" {
		kind, length := script.Token(sql)
		if kind == script.Comment {
			bare.WriteByte(' ')
		} else {
			bare.WriteString(sql[:length])
		}
		sql = sql[length:]
	}
	return strings.TrimSpace(bare.String())
}

const tableName = `((?:` + identifier + `\.)?` + identifier + `)`

var (
	copyFromClient = regexp.MustCompile(`(?is)^copy\b[^']*\bfrom\s+stdin\b`)
	createTable    = regexp.MustCompile(`(?is)^create\s+(unlogged\s+)?table\s+(?:if\s+not\s+exists\s+)?` + tableName + `\s*(.*)$`)
	aboutTable     = regexp.MustCompile(`(?is)^(?:alter\s+table|create\s+(?:unique\s+)?index\s+(?:if\s+not\s+exists\s+)?(?:` + identifier + `\s+)?on)\s+(?:only\s+)?` + tableName)
)

// Creates returns the table of a CREATE TABLE. If the statement is no more than
// a name and a list of columns, so that clauses can be added, it returns those too.
func (s Statement) Creates() (table Name, columns string, ok bool) {
	parts := createTable.FindStringSubmatch(withoutComments(s.SQL))
	if parts == nil {
		return Name{}, "", false
	}
	table, _ = parseName(parts[2]) // it has matched
	if list := parts[3]; parts[1] == "" && isOneList(list) {
		columns = list[1 : len(list)-1]
	}
	return table, columns, true
}

// isOneList reports whether SQL starts with a parenthesis that only its end closes.
func isOneList(sql string) bool {
	for depth := 0; sql != ""; {
		_, length := script.Token(sql)
		switch sql[:length] {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			return sql == ")"
		}
		sql = sql[length:]
	}
	return false
}

// Alters returns the table of an ALTER TABLE or a CREATE INDEX.
func (s Statement) Alters() (table Name, ok bool) {
	parts := aboutTable.FindStringSubmatch(withoutComments(s.SQL))
	if parts == nil {
		return Name{}, false
	}
	table, _ = parseName(parts[1]) // it has matched
	return table, true
}
