package ownership

import (
	"context"
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// An object is something in the database that can be dropped by its name.
type object struct {
	key      string // its catalog and its OID
	xmin     string // the transaction that last wrote its row of the catalog
	kind     string // as DROP and COMMENT ON spell it
	identity string // its qualified name, ready for use in SQL
	place    place
	remark   string      // its comment without the mark
	mark     *suite.Mark // nil if it has none
	// owner is the table whose DROP takes this object along without CASCADE, or nil.
	owner *object
}

// A place is a name in one of the system catalogs. Only routines can share one.
type place struct {
	catalog string
	name    suite.Name
}

// The catalogs in which objects are looked up by name.
const (
	relations  = "pg_class"
	types      = "pg_type"
	routines   = "pg_proc"
	namespaces = "pg_namespace"
)

func (o *object) String() string { return o.kind + " " + o.identity }

func (o *object) isTable() bool { return o.kind == "table" || o.kind == "foreign table" }

// isPart reports whether the object belongs to a table and holds no rows of its own.
func (o *object) isPart() bool { return o.owner != nil && !o.isTable() }

// commentSQL returns the statement that gives the object a mark.
func (o *object) commentSQL(mark suite.Mark) string {
	return fmt.Sprintf("comment on %s is %s", o, suite.Literal(mark.Comment(o.remark)))
}

// A catalog is the objects of a database at one moment.
type catalog struct {
	objects []*object // the newest first
	byKey   map[string]*object
	byPlace map[place]*object
}

func (c *catalog) table(name suite.Name) *object { return c.byPlace[place{relations, name}] }

// systemCatalogs lists where objects are kept, with the columns of their schema and name.
var systemCatalogs = []struct{ table, schema, name string }{
	{relations, "relnamespace", "relname"},
	{types, "typnamespace", "typname"},
	{routines, "pronamespace", "proname"},
	{namespaces, "0", "nspname"},
	{"pg_collation", "collnamespace", "collname"},
	{"pg_conversion", "connamespace", "conname"},
	{"pg_operator", "oprnamespace", "oprname"},
	{"pg_opclass", "opcnamespace", "opcname"},
	{"pg_opfamily", "opfnamespace", "opfname"},
	{"pg_statistic_ext", "stxnamespace", "stxname"},
	{"pg_ts_config", "cfgnamespace", "cfgname"},
	{"pg_ts_dict", "dictnamespace", "dictname"},
	{"pg_ts_parser", "prsnamespace", "prsname"},
	{"pg_ts_template", "tmplnamespace", "tmplname"},
	{"pg_cast", "0", "''"},
	{"pg_event_trigger", "0", "evtname"},
	{"pg_foreign_data_wrapper", "0", "fdwname"},
	{"pg_foreign_server", "0", "srvname"},
	{"pg_policy", "0", "polname"},
	{"pg_publication", "0", "pubname"},
	{"pg_rewrite", "0", "rulename"},
	{"pg_trigger", "0", "tgname"},
}

// objectsQuery leaves out the system's objects, whose OIDs are below 16384, and
// temporary ones. It also leaves out what cannot be dropped by itself, such as a
// table's row type or a member of an extension. OFFSET 0 keeps the server from
// describing the objects before it has chosen them.
const objectsQuery = `select o.catalog::regclass, o.oid, o.xid, i.type, i.identity, o.nspname, o.name,
  (select description from pg_catalog.pg_description where classoid = o.catalog and objoid = o.oid and objsubid = 0),
  (select min(refobjid) from pg_catalog.pg_depend
   where classid = o.catalog and objid = o.oid and deptype = 'a' and refclassid = 'pg_catalog.pg_class'::regclass)
from (select u.*, n.nspname from (%s) as u (catalog, oid, xid, namespace, name)
  left join pg_catalog.pg_namespace n on n.oid = u.namespace
  where u.oid >= 16384 and coalesce(n.nspname, '') !~ '^pg_'
    and not (u.catalog = 'pg_catalog.pg_namespace'::regclass and u.name ~ '^pg_')
    and not exists (select from pg_catalog.pg_depend
      where classid = u.catalog and objid = u.oid and objsubid = 0 and deptype in ('i', 'e', 'P'))
  offset 0) as o, pg_catalog.pg_identify_object(o.catalog, o.oid, 0) as i
where i.identity is not null
order by o.oid desc`

// keywords has the kinds that SQL spells differently than pg_identify_object does.
var keywords = map[string]string{"statistics object": "statistics", "foreign-data wrapper": "foreign data wrapper"}

func (k *Keeper) readCatalog(ctx context.Context) (*catalog, error) {
	var selects []string
	for _, from := range systemCatalogs {
		selects = append(selects, fmt.Sprintf("select tableoid, oid, xmin, %s::oid, %s::name from pg_catalog.%s", from.schema, from.name, from.table))
	}
	rows, err := k.query(ctx, fmt.Sprintf(objectsQuery, strings.Join(selects, " union all ")))
	if err != nil {
		return nil, err
	}
	c := &catalog{byKey: map[string]*object{}, byPlace: map[place]*object{}}
	for _, row := range rows {
		o := &object{key: objectKey(row[0], row[1]), xmin: row[2], kind: row[3], identity: row[4]}
		o.place = place{catalog: row[0], name: suite.Name{Schema: row[5], Table: row[6]}}
		o.remark, o.mark = suite.ParseComment(row[7])
		if keyword, differs := keywords[o.kind]; differs {
			o.kind = keyword
		}
		c.objects = append(c.objects, o)
		c.byKey[o.key] = o
		c.byPlace[o.place] = o
	}
	for i, row := range rows {
		c.objects[i].owner = c.byKey[objectKey(relations, row[8])]
	}
	return c, nil
}

func objectKey(catalog, oid string) string { return catalog + " " + oid }
