package server

import (
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// kcacheSQL returns the query for the processor time of each statement that
// clients have sent to the database, or "" if pg_stat_kcache cannot give that.
func kcacheSQL(ctx context.Context, conn *pgconn.PgConn) string {
	kcache, _ := extensionSchema(ctx, conn, "pg_stat_kcache")
	statements, _ := extensionSchema(ctx, conn, "pg_stat_statements")
	if kcache == "" || statements == "" {
		return ""
	}
	sql := Marked(`select userid || ' ' || queryid, sum(plan_user_time + plan_system_time + exec_user_time + exec_system_time)
		from ` + kcache + `.pg_stat_kcache() k where top and dbid = (select oid from pg_database where datname = current_database())
		and not exists (select from ` + statements + `.pg_stat_statements s where s.queryid = k.queryid and strpos(query, '` + ownMark + `') > 0)
		and current_setting('pg_stat_kcache.track') <> 'none' group by userid, queryid`)
	if _, err := query(ctx, conn, sql); err != nil {
		return ""
	}
	return sql
}

// statementSeconds are the processor times in pg_stat_kcache, by role and query id.
type statementSeconds map[string]float64

func readStatementSeconds(ctx context.Context, conn *pgconn.PgConn, sql string) (statementSeconds, error) {
	rows, err := query(ctx, conn, sql)
	if err != nil {
		return nil, err
	}
	all := statementSeconds{}
	for _, row := range rows {
		if all[row[0]], err = strconv.ParseFloat(row[1], 64); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// since returns what all statements gained together.
func (s statementSeconds) since(before statementSeconds) (seconds float64, err error) {
	for key, then := range before {
		if s[key] < then {
			return 0, errors.New("pg_stat_kcache was reset or dropped entries")
		}
	}
	for key, now := range s {
		seconds += now - before[key]
	}
	if seconds == 0 {
		return 0, errors.New("pg_stat_kcache counted nothing")
	}
	return seconds, nil
}
