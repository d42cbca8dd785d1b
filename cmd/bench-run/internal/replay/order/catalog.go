package order

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/trace"
	"github.com/benchpipe/benchpipe/pkg/list"
)

// A Catalog is what the order needs to know of a database's schema.
//
// It goes by names without their schemas, because a statement's text does not
// say which schema the server will choose. Tables that share a name count as
// one table without a key, which orders more than is needed and never less.
type Catalog struct {
	tables map[string]*table
	// routines has the source of each function and procedure that may write.
	routines map[string][]string
	// nextIDs has the next value of each sequence that counts up by one.
	nextIDs map[string]int64
	foreign []foreignTable
	// snapshotByDefault is set if transactions are repeatable read or serializable by default.
	snapshotByDefault bool
}

// A table is a table or a view. The exported fields are filled from the server's JSON.
type table struct {
	Name string
	// Root is the table that a partition belongs to, or else Name.
	Root string
	// Definition is the query of a view.
	Definition string
	Columns    []string // in the order of an insert that names none
	// Key is the primary key, if there is one.
	Key []column
	// Uniques are the unique indexes and exclusion constraints, the primary key included.
	Uniques  []uniqueIndex
	Serials  []serial
	Parents  []foreignKey
	Triggers []string // the names of their functions

	children []child
}

type column struct {
	Name string
	Type string
}

type uniqueIndex struct {
	Columns []column
	// Plain means that rows conflict only if those columns are equal.
	Plain bool
}

// A serial is a column whose default comes from a sequence.
type serial struct {
	Column   string
	Sequence string
}

// A foreignKey leads from a table's columns to another table.
type foreignKey struct {
	Table   string
	Columns []string
	Targets []string // the other table's columns
	// Cascades means that deleting a row there changes rows here.
	Cascades bool
}

// A child is a table that has a foreign key to another.
type child struct {
	table    string
	cascades bool
}

type foreignTable struct {
	Schema  string
	Name    string
	Visible bool // in the search path
	// Ancestors are the tables that it is a partition of or inherits from, at any level.
	Ancestors   []string
	IsPartition bool
}

