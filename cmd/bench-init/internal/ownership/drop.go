package ownership

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// A demolition is what step d has chosen to drop.
type demolition struct {
	doomed map[*object]bool
	// optional holds those that may stay if a stranger's object depends on them:
	// schemas, and what the suite makes with CREATE OR REPLACE.
	optional  map[*object]bool
	strangers []*object
}

// dropOld drops what is in the way of the suite's objects, and the rest of the
// load that made it.
func (k *Keeper) dropOld(ctx context.Context, actions []plan.Action) error {
	c, err := k.readCatalog(ctx)
	if err != nil {
		return err
	}
	d, err := k.chooseDoomed(ctx, c, slices.Contains(actions, plan.Create))
	if err != nil {
		return err
	}
	if len(d.strangers) > 0 && !k.replace {
		return k.refuse("drop", d.strangers)
	}
	return k.dropInOrder(ctx, d.drops(c))
}

func (k *Keeper) chooseDoomed(ctx context.Context, c *catalog, createsAgain bool) (*demolition, error) {
	d := &demolition{doomed: map[*object]bool{}, optional: map[*object]bool{}}
	loads := map[string]bool{}
	for _, wanted := range k.creations {
		o, err := k.find(ctx, c, wanted)
		switch {
		case err != nil:
			return nil, err
		case o == nil:
		case o.kind == "schema": // A new load keeps it, and so the rights that were granted on it.
			d.doomed[o] = k.made(o) && !createsAgain
			d.optional[o] = true
		case k.made(o):
			loads[o.mark.Load] = true
			d.doomed[o] = true
			d.optional[o] = wanted.OrReplace
		case k.owns(o), d.doomed[o]:
		case wanted.IfNotExists && !wanted.inManifest: // The suite is content to share it.
		default:
			d.strangers = append(d.strangers, o)
			d.doomed[o] = true
			d.optional[o] = wanted.OrReplace
		}
	}
	for _, o := range c.objects {
		// The same load may have made objects in a schema that this one has no business in.
		inReach := o.place.name.Schema == "" || k.schemas[o.place.name.Schema] || o.isPart()
		if k.made(o) && loads[o.mark.Load] && o.kind != "schema" && inReach {
			d.doomed[o] = true
		}
	}
	for _, o := range c.objects { // A partition goes with its parent, and its rows too.
		if o.isTable() && !k.made(o) && !d.doomed[o] && d.doomed[o.owner] && k.made(o.owner) {
			d.strangers = append(d.strangers, o)
		}
	}
	return d, nil
}

// A drop is one DROP statement.
type drop struct {
	kind     string
	objects  []*object
	optional bool
}

func (d drop) sql() string {
	var names []string
	for _, o := range d.objects {
		names = append(names, o.identity)
	}
	return fmt.Sprintf("drop %s if exists %s", d.kind, strings.Join(names, ", "))
}

// drops returns the statements in an order that usually works: views, then all
// tables at once, since they may refer to each other, then what tables are made of.
func (d *demolition) drops(c *catalog) []drop {
	var first, last []drop
	tables := drop{kind: "table"}
	for _, o := range c.objects {
		alone := drop{kind: o.kind, objects: []*object{o}, optional: d.optional[o]}
		switch {
		case !d.doomed[o]:
		case d.doomed[o.owner] && o.kind != "policy": // It goes with its table.
		case o.kind == "table":
			tables.objects = append(tables.objects, o)
		case strings.HasSuffix(o.kind, "view") || o.kind == "policy":
			first = append(first, alone)
		default:
			last = append(last, alone)
		}
	}
	if tables.objects != nil {
		first = append(first, tables)
	}
	return append(first, last...)
}

// dropInOrder lets the server find the order: it tries each statement, and goes
// round again with those that another object was in the way of.
func (k *Keeper) dropInOrder(ctx context.Context, drops []drop) error {
	split := false
	for len(drops) > 0 {
		blocked, obstacle, err := k.dropEach(ctx, drops)
		if err != nil || obstacle == nil {
			return err
		}
		if len(blocked) == len(drops) {
			if split {
				return &Refusal{
					Message: fmt.Sprintf("will not drop the objects of suite %s, since something else depends on them", k.suite.Name),
					Detail:  obstacle.Detail,
					Remedy:  "Drop that yourself, or in the suite's " + suite.BeforeDropFile + ".",
				}
			}
			// A function may stand between two tables, which then cannot go at once.
			split = true
			blocked = append(blocked, oneByOne(blocked)...)
		}
		drops = blocked
	}
	return nil
}

// dropEach returns the statements that failed for a dependent object, and the
// server's error for the first of them that is not optional.
func (k *Keeper) dropEach(ctx context.Context, drops []drop) (blocked []drop, obstacle *pgconn.PgError, err error) {
	const dependentObjectsStillExist = "2BP01"
	for _, d := range drops {
		refusal, err := k.attempt(ctx, d.sql())
		if err != nil {
			return nil, nil, err
		}
		if refusal == nil {
			continue
		}
		cause, ok := errors.AsType[*pgconn.PgError](refusal)
		if !ok || cause.Code != dependentObjectsStillExist {
			return nil, nil, refusal
		}
		blocked = append(blocked, d)
		if obstacle == nil && !d.optional {
			obstacle = cause
		}
	}
	return blocked, obstacle, nil
}

// oneByOne returns a statement for each object of those that drop several.
func oneByOne(drops []drop) (single []drop) {
	for _, d := range drops {
		if len(d.objects) == 1 {
			continue
		}
		for _, o := range d.objects {
			single = append(single, drop{kind: d.kind, objects: []*object{o}})
		}
	}
	return single
}
