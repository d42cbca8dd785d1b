package ownership

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// linksQuery lists the foreign keys, in which a partition counts as its table,
// and the tables that are partitions of others or inherit from them.
const linksQuery = `select 'refers', coalesce(pg_catalog.pg_partition_root(conrelid)::oid, conrelid),
  coalesce(pg_catalog.pg_partition_root(confrelid)::oid, confrelid)
from pg_catalog.pg_constraint where contype = 'f'
union select 'inherits', inhrelid, inhparent from pg_catalog.pg_inherits`

// links says which tables a TRUNCATE of one table involves.
type links struct {
	children  map[*object][]*object
	referrers map[*object][]*object
	referents map[*object][]*object
}

// PlanEmptying decides what step g empties, and refuses if that would cost a
// stranger's rows. It returns the manifest's tables that are to be kept as they
// are, and the suite's other tables that have to be emptied with the rest.
func (k *Keeper) PlanEmptying(ctx context.Context) (kept map[*dataset.Table]bool, alsoEmptied []string, err error) {
	c, err := k.readCatalog(ctx)
	if err != nil {
		return nil, nil, err
	}
	l, err := k.readLinks(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	// Rows from schema.sql stay, and so must the tables that they may refer to.
	seeded := slices.DeleteFunc(slices.Clone(c.objects), func(o *object) bool { return !k.made(o) || !o.mark.Seeded })
	staying := map[*object]bool{}
	for _, o := range reachable(seeded, l.referents) {
		staying[o] = true
	}
	kept = map[*dataset.Table]bool{}
	var named []*object
	for _, t := range k.data.Tables {
		switch o := c.table(t.Place); {
		case o == nil: // The server will say so.
		case staying[o] && k.made(o):
			if err := k.checkKept(t, o); err != nil {
				return nil, nil, err
			}
			kept[t] = true
		default:
			named = append(named, o)
		}
	}
	emptied := reachable(named, l.referrers)
	for _, o := range emptied[len(named):] {
		if !k.made(o) {
			return nil, nil, &Refusal{
				Message: fmt.Sprintf("cannot empty the tables of suite %s, since a foreign key of %s refers to them", k.suite.Name, o),
				Remedy:  "Drop that foreign key first.",
			}
		}
		alsoEmptied = append(alsoEmptied, o.identity)
	}
	return kept, alsoEmptied, k.refuseStrangersRows(ctx, reachable(emptied, l.children))
}

// checkKept deals with a table that is kept, but has been through a load before.
func (k *Keeper) checkKept(t *dataset.Table, o *object) error {
	if o.mark.Record == nil || !strings.Contains(o.mark.Record.Done, fillStep) {
		return nil
	}
	if t.Rows == 0 {
		k.inform("%s is left as it is, for the sake of the rows from %s; steps d and t would reset it", o, suite.SchemaFile)
		return nil
	}
	return &Refusal{
		Message: fmt.Sprintf("cannot fill %s again: emptying it would lose rows that %s inserted", o, suite.SchemaFile),
		Remedy:  "Load again from step d.",
	}
}

// refuseStrangersRows objects if one of the tables has rows and is not the suite's.
func (k *Keeper) refuseStrangersRows(ctx context.Context, tables []*object) error {
	if k.replace {
		return nil
	}
	filled, err := k.withRows(ctx, slices.DeleteFunc(tables, k.made))
	if err != nil || filled == nil {
		return err
	}
	return k.refuse("empty", filled)
}

func (k *Keeper) readLinks(ctx context.Context, c *catalog) (links, error) {
	l := links{children: map[*object][]*object{}, referrers: map[*object][]*object{}, referents: map[*object][]*object{}}
	rows, err := k.query(ctx, linksQuery)
	for _, row := range rows {
		from := c.byKey[objectKey(relations, row[1])]
		to := c.byKey[objectKey(relations, row[2])]
		switch {
		case from == nil || to == nil:
		case row[0] == "inherits":
			l.children[to] = append(l.children[to], from)
		default:
			l.referrers[to] = append(l.referrers[to], from)
			l.referents[from] = append(l.referents[from], to)
		}
	}
	return l, err
}

// reachable returns the given objects, followed by all that the links lead to.
func reachable(start []*object, next map[*object][]*object) []*object {
	found := slices.Clone(start)
	seen := map[*object]bool{}
	for _, o := range start {
		seen[o] = true
	}
	for i := 0; i < len(found); i++ {
		for _, o := range next[found[i]] {
			if !seen[o] {
				seen[o] = true
				found = append(found, o)
			}
		}
	}
	return found
}