// catalogSQL reads the whole catalog in one round trip, as JSON.
const catalogSQL = `
with schemas as (
  select oid, nspname from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema'
), relations as (
  select c.oid, c.relname, c.relkind, s.nspname, coalesce(r.relname, c.relname) as root
  from pg_class c join schemas s on s.oid = c.relnamespace
  left join pg_class r on r.oid = pg_partition_root(c.oid)
  where c.relkind in ('r', 'p', 'v', 'f')
), uniques as (
  select i.indrelid, i.indisprimary,
    i.indexprs is null and i.indpred is null and not i.indisexclusion as plain,
    (select json_agg(json_build_object('name', a.attname, 'type', a.atttypid::regtype::text) order by a.attnum)
     from pg_attribute a
     where a.attrelid = i.indrelid and a.attnum = any ((i.indkey::int2[])[0:i.indnkeyatts - 1])) as columns
  from pg_index i where i.indisunique or i.indisexclusion
), serials as (
  select d.adrelid as relid, d.adnum::int as attnum, p.refobjid as sequence
  from pg_attrdef d join pg_depend p
    on p.classid = 'pg_attrdef'::regclass and p.objid = d.oid and p.refclassid = 'pg_class'::regclass
  union all
  select refobjid, refobjsubid, objid from pg_depend
  where classid = 'pg_class'::regclass and refclassid = 'pg_class'::regclass and deptype = 'i'
), facts as (
  select indrelid as relid, 'uniques' as kind, json_agg(json_build_object('columns', columns, 'plain', plain)) as list
  from uniques group by 1
  union all
  select attrelid, 'columns', json_agg(attname order by attnum)
  from pg_attribute where attrelid in (select oid from relations) and attnum > 0 and not attisdropped group by 1
  union all
  select indrelid, 'key', columns from uniques where indisprimary
  union all
  select s.relid, 'serials', json_agg(json_build_object('column', a.attname, 'sequence', q.relname))
  from serials s join pg_class q on q.oid = s.sequence and q.relkind = 'S'
  join pg_attribute a on a.attrelid = s.relid and a.attnum = s.attnum group by 1
  union all
  select k.conrelid, 'parents', json_agg(json_build_object('table', p.root, 'cascades', k.confdeltype in ('c', 'n', 'd'),
    'columns', (select json_agg(attname order by array_position(k.conkey, attnum))
                from pg_attribute where attrelid = k.conrelid and attnum = any (k.conkey)),
    'targets', (select json_agg(attname order by array_position(k.confkey, attnum))
                from pg_attribute where attrelid = k.confrelid and attnum = any (k.confkey))))
  from pg_constraint k join relations p on p.oid = k.confrelid where k.contype = 'f' and k.conparentid = 0 group by 1
  union all
  select t.tgrelid, 'triggers', json_agg(distinct f.proname)
  from pg_trigger t join pg_proc f on f.oid = t.tgfoid where not t.tgisinternal group by 1
)
select json_build_object(
  'tables', (select json_agg(jsonb_build_object('name', r.relname, 'root', r.root,
      'definition', case when r.relkind = 'v' then pg_get_viewdef(r.oid) end) || coalesce(f.lists, '{}'))
    from relations r left join (select relid, jsonb_object_agg(kind, list) as lists from facts group by 1) f on f.relid = r.oid),
  'foreign', (select json_agg(json_build_object('schema', nspname, 'name', relname, 'visible', pg_table_is_visible(f.oid),
      'isPartition', pg_partition_root(f.oid) is not null,
      'ancestors', (with recursive line (oid) as (select f.oid union select inhparent from pg_inherits join line on inhrelid = line.oid)
        select json_agg(a.relname) from line join pg_class a on a.oid = line.oid where a.oid <> f.oid)))
    from relations f where relkind = 'f'),
  'routines', (select json_agg(json_build_object('name', f.proname,
      'source', case when f.prosrc = '' then pg_get_functiondef(f.oid) else f.prosrc end))
    from pg_proc f join schemas s on s.oid = f.pronamespace join pg_language l on l.oid = f.prolang
    where f.provolatile = 'v' and f.prokind in ('f', 'p') and l.lanname not in ('c', 'internal')),
  'sequences', (select json_agg(json_build_object('name', sequencename, 'next', coalesce(last_value::numeric + 1, start_value)))
    from pg_sequences where increment_by = 1 and cache_size = 1 and coalesce(last_value, 0) < 2 ^ 62),
  'snapshot', current_setting('default_transaction_isolation') in ('repeatable read', 'serializable'))`

// catalogRows are the answer to catalogSQL.
type catalogRows struct {
	Tables   []*table
	Foreign  []foreignTable
	Routines []struct {
		Name   string
		Source string
	}
	Sequences []struct {
		Name string
		Next int64
	}
	Snapshot bool
}

// ReadCatalog reads the schema and the sequences as they are now.
func ReadCatalog(ctx context.Context, conn *pgconn.PgConn) (*Catalog, error) {
	var rows catalogRows
	if err := queryJSON(ctx, conn, catalogSQL, &rows); err != nil {
		return nil, fmt.Errorf("could not read the database's tables and keys: %w", err)
	}
	return newCatalog(rows), nil
}

// queryJSON decodes the one value that a query of the system catalogs returns.
func queryJSON(ctx context.Context, conn *pgconn.PgConn, sql string, into any) error {
	// The planner's estimates for the catalogs would have it compile the query for seconds.
	const settings = "set local jit = off; set local statement_timeout = 0;"
	results, err := conn.Exec(ctx, settings+sql).ReadAll()
	if err != nil {
		return err
	}
	return json.Unmarshal(results[len(results)-1].Rows[0][0], into)
}

