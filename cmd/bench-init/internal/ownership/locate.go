package ownership

import (
	"context"
	"slices"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// A creation is a CREATE in one of the suite's files. Its Name has a schema,
// unless it creates one or the search path has none.
type creation struct {
	suite.Creation
	inManifest bool
}

// locate finds the schema of each object that the suite creates. That depends on
// the search path, which the suite's files may set, perhaps to a schema that they
// create. So it rehearses just those statements, and rolls them back.
func (k *Keeper) locate(ctx context.Context) error {
	if err := k.exec(ctx, "begin"); err != nil {
		return err
	}
	k.schemas = map[string]bool{}
	usualPath, err := k.value(ctx, "show search_path")
	if err != nil {
		return err
	}
	if err := k.noteCreations(ctx, slices.Concat(k.data.BeforeDrop, k.data.Schema)); err != nil {
		return err
	}
	path, err := k.value(ctx, "show search_path")
	if err != nil {
		return err
	}
	if path != usualPath {
		k.setPath = "select pg_catalog.set_config('search_path', " + suite.Literal(path) + ", false)"
	}
	current, err := k.currentSchema(ctx)
	if err != nil {
		return err
	}
	for _, t := range k.data.Tables {
		if t.Place.Schema == "" {
			t.MoveTo(current)
		}
	}
	return k.rehearseLater(ctx)
}

// rehearseLater goes on with the files that follow the schema, and ends the rehearsal.
func (k *Keeper) rehearseLater(ctx context.Context) error {
	for _, file := range [][]dataset.Statement{k.data.AfterLoad, k.data.Indexes, k.data.ForeignKeys} {
		if err := k.noteCreations(ctx, file); err != nil {
			return err
		}
	}
	return k.exec(ctx, "rollback")
}

// noteCreations notes the creations of one file, and leaves the path as the file would.
func (k *Keeper) noteCreations(ctx context.Context, file []dataset.Statement) error {
	current, err := k.currentSchema(ctx)
	if err != nil {
		return err
	}
	for _, statement := range file {
		created, creates := statement.Written.Creation()
		if creates {
			k.addCreation(created, statement.Table, current)
		}
		if !statement.Written.SetsPath() && created.Kind != "schema" {
			continue
		}
		// If the server refuses it, it will again when that can be reported in its place.
		if _, err := k.attempt(ctx, statement.SQL); err != nil {
			return err
		}
		if current, err = k.currentSchema(ctx); err != nil {
			return err
		}
	}
	if current == "" { // See restoreSession.
		return k.exec(ctx, "reset search_path")
	}
	return nil
}

// SetPath returns the statement that gives a connection the search path that
// schema.sql leaves behind, or nothing if that file does not change it. Without
// it, the later files could find a stranger's table where step t has not run.
func (k *Keeper) SetPath() string { return k.setPath }

// addCreation notes a CREATE that runs while current is the first schema of the
// path. The table is nil unless it creates one that the manifest names.
func (k *Keeper) addCreation(created suite.Creation, table *dataset.Table, current string) {
	if created.Kind == "schema" {
		k.schemas[created.Name.Table] = true
	} else if created.Name.Schema == "" {
		created.Name.Schema = current
	}
	k.schemas[created.Name.Schema] = true
	if table != nil {
		table.MoveTo(created.Name.Schema)
	}
	k.creations = append(k.creations, creation{Creation: created, inManifest: table != nil})
}

// currentSchema returns where an unqualified name would be created, or nothing.
func (k *Keeper) currentSchema(ctx context.Context) (string, error) {
	return k.value(ctx, "select pg_catalog.current_schema()")
}

// find returns the object that is in the way of a creation, or nil.
func (k *Keeper) find(ctx context.Context, c *catalog, wanted creation) (*object, error) {
	switch {
	case wanted.Kind == "schema":
		return c.byPlace[place{namespaces, wanted.Name}], nil
	case slices.Contains([]string{"type", "domain"}, wanted.Kind):
		return c.byPlace[place{types, wanted.Name}], nil
	case !wanted.IsRoutine():
		return c.table(wanted.Name), nil
	case c.byPlace[place{routines, wanted.Name}] == nil:
		return nil, nil
	}
	return k.findRoutine(ctx, c, wanted)
}

// findRoutine tells a routine from others of its name. No function of the server
// reads a list of arguments as CREATE has it, with names and modes, but COMMENT ON
// does. So it writes a comment, sees where that went, and takes it back.
func (k *Keeper) findRoutine(ctx context.Context, c *catalog, wanted creation) (*object, error) {
	const probe = "'bench-init is looking for this routine'"
	if err := k.exec(ctx, "savepoint probe"); err != nil {
		return nil, err
	}
	rows, refusal := k.query(ctx, "comment on "+wanted.Kind+" "+wanted.Name.String()+wanted.Arguments+" is "+probe+
		"; select objoid from pg_catalog.pg_description where description = "+probe)
	var found *object
	// A refusal means that there is no such routine, or none that we could replace.
	if refusal == nil && len(rows) == 1 {
		found = c.byKey[objectKey(routines, rows[0][0])]
	}
	return found, k.exec(ctx, "rollback to probe", "release probe")
}
