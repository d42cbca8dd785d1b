package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/redact"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	mostStatements = 50
	longestQuery   = 2000 // characters

	// ownMark tells the probes' queries from the load's, in every process that shares a run.
	ownMark = "/* bench-run probe */"
)

// marked puts the mark behind a query's first word. pg_stat_statements may drop
// a comment that comes before it.
func marked(sql string) string { return strings.Replace(sql, " ", " "+ownMark+" ", 1) }

// statementsView returns the name of pg_stat_statements, or why it cannot be read.
func statementsView(ctx context.Context, conn *pgconn.PgConn) (string, error) {
	rows, err := query(ctx, conn, marked(`select extnamespace::regnamespace from pg_extension where extname = 'pg_stat_statements'`))
	if err != nil {
		return "", err
	} else if len(rows) == 0 {
		return "", errors.New("add pg_stat_statements to shared_preload_libraries, and run CREATE EXTENSION pg_stat_statements in the database")
	}
	view := rows[0][0] + ".pg_stat_statements"
	rows, err = query(ctx, conn, marked(`select current_setting('pg_stat_statements.track'), (select max(wal_bytes) from `+view+`(false))`))
	if err == nil && len(rows) == 1 && rows[0][0] == "none" {
		err = errors.New("pg_stat_statements.track is none")
	}
	return view, err
}

// counters are the entries of pg_stat_statements at one moment, by role and query id.
type counters map[string]stream.Statement

// readCounters reads those of the connection's database.
func readCounters(ctx context.Context, conn *pgconn.PgConn, view string) (counters, error) {
	rows, err := query(ctx, conn, marked(`select userid || ' ' || queryid, min(query), concat_ws(' ', sum(calls), sum(total_plan_time + total_exec_time), sum(rows),
		sum(shared_blks_hit + local_blks_hit), sum(shared_blks_read + local_blks_read + temp_blks_read), sum(wal_bytes))
		from `+view+` where dbid = (select oid from pg_database where datname = current_database())
		and queryid is not null and strpos(query, '`+ownMark+`') = 0 group by userid, queryid`))
	all := counters{}
	for _, row := range rows {
		s := stream.Statement{Query: row[1]}
		if _, err := fmt.Sscan(row[2], &s.Calls, &s.Millis, &s.Rows, &s.BlocksHit, &s.BlocksRead, &s.WALBytes); err != nil {
			return nil, fmt.Errorf("unexpected counters %q: %w", row[2], err)
		}
		all[row[0]] = s
	}
	return all, err
}

// since returns what the statements gained, the longest first. whole is false if
// some have started again from zero.
func (c counters) since(before counters) (gains []stream.Statement, whole bool) {
	byText := map[string]stream.Statement{}
	whole = true
	for key, now := range c {
		then := before[key]
		if now.Calls < then.Calls {
			then = stream.Statement{}
			whole = false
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
	return gains[:min(len(gains), mostStatements)], whole
}

// placeholder stands for a value until the parameters are numbered. No query holds it.
const placeholder = "\x00"

var (
	valueList  = regexp.MustCompile(`(?i)(\bin ?\(|\barray ?\[) ?\x00(?: ?, ?\x00)* ?([)\]])`)
	valuePlace = regexp.MustCompile(placeholder)
)

// portableText spells a statement alike whatever the server's version and the
// protocol, which differ in the comments that they keep, in the numbers of
// parameters and in how they shorten lists. Strings become parameters too, since
// commands such as ALTER ROLE and DO keep theirs, and one may be a password.
func portableText(query string) string {
	query = redact.ReplaceValues(query, placeholder)
	query = strings.Join(strings.Fields(query), " ")
	query = valueList.ReplaceAllString(query, "$1...$2")
	count := 0
	query = valuePlace.ReplaceAllStringFunc(query, func(string) string {
		count++
		return "$" + strconv.Itoa(count)
	})
	return fmt.Sprintf("%.*s", longestQuery, strings.TrimRight(query, "; "))
}
