package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// hiddenStatements stands for all whose text the probe's role may not read.
const hiddenStatements = "<statements of other roles>"

// A statementsView is a database's pg_stat_statements.
type statementsView struct {
	name string
	// isRecent means version 1.9 of the extension, which came with PostgreSQL 14.
	// It has the column toplevel and the view pg_stat_statements_info.
	isRecent bool
	// countsTwice means that statements within functions cannot be told from their callers.
	countsTwice bool
}

// extensionSchema returns the quoted name of an extension's schema, or "" if it is not installed.
func extensionSchema(ctx context.Context, conn *pgconn.PgConn, extension string) (string, error) {
	rows, err := query(ctx, conn, Marked(`select extnamespace::regnamespace from pg_extension where extname = '`+extension+`'`))
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}

// explainMissingStatements returns the steps that remain to install pg_stat_statements.
func explainMissingStatements(ctx context.Context, conn *pgconn.PgConn) error {
	const create = "run CREATE EXTENSION pg_stat_statements in the database, or in its original if it is a copy"
	// Any user can see this setting, which exists only if the library was preloaded.
	rows, err := query(ctx, conn, Marked(`select 1 from pg_settings where name = 'pg_stat_statements.max'`))
	if err == nil && len(rows) > 0 {
		return errors.New(create)
	}
	return errors.New("add pg_stat_statements to shared_preload_libraries, restart the server, and " + create)
}

// findStatementsView returns the view, or why it cannot be read.
func findStatementsView(ctx context.Context, conn *pgconn.PgConn) (*statementsView, error) {
	schema, err := extensionSchema(ctx, conn, "pg_stat_statements")
	if err != nil {
		return nil, err
	}
	if schema == "" {
		return nil, explainMissingStatements(ctx, conn)
	}
	name := schema + ".pg_stat_statements"
	rows, err := query(ctx, conn, Marked(`select current_setting('pg_stat_statements.track'), string_to_array(extversion, '.')::int[] >= '{1,9}',
		(select max(wal_bytes) from `+name+`(false)) from pg_extension where extname = 'pg_stat_statements'`))
	if err != nil || len(rows) != 1 {
		return nil, cmp.Or(err, errors.New("unexpected answer"))
	}
	track := rows[0][0]
	if track == "none" {
		return nil, errors.New("pg_stat_statements.track is none")
	}
	isRecent := rows[0][1] == "t"
	return &statementsView{name: name, isRecent: isRecent, countsTwice: track == "all" && !isRecent}, nil
}

// counters are the entries of pg_stat_statements at one moment, by role and query id.
type counters map[string]stream.Statement

// A snapshot is pg_stat_statements at one moment.
type snapshot struct {
	counters counters
	// epoch changes when the view is reset or evicts entries. Old versions have none.
	epoch string
}

// read returns the statements that clients have sent to the connection's database.
func (v *statementsView) read(ctx context.Context, conn *pgconn.PgConn) (*snapshot, error) {
	now := &snapshot{counters: counters{}}
	if err := now.counters.add(ctx, conn, v.countersSQL("true")); err != nil {
		return nil, err
	}
	v.reveal(ctx, conn, now.counters)
	if v.isRecent {
		rows, err := query(ctx, conn, Marked(`select concat_ws(' ', dealloc, extract(epoch from stats_reset)) from `+v.name+`_info`))
		if err != nil {
			return nil, err
		}
		now.epoch = fmt.Sprint(rows)
	}
	return now, nil
}

// countersSQL selects the entries that meet a condition. Those that the role may
// not read have no query id, so each other role's come as one row.
func (v *statementsView) countersSQL(condition string) string {
	if v.isRecent {
		// The time of a function's statements is in that of its caller already.
		condition += " and toplevel"
	}
	return Marked(`select concat_ws(' ', userid, queryid), case when queryid is null then '` + hiddenStatements + `' else min(query) end,
		concat_ws(' ', sum(calls), sum(total_plan_time + total_exec_time), sum(rows),
		sum(shared_blks_hit + local_blks_hit), sum(shared_blks_read + local_blks_read + temp_blks_read), sum(wal_bytes))
		from ` + v.name + ` where dbid = (select oid from pg_database where datname = current_database())
		and strpos(query, '` + ownMark + `') = 0 and ` + condition + ` group by userid, queryid`)
}

// reveal replaces the one row of each role that the connection may assume, as
// the clients do under SET ROLE, with that role's statements.
func (v *statementsView) reveal(ctx context.Context, conn *pgconn.PgConn, all counters) {
	for _, role := range slices.Collect(maps.Keys(all)) {
		if strings.Contains(role, " ") {
			continue // It has a query id.
		}
		// The role lasts for these two statements. Without membership the second finds nothing.
		assume := Marked(`select set_config('role', rolname, true) from pg_roles where oid = ` + role + ` and pg_has_role(oid, 'member'); `)
		revealed := counters{}
		if revealed.add(ctx, conn, assume+v.countersSQL("queryid is not null and userid = "+role)) == nil && len(revealed) > 0 {
			delete(all, role)
			maps.Copy(all, revealed)
		}
	}
}

// add takes in the rows of the last of some statements.
func (c counters) add(ctx context.Context, conn *pgconn.PgConn, sql string) error {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil || len(results) == 0 {
		return err
	}
	for _, row := range results[len(results)-1].Rows {
		s := stream.Statement{Query: string(row[1])}
		if _, err := fmt.Sscan(string(row[2]), &s.Calls, &s.Millis, &s.Rows, &s.BlocksHit, &s.BlocksRead, &s.WALBytes); err != nil {
			return fmt.Errorf("unexpected counters %q: %w", row[2], err)
		}
		c[string(row[0])] = s
	}
	return nil
}

// since returns what the statements gained, the longest first. whole is false if
// some have gone, or have started again from zero.
func (c counters) since(before counters) (gains []stream.Statement, whole bool) {
	whole = true
	for key, then := range before {
		if c[key].Calls < then.Calls {
			whole = false
		}
	}
	byText := map[string]stream.Statement{}
	for key, now := range c {
		then := before[key]
		if now.Calls < then.Calls {
			then = stream.Statement{}
		}
		if now.Calls == then.Calls {
			continue
		}
		text := portableText(now.Query)
		sum := byText[text]
		sum.Query = text
		sum.Calls += now.Calls - then.Calls
		sum.Millis += now.Millis - then.Millis
		sum.Rows += now.Rows - then.Rows
		sum.BlocksHit += now.BlocksHit - then.BlocksHit
		sum.BlocksRead += now.BlocksRead - then.BlocksRead
		sum.WALBytes += now.WALBytes - then.WALBytes
		byText[text] = sum
	}
	gains = slices.SortedFunc(maps.Values(byText), func(a, b stream.Statement) int {
		return cmp.Or(cmp.Compare(b.Millis, a.Millis), cmp.Compare(a.Query, b.Query))
	})
	return gains[:min(len(gains), stream.MostStatements)], whole
}
