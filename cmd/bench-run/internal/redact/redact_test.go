package redact

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/script"
)

func TestALabelHasNoPassword(t *testing.T) {
	padding := strings.Repeat(" ", 95)
	for source, want := range map[string]string{
		`ALTER ROLE "app" PASSWORD 'hu''sh';`:                      `ALTER ROLE "app" PASSWORD '***';`,
		`alter role app password E'hu\'sh';`:                       `alter role app password '***';`,
		`alter role app password $x$hush$x$ /* was hush */;`:       `alter role app password '***' /* *** */;`,
		`DO $$ begin alter role app password 'hush'; end $$;`:      `DO '***';`,
		"select 'hush' as\npassword;":                              `select '***' as`,
		`insert into users (name, pw) values (:'n', 'hush');`:      `insert into users (name, pw) values (:'n', '***');`,
		`select f('host=db password=hush');`:                       `select f('***');`,
		`select crypt('hush', hash) from users;`:                   `select crypt('***', hash) from users;`,
		`select` + padding + `f('postgres://me:hushhushhush@db');`: `select` + padding + `f('***'`,
		`\set password 1234`:                                       `\set password ***`,
		`\shell PGPASSWORD=hush psql`:                              `\shell ***`,
		`\assert :token = 'hush'`:                                  `\assert :token = '***'`,
		`select 'open' from passengers; `:                          `select 'open' from passengers;`,
		`\set aid random(1, 10)`:                                   `\set aid random(1, 10)`,
	} {
		parsed, err := script.Parse("test", []byte(source), script.Extended, &expr.Symbols{})
		if err != nil {
			t.Fatal(err)
		}
		if got := Label(&parsed.Commands[0]); got != want {
			t.Errorf("%s became %s, want %s", source, got, want)
		}
	}
}

func TestValuesAreReplaced(t *testing.T) {
	for sql, want := range map[string]string{
		`alter role "a'" password $p$hu'sh$p$`:  `alter role "a'" password ?`,
		`DO $$ begin perform f('hush'); end $$`: `DO ?`,
		`/* a /* b */ hush */call f(42, 'x')`:   ` call f(?, ?)`,
		`select a$1, $2 from t order by 1`:      `select a$1, ? from t order by 1`,
	} {
		if got := ReplaceValues(sql, "?"); got != want {
			t.Errorf("%s became %s, want %s", sql, got, want)
		}
	}
}

func TestAnErrorIsRecordedWithoutItsValues(t *testing.T) {
	refusal := &pgconn.PgError{Severity: "ERROR", Code: "23502", Message: "no alice", TableName: "users", ColumnName: "age"}
	private := &Error{Full: "no alice", Recordable: "failed"}
	for want, err := range map[string]error{
		"a.sql:1: not null violation (SQLSTATE 23502, table users, column age)": fmt.Errorf("a.sql:1: %w", refusal),
		"invalid sql statement name (SQLSTATE 26000)":                           &pgconn.PgError{Code: "26000"},
		"error (SQLSTATE Z0001)":                                                &pgconn.PgError{Code: "Z0001"},
		"a.sql:1: failed":                                                       fmt.Errorf("a.sql:1: %w", private),
		"bad password=***":                                                      errors.New("bad password=hush"),
	} {
		if got := Text(err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
