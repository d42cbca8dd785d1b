package server

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sqlscan"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// A table of up to countedPages is counted, and a larger one is sampled, so
	// that looking at it hardly changes what is in the caches.
	countedPages = 1024
	sampledPages = 512
	mostTables   = 500
	// censusPatience is when a census stops counting, and leaves the other tables' rows unknown.
	censusPatience = 20 * time.Second
)

// A Census holds the tables that some commands read, with their rows.
type Census struct {
	Tables []stream.Table
	// Reads has the names of the tables that each of the commands reads.
	Reads [][]string
}

// A censusTaker asks its questions as a client's session would.
type censusTaker struct {
	conn *pgconn.PgConn
	// preamble has the statements that give a session its role and search path.
	preamble string
}

// TakeCensus finds the tables that commands read, also through views and through
// functions in SQL or PL/pgSQL, and notes their rows. It changes neither the data
// nor the session. What the server cannot or will not tell is left unknown, since
// the benchmark itself needs none of it.
func TakeCensus(ctx context.Context, conn *pgconn.PgConn, preamble string, commands []sqlscan.Uses) Census {
	taker := censusTaker{conn: conn, preamble: preamble}
	commands = taker.followCalls(ctx, commands)
	var names []sqlscan.Name
	for _, uses := range commands {
		names = append(append(names, uses.Reads...), uses.Resizes...)
	}
	relations := taker.resolve(ctx, names)

	census := Census{Reads: make([][]string, len(commands))}
	read := map[string]relation{}
	resized := map[string]bool{}
	var inOrder []string
	for i, uses := range commands {
		for _, name := range uses.Resizes {
			for _, table := range relations[name] {
				resized[table.name] = true
			}
		}
		for _, name := range uses.Reads {
			for _, table := range relations[name] {
				if _, seen := read[table.name]; !seen {
					inOrder = append(inOrder, table.name)
				}
				read[table.name] = table
				census.Reads[i] = append(census.Reads[i], table.name)
			}
		}
	}
	started := time.Now()
	for _, name := range inOrder[:min(len(inOrder), mostTables)] {
		table := stream.Table{Name: name, Resized: resized[name]}
		if time.Since(started) < censusPatience {
			table.Rows, table.Estimated = taker.rowsOf(ctx, read[name])
		}
		census.Tables = append(census.Tables, table)
	}
	return census
}

// ask returns the rows of a query that have so many columns, or nil if it fails.
// It waits neither for a lock nor for a long scan.
func (t censusTaker) ask(ctx context.Context, sql string, columns int) [][]string {
	const limits = "set local statement_timeout = '2s'; set local lock_timeout = '100ms'; set local jit = off;"
	results, err := t.conn.Exec(ctx, "begin read only;"+t.preamble+limits+Marked(sql)).ReadAll()
	_ = t.conn.Exec(ctx, "rollback").Close() // A broken connection shows in the next query.
	if err != nil || len(results) == 0 {
		return nil
	}
	var rows [][]string
	for _, row := range results[len(results)-1].Rows {
		var texts []string
		for _, value := range row {
			texts = append(texts, string(value))
		}
		if len(texts) == columns {
			rows = append(rows, texts)
		}
	}
	return rows
}

// lookUp runs a query on the rows wanted(number, schema, name, numbered), one for
// each distinct name. It returns the answer's rows by the name whose number is in
// their first column, and without that column.
func (t censusTaker) lookUp(ctx context.Context, names []sqlscan.Name, sql string, columns int) map[sqlscan.Name][][]string {
	byNumber := map[string]sqlscan.Name{}
	seen := map[sqlscan.Name]bool{}
	var values []string
	for i, name := range names {
		if !seen[name] {
			seen[name] = true
			byNumber[strconv.Itoa(i)] = name
			values = append(values, fmt.Sprintf("(%d, %s::name, %s::name, %t)", i, suite.Literal(name.Schema), suite.Literal(name.Name), name.Numbered))
		}
	}
	if len(values) == 0 {
		return nil
	}
	found := map[sqlscan.Name][][]string{}
	wanted := "with recursive wanted(number, schema, name, numbered) as (values " + strings.Join(values, ", ") + ")"
	for _, row := range t.ask(ctx, wanted+sql, 1+columns) {
		name := byNumber[row[0]]
		found[name] = append(found[name], row[1:])
	}
	return found
}

// A function in standard SQL has no source but its definition.
const functionsSQL = `
	select number, coalesce(nullif(p.prosrc, ''), pg_catalog.pg_get_functiondef(p.oid))
	from wanted
	join pg_catalog.pg_proc p on p.proname = name
	join pg_catalog.pg_namespace n on n.oid = p.pronamespace
	join pg_catalog.pg_language l on l.oid = p.prolang
	where l.lanname in ('sql', 'plpgsql') and n.nspname <> 'pg_catalog'
		and (n.nspname = schema or schema = '' and pg_catalog.pg_function_is_visible(p.oid))`

// followCalls returns the commands, each with the tables of the functions that it calls.
func (t censusTaker) followCalls(ctx context.Context, commands []sqlscan.Uses) []sqlscan.Uses {
	const mostDepth = 4
	commands = slices.Clone(commands)
	for range mostDepth {
		var called []sqlscan.Name
		for _, uses := range commands {
			called = append(called, uses.Calls...)
		}
		bodies := map[sqlscan.Name][]sqlscan.Uses{}
		for name, rows := range t.lookUp(ctx, called, functionsSQL, 1) {
			for _, row := range rows {
				bodies[name] = append(bodies[name], sqlscan.FindUses(row[0]))
			}
		}
		for i := range commands {
			commands[i] = withBodies(commands[i], bodies)
		}
	}
	return commands
}

