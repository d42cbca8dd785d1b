package dataset

import (
	"fmt"
	"strings"
	"sync"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// described is the rows of a suite's table.
type described struct {
	*suite.Rows
	columns string
	tuples  func() int64
}

// FromSuite returns the Set of a suite. It makes a row of each table, so that
// most slips in the files show before anything is dropped.
func FromSuite(in *suite.Instance) (*Set, error) {
	tables, err := in.Tables()
	if err != nil {
		return nil, err
	}
	set := &Set{Suite: in, All: "All the suite's tables", Bulk: "rows"}
	byName, families := map[suite.Name]*Table{}, map[string][]*Table{}
	counts := map[string]func() int64{}
	for _, from := range tables {
		t := &Table{Name: from.Name.String(), Place: from.Name, Family: from.Family, Copies: from.Copies, Rows: from.Rows, RowsFile: from.RowsFile,
			PartitionMax: from.PartitionMax, Last: from.GivesScale, ImpliedFillfactor: 100}
		if from.PartitionBy != "" {
			t.PartitionBy = suite.Quote(from.PartitionBy)
		}
		set.Tables, byName[from.Name] = append(set.Tables, t), t
		if t.Rows == 0 {
			continue
		}
		if t.described, err = describe(in, from); err != nil {
			return nil, err
		}
		if families[t.Family] = append(families[t.Family], t); counts[t.Family] == nil {
			counts[t.Family] = sync.OnceValue(func() int64 { return countTuples(families[t.Family]) })
		}
		t.described.tuples = counts[t.Family]
	}
	return set, set.readSQL(in, byName)
}

func describe(in *suite.Instance, table suite.Table) (*described, error) {
	rows, err := in.Rows(table)
	if err != nil {
		return nil, err
	}
	writer := rows.NewWriter()
	parts, err := writer.Start(1)
	if err == nil && parts > 0 {
		_, err = writer.Append(nil)
	}
	columns := make([]string, len(rows.Columns))
	for i, column := range rows.Columns {
		columns[i] = suite.Quote(column)
	}
	return &described{Rows: rows, columns: " (" + strings.Join(columns, ", ") + ")"}, err
}

func countTuples(tables []*Table) (tuples int64) {
	for _, t := range tables {
		if !t.described.HasParts() {
			tuples += t.Rows
			continue
		}
		writer := t.described.NewWriter()
		for row := range t.Rows {
			parts, _ := writer.Start(row + 1) // the load reports the error when it gets there
			tuples += parts
		}
	}
	return tuples
}

func (set *Set) readSQL(in *suite.Instance, tables map[suite.Name]*Table) error {
	for _, file := range []struct {
		name string
		into *[]Statement
	}{
		{suite.BeforeDropFile, &set.BeforeDrop}, {suite.SchemaFile, &set.Schema}, {suite.AfterLoadFile, &set.AfterLoad},
		{suite.IndexesFile, &set.Indexes}, {suite.ForeignKeysFile, &set.ForeignKeys},
	} {
		statements, err := in.LoadStatements(file.name)
		if err != nil {
			return err
		}
		if file.name == suite.SchemaFile {
			if err := qualify(tables, statements); err != nil {
				return err
			}
		}
		for _, from := range statements {
			statement := Statement{SQL: from.SQL, Origin: from.Origin, Written: from}
			if name, ok := from.Alters(); ok && file.name == suite.IndexesFile {
				statement.Table = tables[name]
			} else if name, columns, ok := from.Creates(); ok && file.name == suite.SchemaFile && tables[name] != nil {
				statement.Table = tables[name]
				if columns != "" {
					statement.Table.Columns = columns
					statement.SQL = ""
				}
			}
			*file.into = append(*file.into, statement)
		}
	}
	return nil
}

// qualify lets the manifest's [table orders] stand for the public.orders of a
// schema.sql that pg_dump wrote. It adds such tables under their full names.
func qualify(tables map[suite.Name]*Table, schema []suite.Statement) error {
	var created []suite.Name
	isCreated := map[suite.Name]bool{}
	for _, statement := range schema {
		if name, _, ok := statement.Creates(); ok {
			created = append(created, name)
			isCreated[name] = true
		}
	}
	for _, name := range created {
		short := suite.Name{Table: name.Table}
		t := tables[short]
		if t == nil || isCreated[short] || tables[name] != nil {
			continue
		}
		if t.Place.Schema != "" {
			return fmt.Errorf("%s creates both %s and %s; give the schema in the [table] of %s", suite.SchemaFile, t.Place, name, suite.ManifestFile)
		}
		t.MoveTo(name.Schema)
		tables[name] = t
	}
	return nil
}

// describeChunk is encodeChunk for a suite's table.
func (r *Reader) describeChunk() (err error) {
	chunk, rows := r.chunk[:0], int64(0)
	for len(chunk) < chunkSize && !r.finished {
		if r.parts > 0 {
			chunk, err = r.writer.Append(chunk)
			r.parts, rows = r.parts-1, rows+1
		} else if r.finished = r.next > r.slice.Last; !r.finished {
			r.parts, err = r.writer.Start(r.next)
			r.next++
		}
		if err != nil {
			return err
		}
	}
	r.chunk, r.unread = chunk, chunk
	r.onRows(rows)
	return nil
}
