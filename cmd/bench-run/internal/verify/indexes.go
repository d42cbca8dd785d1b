package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// indexUsage knows the database's tables and indexes, and who has used them.
type indexUsage struct {
	relations map[relationName]*relation
}

type relationName struct{ schema, name string }

// A relation is a table or an index. The partitions of one share it.
type relation struct {
	name         string // with its schema only if that is not in the search path
	table        string // of an index
	isConstraint bool
	users        map[string]bool // the names of scripts
}

const userRelations = `pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
	and n.nspname <> 'information_schema' and n.nspname !~ '^pg_' and c.relkind in ('r', 'p', 'm', 'f', 'i', 'I')`

const relationsSQL = `select n.nspname, c.relname, coalesce(pg_catalog.pg_partition_root(c.oid), c.oid::pg_catalog.regclass),
		coalesce(pg_catalog.pg_partition_root(i.indrelid), i.indrelid::pg_catalog.regclass), i.indisunique or i.indisexclusion
	from ` + userRelations + ` left join pg_catalog.pg_index i on i.indexrelid = c.oid`

const scansSQL = `select * from (select n.nspname, c.relname,
		pg_catalog.pg_stat_get_xact_numscans(c.oid) + pg_catalog.pg_stat_get_xact_tuples_inserted(c.oid) as uses
	from ` + userRelations + `) counted where uses > 0`

func (s *Session) readRelations(ctx context.Context) error {
	rows, err := queryAside(ctx, s.conn, relationsSQL)
	if err != nil {
		return fmt.Errorf("cannot list the tables and indexes: %w", err)
	}
	usage := &s.pass.indexes
	usage.relations = map[relationName]*relation{}
	wholes := map[string]*relation{}
	for _, row := range rows {
		whole := row[2]
		if wholes[whole] == nil {
			wholes[whole] = &relation{name: whole, table: row[3], isConstraint: row[4] == "t", users: map[string]bool{}}
		}
		usage.relations[relationName{row[0], row[1]}] = wholes[whole]
	}
	return s.ForgetScans(ctx) // What came before the pass is no script's.
}

// use notes that a script uses a table or an index, and returns what to call that.
func (u *indexUsage) use(schema, name, script string) string {
	known := u.relations[relationName{schema, name}]
	if known == nil {
		return name // It is a catalog's, or the work has made it.
	}
	known.users[script] = true
	return known.name
}

// ForgetScans keeps the session's scans so far from being credited to anyone.
func (s *Session) ForgetScans(ctx context.Context) error {
	_, err := s.newlyScanned(ctx)
	return err
}

// CreditScans takes the session's new scans for a script's. That finds those of
// functions, triggers and foreign keys, which no plan shows.
func (s *Session) CreditScans(ctx context.Context, script string) error {
	scanned, err := s.newlyScanned(ctx)
	for _, name := range scanned {
		s.pass.indexes.use(name.schema, name.name, script)
	}
	return err
}

// newlyScanned returns the relations that the session has used since the last
// call. Outside a transaction the server resets its counts, at most once a second,
// so it may miss some.
func (s *Session) newlyScanned(ctx context.Context) ([]relationName, error) {
	if s.conn.TxStatus() == failedBlock {
		return nil, nil
	}
	rows, err := queryAside(ctx, s.conn, scansSQL)
	if err != nil {
		return nil, fmt.Errorf("cannot count the scans of the indexes: %w", err)
	}
	var scanned []relationName
	counts := map[relationName]string{}
	for _, row := range rows {
		name := relationName{row[0], row[1]}
		counts[name] = row[2]
		if counts[name] != s.scans[name] {
			scanned = append(scanned, name)
		}
	}
	s.scans = counts
	return scanned, nil
}

// uses lists the indexes of the tables that were touched.
func (u *indexUsage) uses() []stream.IndexUse {
	const mostIndexes = 5000
	touched := map[string]bool{}
	indexes := map[string]*relation{}
	for _, r := range u.relations {
		if len(r.users) > 0 {
			touched[cmp.Or(r.table, r.name)] = true
		}
		if r.table != "" {
			indexes[r.name] = r
		}
	}
	var uses []stream.IndexUse
	for _, index := range indexes {
		if touched[index.table] {
			names := append([]string{}, slices.Sorted(maps.Keys(index.users))...)
			uses = append(uses, stream.IndexUse{Table: index.table, Index: index.name, Names: names, Constraint: index.isConstraint})
		}
	}
	slices.SortFunc(uses, func(a, b stream.IndexUse) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Index, b.Index))
	})
	return uses[:min(len(uses), mostIndexes)]
}
