package order

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// storedCode is all that a database can run without a statement spelling it out.
// It is the answer to storedCodeSQL.
type storedCode struct {
	Routines      []routine
	Hooks         []hook
	Links         []link
	EventTriggers []eventTrigger
	Schemas       []string
}

// A routine is a function, a procedure or an aggregate.
type routine struct {
	Name     string
	Language string
	// IsTrusted is false if the language lets it use the server's files and network.
	IsTrusted bool
	Source    string
}

// A hook is code that runs without being named, such as a rule or a column's default.
type hook struct {
	// Name says what it is, as in "rule mirror on orders".
	Name   string
	Source string
	// Table is the one whose use sets it off. It is empty if any statement may.
	Table string
	// Modes are the uses that set it off. Without any, all do.
	Modes []trace.Mode
}

// A link passes one kind of write on to another table: from a view to its tables,
// from a parent to its children, or along a cascading key.
type link struct {
	From     string
	FromMode trace.Mode
	ToSchema string
	To       string
	ToMode   trace.Mode
}

// storedCodeSQL gives what has no source of its own, such as an operator, one that calls its functions.
// A rule's source lacks its head and its DO, which would read as a write and as part of an upsert.
// A function's definition lacks its CREATE, which would read as DDL.
const storedCodeSQL = `
with schemas as (
  select oid, nspname from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema'
), relations as (
  select oid, relname::text, relnamespace, relkind, relispartition from pg_class where relnamespace in (select oid from schemas)
), functions as (
  select oid, proname, prokind, prosrc, prolang, proargdefaults from pg_proc where pronamespace in (select oid from schemas)
), on_tables (relid, name, source, modes) as (
  select ev_class, 'rule ' || rulename || ' on',
    regexp_replace(regexp_replace(pg_get_ruledef(oid), '^.*? TO ', ''), '[[:space:]]DO[[:space:]]', '; ', 'g'), '{insert,update,delete}'::text[]
  from pg_rewrite where rulename <> '_RETURN' and ev_class in (select oid from relations)
  union all
  select oid, 'view', pg_get_viewdef(oid), case relkind when 'm' then '{whole}'::text[] end from relations where relkind in ('v', 'm')
  union all
  select tgrelid, 'trigger ' || tgname || ' on', substring(pg_get_triggerdef(oid) from ' FOR EACH .*'), '{insert,update,delete}'
  from pg_trigger where not tgisinternal
  union all
  select adrelid, 'default of ' || attname || ' in', pg_get_expr(adbin, adrelid), '{insert,update}'
  from pg_attrdef join pg_attribute on attrelid = adrelid and attnum = adnum
  union all
  select conrelid, 'constraint ' || conname || ' on', pg_get_expr(conbin, conrelid), '{insert,update,whole}'
  from pg_constraint where contype = 'c' and conrelid <> 0
  union all
  select indrelid, 'index ' || indexrelid::regclass || ' on',
    concat_ws('; ', pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid)), '{insert,update,whole}'
  from pg_index where indexprs is not null or indpred is not null
  union all
  select partrelid, 'partition key of', pg_get_expr(partexprs, partrelid), '{insert,update,whole}'
  from pg_partitioned_table where partexprs is not null
  union all
  select polrelid, 'policy ' || polname || ' on', concat_ws('; ', pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)), null
  from pg_policy
), hooks (name, source, "table", modes) as (
  select name || ' ' || relname, source, relname, modes from on_tables join relations on oid = relid
  union all
  select 'domain ' || typname, concat_ws('; ', pg_get_expr(typdefaultbin, 0),
    (select string_agg(pg_get_expr(conbin, 0), '; ') from pg_constraint where contypid = t.oid and contype = 'c')), '', null
  from pg_type t where typtype = 'd' and typnamespace in (select oid from schemas)
  union all
  select 'operator ' || oprname, oprcode || '()', '', null from pg_operator where oprnamespace in (select oid from schemas)
  union all
  select 'cast to ' || casttarget::regtype, castfunc::regproc || '()', '', null from pg_cast where castfunc in (select oid from functions)
), writes (mode) as (
  values ('insert'), ('update'), ('delete')
), links (from_id, from_mode, to_id, to_mode) as (
  select inhparent, mode, inhrelid, mode from pg_inherits join relations c on c.oid = inhrelid, writes
  where c.relkind in ('r', 'p', 'f') and (c.relispartition or mode <> 'insert')
  union
  select ev_class, mode, refobjid, mode
  from pg_rewrite r join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid and refclassid = 'pg_class'::regclass, writes
  where rulename = '_RETURN' and refobjid <> ev_class
  union
  select confrelid, mode, conrelid, case action when 'c' then mode else 'update' end
  from pg_constraint, lateral (values ('update', confupdtype), ('delete', confdeltype)) as actions(mode, action)
  where action in ('c', 'n', 'd')
)
select json_build_object(
  'routines', (select json_agg(json_build_object('name', proname, 'language', lanname, 'isTrusted', lanpltrusted or not lanispl,
      'source', concat_ws('; ', pg_get_expr(proargdefaults, 0), case
        when prokind = 'a' then (select format('%s(); %s(); %s(); %s(); %s(); %s()',
          aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn) from pg_aggregate where aggfnoid = f.oid)
        when lanname in ('c', 'internal') then prosrc || '()'
        when prosrc = '' then regexp_replace(pg_get_functiondef(f.oid), '^CREATE OR REPLACE ', '')
        else prosrc end)))
    from functions f join pg_language l on l.oid = prolang),
  'hooks', (select json_agg(hooks) from hooks),
  'links', (select json_agg(json_build_object('from', f.relname, 'fromMode', from_mode, 'toSchema', nspname, 'to', t.relname, 'toMode', to_mode))
    from links join relations f on f.oid = from_id join relations t on t.oid = to_id join schemas s on s.oid = t.relnamespace),
  'eventTriggers', (select json_agg(json_build_object('name', 'event trigger ' || evtname, 'source', evtfoid::regproc || '()',
      'isEnabled', evtenabled <> 'D', 'isOnLogin', evtevent = 'login', 'tags', evttags))
    from pg_event_trigger),
  'schemas', (select json_agg(nspname) from schemas))`

func readStoredCode(ctx context.Context, conn *pgconn.PgConn) (storedCode, error) {
	var code storedCode
	if err := queryJSON(ctx, conn, storedCodeSQL, &code); err != nil {
		return code, fmt.Errorf("could not read the database's functions, rules and defaults: %w", err)
	}
	return code, nil
}
