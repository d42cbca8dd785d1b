package server

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A Verdict is the outcome of --check, by a [Ledger] or by a suite's rules.
type Verdict struct {
	Violations []Violation

	Commits    int64 // that the server acknowledged
	Unanswered int64 // commits that got no answer
	Found      int64 // those of the unanswered that are in the database

	Rules int // of a suite, which are checked in place of the commits
}

// A Violation is one thing that a check found wrong.
type Violation struct {
	Full       string // for standard error; it may show a row of the user's data
	Recordable string // for the stream
}

func (v *Verdict) violate(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	v.Violations = append(v.Violations, Violation{Full: text, Recordable: text})
}

// String words the verdict for standard error, with an example of each broken rule.
func (v Verdict) String() string {
	return v.describe(func(violation Violation) string { return violation.Full })
}

// Recordable words the verdict for the stream, without any row's values.
func (v Verdict) Recordable() string {
	return v.describe(func(violation Violation) string { return violation.Recordable })
}

func (v Verdict) describe(word func(Violation) string) string {
	var text string
	switch {
	case len(v.Violations) > 0:
		var texts []string
		for _, violation := range v.Violations {
			texts = append(texts, word(violation))
		}
		text = "check failed: " + strings.Join(texts, "; ")
	case v.Rules > 0:
		text = fmt.Sprintf("check passed: no row breaks a rule of the suite (%d checked)", v.Rules)
	default:
		text = fmt.Sprintf("check passed: the balances agree with the history, and all %d acknowledged commits are there", v.Commits)
	}
	if v.Unanswered > 0 {
		text += fmt.Sprintf("; of %d commits in doubt, %d had happened", v.Unanswered, v.Found)
	}
	return text
}

// CheckSuite runs a suite's checks. Each query sees one snapshot, so others may
// still be at work.
func CheckSuite(ctx context.Context, config *pgconnect.Config, checks []suite.Check) (Verdict, error) {
	conn, err := ConnectPatiently(ctx, config)
	if err != nil {
		return Verdict{}, fmt.Errorf("--check could not connect: %w", err)
	}
	defer conn.Close(ctx)
	verdict := Verdict{Rules: len(checks)}
	for _, check := range checks {
		var found offendingRows
		for _, statement := range check.Queries {
			if err := found.add(ctx, conn, statement.SQL); err != nil {
				return Verdict{}, fmt.Errorf("--check could not run %w", suiteError(ctx, statement, err, ""))
			}
		}
		if found.count > 0 {
			verdict.Violations = append(verdict.Violations, found.violationOf(check))
		} else if !found.anyQuery && check.Queries != nil {
			return Verdict{}, fmt.Errorf("--check: %s has no query, so it could never fail", check.Queries[0].Origin)
		}
	}
	return verdict, nil
}

// offendingRows counts the rows that a check returns, and keeps only the first.
type offendingRows struct {
	anyQuery bool // some statement was one that returns rows
	count    int64
	first    []string // as column=value
}

func (o *offendingRows) add(ctx context.Context, conn *pgconn.PgConn, sql string) error {
	results := conn.Exec(ctx, sql)
	for results.NextResult() {
		result := results.ResultReader()
		if result.FieldDescriptions() != nil {
			o.anyQuery = true
		}
		for result.NextRow() {
			if o.count == 0 {
				o.keepRow(result)
			}
			o.count++
		}
	}
	return results.Close()
}

func (o *offendingRows) keepRow(result *pgconn.ResultReader) {
	for i, value := range result.Values() {
		if value == nil {
			value = []byte("NULL")
		}
		o.first = append(o.first, fmt.Sprintf("%s=%.60s", result.FieldDescriptions()[i].Name, value))
	}
}

func (o *offendingRows) violationOf(check suite.Check) Violation {
	name := check.File
	if check.Rule != "" {
		name += " (" + check.Rule + ")"
	}
	row := strings.Join(o.first, " ")
	if o.count == 1 {
		text := name + " is broken by 1 row"
		return Violation{Full: text + ": " + row, Recordable: text}
	}
	text := fmt.Sprintf("%s is broken by %d rows", name, o.count)
	return Violation{Full: text + ", such as: " + row, Recordable: text}
}

// ConnectPatiently waits out a failover or a restart that is still under way.
func ConnectPatiently(ctx context.Context, config *pgconnect.Config) (*pgconn.PgConn, error) {
	const patience, pause = 10 * time.Second, 250 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		conn, err := pgconnect.Connect(ctx, config)
		if err == nil || !load.Pause(ctx, pause) {
			return conn, err
		}
	}
}