func newCatalog(rows catalogRows) *Catalog {
	c := &Catalog{
		tables:            map[string]*table{},
		routines:          map[string][]string{},
		nextIDs:           map[string]int64{},
		foreign:           rows.Foreign,
		snapshotByDefault: rows.Snapshot,
	}
	for _, routine := range rows.Routines {
		if !slices.Contains(c.routines[routine.Name], routine.Source) {
			c.routines[routine.Name] = append(c.routines[routine.Name], routine.Source)
		}
	}
	sequencesByName := map[string]int{}
	for _, sequence := range rows.Sequences {
		sequencesByName[sequence.Name]++
		c.nextIDs[sequence.Name] = sequence.Next
		if sequencesByName[sequence.Name] > 1 {
			delete(c.nextIDs, sequence.Name)
		}
	}
	c.addTables(rows.Tables)
	return c
}

func (c *Catalog) addTables(tables []*table) {
	for _, t := range tables {
		if t.Root != t.Name {
			continue
		}
		if namesake := c.tables[t.Name]; namesake != nil {
			namesake.absorb(t)
			namesake.Key = nil
		} else {
			c.tables[t.Name] = t
		}
	}
	for _, t := range c.tables {
		for _, key := range t.Parents {
			if parent := c.tables[key.Table]; parent != nil {
				parent.children = append(parent.children, child{table: t.Name, cascades: key.Cascades})
			}
		}
	}
	for _, partition := range tables {
		if root := c.tables[partition.Root]; root != nil && c.tables[partition.Name] == nil {
			root.Triggers = list.AppendNew(root.Triggers, partition.Triggers...)
			c.tables[partition.Name] = root
		}
	}
}

// absorb takes in a table that has the same name.
func (t *table) absorb(other *table) {
	if t.Definition != other.Definition {
		t.Definition += "\n" + other.Definition
	}
	if !slices.Equal(t.Columns, other.Columns) {
		t.Columns = nil
	}
	if len(t.Uniques)+len(other.Uniques) > 0 {
		t.Uniques = []uniqueIndex{{Plain: false}}
	}
	t.Serials = list.AppendNew(t.Serials, other.Serials...)
	t.Triggers = list.AppendNew(t.Triggers, other.Triggers...)
	for _, key := range other.Parents {
		isKnown := slices.ContainsFunc(t.Parents, func(known foreignKey) bool {
			return known.Table == key.Table && known.Cascades == key.Cascades && slices.Equal(known.Columns, key.Columns)
		})
		if !isKnown {
			t.Parents = append(t.Parents, key)
		}
	}
}

// table returns the table that has a name. One that the log itself creates has no key.
func (c *Catalog) table(name string) *table {
	if t := c.tables[name]; t != nil {
		return t
	}
	return &table{Name: name, Root: name, Uniques: []uniqueIndex{{Plain: false}}}
}

// nameColumns moves the values of a query's inserts that name no columns to their Keys and Set.
func (c *Catalog) nameColumns(query *trace.Event) {
	for i := range query.Accesses {
		access := &query.Accesses[i]
		t := c.tables[access.Table]
		// A partition may have its columns in another order.
		if t == nil || t.Name != access.Table || len(access.Unnamed) == 0 {
			continue
		}
		for _, key := range access.Unnamed {
			position, _ := strconv.Atoi(key.Column) // Anything else gives 0.
			if position < 1 || position > len(t.Columns) {
				continue
			}
			key.Column = t.Columns[position-1]
			if len(key.Values) > 0 {
				access.Keys = append(access.Keys, key)
			} else {
				access.Set = append(access.Set, key)
			}
		}
	}
}

// keySequence returns the sequence that gives a table's primary key, or "".
func (t *table) keySequence() string {
	for _, s := range t.Serials {
		if len(t.Key) == 1 && s.Column == t.Key[0].Name {
			return s.Sequence
		}
	}
	return ""
}