// withBodies replaces a command's calls by what their functions use.
func withBodies(command sqlscan.Uses, bodies map[sqlscan.Name][]sqlscan.Uses) sqlscan.Uses {
	expanded := sqlscan.Uses{Reads: slices.Clone(command.Reads), Resizes: slices.Clone(command.Resizes)}
	seen := map[sqlscan.Name]bool{}
	for _, function := range command.Calls {
		if seen[function] {
			continue
		}
		seen[function] = true
		for _, body := range bodies[function] {
			expanded.Reads = append(expanded.Reads, body.Reads...)
			expanded.Resizes = append(expanded.Resizes, body.Resizes...)
			expanded.Calls = append(expanded.Calls, body.Calls...)
		}
	}
	return expanded
}

// A relation is a table with all its partitions, as the catalog has it.
type relation struct {
	name     string // ready for SQL, and with its schema unless the search path finds it
	pages    float64
	estimate float64 // of its rows, by the latest ANALYZE or VACUUM
	parts    float64 // the tables that hold its rows
}

// tablesSQL leaves out the system's catalogs, and tables with rows on other servers.
const tablesSQL = `,
	reached(number, oid) as (
		select number, c.oid from wanted
		join pg_catalog.pg_class c on c.relname = name
			or numbered and pg_catalog.starts_with(c.relname, name) and pg_catalog.substr(c.relname, length(name) + 1) ~ '^[0-9]+$'
		join pg_catalog.pg_namespace n on n.oid = c.relnamespace
		where n.nspname = schema or schema = '' and pg_catalog.pg_table_is_visible(c.oid)
	union
		select number, d.refobjid from reached
		join pg_catalog.pg_class v on v.oid = reached.oid and v.relkind = 'v'
		join pg_catalog.pg_rewrite r on r.ev_class = v.oid
		join pg_catalog.pg_depend d on d.objid = r.oid
			and d.classid = 'pg_catalog.pg_rewrite'::regclass and d.refclassid = 'pg_catalog.pg_class'::regclass),
	parts(number, root, oid) as (
		select number, c.oid, c.oid from reached
		join pg_catalog.pg_class c on c.oid = reached.oid
		join pg_catalog.pg_namespace n on n.oid = c.relnamespace
		where c.relkind in ('r', 'p', 'm') and n.nspname not in ('pg_catalog', 'information_schema')
	union
		select number, root, inhrelid from parts join pg_catalog.pg_inherits on inhparent = parts.oid)
	select number, root::regclass::text, sum(pg_catalog.pg_relation_size(c.oid)) / pg_catalog.current_setting('block_size')::int,
		sum(greatest(c.reltuples::float8, 0)), count(*)
	from parts join pg_catalog.pg_class c on c.oid = parts.oid
	where c.relkind <> 'p' or c.oid = root and not c.relhassubclass
	group by 1, 2 having not bool_or(c.relkind = 'f') order by 1, 2`

// resolve returns the tables behind each name.
func (t censusTaker) resolve(ctx context.Context, names []sqlscan.Name) map[sqlscan.Name][]relation {
	relations := map[sqlscan.Name][]relation{}
	for name, rows := range t.lookUp(ctx, names, tablesSQL, 4) {
		for _, row := range rows {
			relations[name] = append(relations[name], relation{name: row[0], pages: numberIn(row[1]), estimate: numberIn(row[2]), parts: numberIn(row[3])})
		}
	}
	return relations
}

func numberIn(text string) float64 {
	number, _ := strconv.ParseFloat(text, 64) // NULL counts as 0.
	return number
}

// rowsOf returns a table's rows, or nil if it cannot tell. The server's own
// estimate alone would not do: it is missing after a restore, and stale after a DELETE.
func (t censusTaker) rowsOf(ctx context.Context, table relation) (rows *int64, estimated bool) {
	if table.pages <= countedPages {
		if answer := t.ask(ctx, "select count(*) from "+table.name, 1); len(answer) == 1 {
			return new(int64(numberIn(answer[0][0]))), false
		}
		return nil, false
	}
	share := sampledPages / table.pages
	sql := fmt.Sprintf("select count(*), count(distinct (tableoid, (ctid::text::point)[0])) from %s tablesample system (%g)", table.name, 100*share)
	if table.parts == 1 {
		// Equal tables then give equal samples. Partitions would all give the same few pages.
		sql += " repeatable (1)"
	}
	answer := t.ask(ctx, sql, 2)
	if len(answer) != 1 {
		return nil, false
	}
	sampled := numberIn(answer[0][0]) / share
	pagesWithRows := numberIn(answer[0][1])

	const fewestPages = 200 // on which a sample is within about 7%
	// The server's estimate rests on more pages, so it is the better one unless it is stale.
	isConfirmed := math.Abs(table.estimate-sampled) <= 3*sampled/math.Sqrt(pagesWithRows)
	switch {
	case pagesWithRows == 0:
		answer := t.ask(ctx, "select exists (select from "+table.name+")", 1)
		if len(answer) == 1 && answer[0][0] == "f" {
			return new(int64(0)), false
		}
		return nil, false
	case pagesWithRows < fewestPages:
		return nil, false
	case isConfirmed:
		return new(int64(table.estimate)), true
	}
	return new(int64(sampled)), true
}
