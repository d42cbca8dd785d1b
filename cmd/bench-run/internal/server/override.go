package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// A Query runs one statement in some session, and returns its rows as text.
type Query = func(sql string) ([][]string, error)

// QueryOn returns the Query of a connection.
func QueryOn(ctx context.Context, conn *pgconn.PgConn) Query {
	return func(sql string) ([][]string, error) { return query(ctx, conn, sql) }
}

// An Override is a setting that a session was started with, and no longer has.
type Override struct {
	Name   string
	Wanted string
	Found  string // may be production data
	// Refused means that the server does not accept the wanted value. It learns
	// that only when the session loads the module that defines the setting.
	Refused bool
}

// FindOverrides reads a session's settings back. It leaves out those that it cannot read.
func FindOverrides(ask Query, settings map[string]string) []Override {
	var overrides []Override
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if override, found := findOverride(ask, name, settings[name]); found {
			overrides = append(overrides, override)
		}
	}
	return overrides
}

func findOverride(ask Query, name, wanted string) (override Override, found bool) {
	rows, err := ask(Marked(fmt.Sprintf("select pg_catalog.current_setting(%s, true)", suite.Literal(name))))
	if err != nil || len(rows) != 1 || len(rows[0]) != 1 || rows[0][0] == wanted {
		return Override{}, false
	}
	override = Override{Name: name, Wanted: wanted, Found: rows[0][0]}

	// The server knows how it spells a value, such as 1024kB, so it is set once
	// more, for this statement alone.
	rows, err = ask(Marked(fmt.Sprintf("select pg_catalog.set_config(%s, %s, true)", suite.Literal(name), suite.Literal(wanted))))
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		override.Refused = slices.Contains([]string{pgerrcode.InvalidParameterValue, pgerrcode.InvalidName, pgerrcode.UndefinedObject}, refusal.Code)
		return override, override.Refused
	}
	return override, err == nil && len(rows) == 1 && len(rows[0]) == 1 && rows[0][0] != override.Found
}
