package order

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// storedCode is all that a database can run without a statement spelling it out.
// It is the answer to storedCodeSQL.
type storedCode struct {
	Routines []routine
	Hooks    []hook
	Links    []link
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
	// Table is the one whose use sets it off. It is empty if any statement may, or
	// any DDL if Modes has trace.Whole.
	Table string
	// Modes are the uses that set it off. Without any, all do.
	Modes []trace.Mode
}

// A link passes some writes on from one table to another.
type link struct {
	From  string
	To    string
	Modes []trace.Mode
}

// storedCodeSQL gives what has no source of its own, such as an operator, one that calls its functions.
// A rule's source lacks its head and its DO, which would read as a write and as part of an upsert.
const storedCodeSQL = `
with schemas as (
  select oid from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema'
), relations as (
  select oid, relname::text, relkind, relispartition from pg_class where relnamespace in (select oid from schemas)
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
  select 'event trigger ' || evtname, evtfoid::regproc || '()', '', case when evtevent <> 'login' then '{whole}'::text[] end from pg_event_trigger
  union all
  select 'domain ' || typname, concat_ws('; ', pg_get_expr(typdefaultbin, 0),
    (select string_agg(pg_get_expr(conbin, 0), '; ') from pg_constraint where contypid = t.oid and contype = 'c')), '', null
  from pg_type t where typtype = 'd' and typnamespace in (select oid from schemas)
  union all
  select 'operator ' || oprname, oprcode || '()', '', null from pg_operator where oprnamespace in (select oid from schemas)
  union all
  select 'cast to ' || casttarget::regtype, castfunc::regproc || '()', '', null from pg_cast where castfunc in (select oid from functions)
), links ("from", "to", modes) as (
  select p.relname, c.relname, case when c.relispartition then '{insert,update,delete}'::text[] else '{update,delete}' end
  from pg_inherits join relations p on p.oid = inhparent join relations c on c.oid = inhrelid where c.relkind in ('r', 'p', 'f')
  union
  select p.relname, c.relname, array[mode]
  from pg_constraint join relations p on p.oid = confrelid join relations c on c.oid = conrelid,
    lateral (values ('update', confupdtype), ('delete', confdeltype)) as actions(mode, action)
  where action in ('c', 'n', 'd')
)
select json_build_object(
  'routines', (select json_agg(json_build_object('name', proname, 'language', lanname, 'isTrusted', lanpltrusted or not lanispl,
      'source', concat_ws('; ', pg_get_expr(proargdefaults, 0), case
        when prokind = 'a' then (select format('%s(); %s(); %s(); %s(); %s(); %s()',
          aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn) from pg_aggregate where aggfnoid = f.oid)
        when lanname in ('c', 'internal') then prosrc || '()'
        when prosrc = '' then pg_get_functiondef(f.oid)
        else prosrc end)))
    from functions f join pg_language l on l.oid = prolang),
  'hooks', (select json_agg(hooks) from hooks),
  'links', (select json_agg(links) from links))`

func readStoredCode(ctx context.Context, conn *pgconn.PgConn) (storedCode, error) {
	var code storedCode
	if err := queryJSON(ctx, conn, storedCodeSQL, &code); err != nil {
		return code, fmt.Errorf("could not read the database's functions, rules and defaults: %w", err)
	}
	return code, nil
}

// notSQLSyntax matches what SQL would take for a quote or a comment, but keeps a
// quoted name apart. It also matches a COPY at the start of a string.
var notSQLSyntax = regexp.MustCompile(`(?i)\\?"(\w+)\\?"|(['"{]\s*copy\s)|\\[nt]|--|/\*|['"$\\]`)

// searchable returns the source in a form that can be read as SQL. Another language
// has its SQL in strings, and its own rules for those, so all its text counts.
func (r routine) searchable() string {
	if r.Language == "sql" || r.Language == "plpgsql" {
		return r.Source
	}
	return notSQLSyntax.ReplaceAllStringFunc(r.Source, func(match string) string {
		switch parts := notSQLSyntax.FindStringSubmatch(match); {
		case parts[1] != "":
			return ` "` + parts[1] + `" `
		case parts[2] != "":
			return "; copy "
		default:
			return " "
		}
	})
}

// systemAccess matches the usual ways of Python, Perl and Tcl to the network, to programs and to files.
var systemAccess = regexp.MustCompile(`(?m)\b(?:import|from)\s+(?:[\w.]+\s*,\s*)*` +
	`(socket|requests|urllib\d?|http|httpx|smtplib|ftplib|subprocess|shutil|psycopg2?|pg8000|boto3|redis|pika|kafka)\b` +
	`|\b(os\.(?:system|popen|exec\w*|remove|unlink|rename|kill))\b` +
	`|\b(?:use|require)\s+((?:LWP|HTTP|Net|DBI|IO::Socket|Socket|IPC|Mail|Email)\b[\w:]*)` +
	`|(?:^|[^\w.])(open|system)\s*\(|(?:^|\[)\s*(exec|socket|open)\s`)

// outsideAction returns the first thing in the routine that reaches outside the database, or "".
func (r routine) outsideAction() string {
	if r.Language == "plsh" {
		return "a shell"
	}
	if !r.IsTrusted {
		if parts := systemAccess.FindStringSubmatch(r.Source); parts != nil {
			return strings.Join(parts[1:], "") // Only one of the groups has matched.
		}
	}
	return outsideAction(r.searchable())
}
