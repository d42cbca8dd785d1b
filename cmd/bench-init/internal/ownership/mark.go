package ownership

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/plan"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// noteObjects remembers how things are before one of the suite's files runs.
func (k *Keeper) noteObjects(ctx context.Context, action plan.Action) (err error) {
	if k.before, err = k.readCatalog(ctx); err != nil {
		return err
	}
	if k.encoding, err = k.value(ctx, "show client_encoding"); err != nil {
		return err
	}
	if action != plan.Create || k.replace {
		return nil
	}
	// Without step d, nothing has looked yet at what CREATE OR REPLACE would overwrite.
	for _, wanted := range k.creations {
		if !wanted.OrReplace {
			continue
		}
		o, err := k.find(ctx, k.before, wanted)
		if err != nil {
			return err
		}
		if o != nil && !k.made(o) {
			return k.refuse("replace", []*object{o})
		}
	}
	return nil
}

// markObjects marks what one of the suite's files has created since noteObjects.
func (k *Keeper) markObjects(ctx context.Context, actions []plan.Action) error {
	if err := k.restoreSession(ctx); err != nil {
		return err
	}
	after, err := k.readCatalog(ctx)
	if err != nil {
		return err
	}
	if err := k.refuseLosses(after, actions[0]); err != nil {
		return err
	}
	created, err := k.createdByUs(ctx, after)
	if err != nil {
		return err
	}
	marks := map[*object]*suite.Mark{}
	shared := k.sharedMark(actions[0])
	for _, o := range after.objects {
		var mark suite.Mark
		old := k.before.byKey[o.key]
		switch {
		case k.made(old) && (!k.made(o) || o.mark.Load != old.mark.Load): // The file has renamed it, or commented on it.
			mark = *old.mark
		case !created[o]:
			continue
		case o.isPart() && o.kind != "policy" && (created[o.owner] || k.made(k.before.byKey[o.owner.key])):
			// A policy is marked so that it can be dropped before a function that reads its table.
			continue
		default:
			mark = shared
		}
		mark.Object = o.identity
		marks[o] = &mark
	}
	if actions[0] == plan.Create {
		if err := k.describeNewTables(ctx, after, marks, actions); err != nil {
			return err
		}
	}
	var comments []string
	for o, mark := range marks {
		comments = append(comments, o.commentSQL(*mark))
	}
	return k.exec(ctx, comments...)
}

// restoreSession undoes the settings with which a dump begins. It empties the
// search path, on which the suite's other files rely, and sets the encoding.
func (k *Keeper) restoreSession(ctx context.Context) error {
	current, err := k.currentSchema(ctx)
	if err != nil {
		return err
	}
	if current == "" {
		if err := k.exec(ctx, "reset all"); err != nil {
			return err
		}
	}
	return k.exec(ctx, "set client_encoding = "+suite.Literal(k.encoding))
}

// refuseLosses objects if the suite's own SQL has dropped a stranger's object,
// as DROP TABLE IF EXISTS does when it finds one further along the search path.
func (k *Keeper) refuseLosses(after *catalog, action plan.Action) error {
	if !k.mayDrop(action) { // Whatever is gone, another session has dropped.
		return nil
	}
	var lost []*object
	elsewhere := false
	for _, o := range k.before.objects {
		if after.byKey[o.key] != nil || k.owns(o) || o.isPart() && after.byKey[o.owner.key] == nil {
			continue
		}
		inOtherSchema := o.place.name.Schema != "" && !k.schemas[o.place.name.Schema]
		if inOtherSchema || !k.replace {
			lost = append(lost, o)
			elsewhere = elsewhere || inOtherSchema
		}
	}
	if lost == nil {
		return nil
	}
	refusal := k.refuse("let the suite's SQL drop", lost)
	if elsewhere {
		refusal.Remedy = "Remove that DROP. If it is meant, move it to " + suite.BeforeDropFile + "."
	}
	return refusal
}

// mayDrop reports whether the file that an action runs has the word DROP.
func (k *Keeper) mayDrop(action plan.Action) bool {
	files := map[plan.Action]string{
		plan.Create:         suite.SchemaFile,
		plan.GenerateClient: suite.AfterLoadFile,
		plan.PrimaryKeys:    suite.IndexesFile,
		plan.ForeignKeys:    suite.ForeignKeysFile,
	}
	return strings.Contains(strings.ToLower(k.suite.Text(files[action])), "drop")
}

// createdByUs returns the new objects, less those that other sessions have
// created meanwhile. Of the rows that a transaction sees, only its own can be
// from a transaction that is still in progress.
func (k *Keeper) createdByUs(ctx context.Context, after *catalog) (map[*object]bool, error) {
	byWriter := map[string][]*object{}
	for _, o := range after.objects {
		if k.before.byKey[o.key] == nil {
			byWriter[o.xmin] = append(byWriter[o.xmin], o)
		}
	}
	const inProgress = `select x from pg_catalog.unnest('{%s}'::xid[]) as x
where pg_catalog.txid_status(pg_catalog.txid_current() - pg_catalog.age(x)) = 'in progress'`
	rows, err := k.query(ctx, fmt.Sprintf(inProgress, strings.Join(slices.Collect(maps.Keys(byWriter)), ",")))
	created := map[*object]bool{}
	for _, row := range rows {
		for _, o := range byWriter[row[0]] {
			created[o] = true
		}
	}
	return created, err
}

// sharedMark starts a new load in step t. Later steps add to that of the tables.
func (k *Keeper) sharedMark(action plan.Action) suite.Mark {
	for _, t := range k.data.Tables {
		if o := k.before.table(t.Place); action != plan.Create && k.made(o) {
			return k.suite.NewMark(o.mark.Load)
		}
	}
	const idLength = 12
	return k.suite.NewMark(rand.Text()[:idLength])
}

// describeNewTables adds to the marks of step t which tables have rows already,
// and the record of the load.
func (k *Keeper) describeNewTables(ctx context.Context, c *catalog, marks map[*object]*suite.Mark, actions []plan.Action) error {
	var tables []*object
	for o := range marks {
		if o.kind == "table" && o.owner == nil {
			tables = append(tables, o)
		}
	}
	seeded, err := k.withRows(ctx, tables)
	if err != nil {
		return err
	}
	for _, o := range seeded {
		marks[o].Seeded = true
	}
	record := k.suite.NewRecord()
	if slices.Contains(actions, plan.GenerateClient) { // Otherwise the user is going to fill them.
		record.Planned = k.recordedSteps(actions)
	}
	for _, t := range k.data.Tables {
		if mark := marks[c.table(t.Place)]; mark != nil {
			mark.Record = record
		}
	}
	return nil
}

// withRows returns those of the tables that are not empty.
func (k *Keeper) withRows(ctx context.Context, tables []*object) (filled []*object, err error) {
	if len(tables) == 0 {
		return nil, nil
	}
	var queries []string
	for _, o := range tables {
		queries = append(queries, "select exists (select from "+o.identity+")")
	}
	rows, err := k.query(ctx, strings.Join(queries, ";\n"))
	for i, row := range rows {
		if row[0] == "t" {
			filled = append(filled, tables[i])
		}
	}
	return filled, err
}
