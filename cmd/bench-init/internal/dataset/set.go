// Package dataset says what there is to load, be it pgbench's four tables or a
// suite's, and generates the rows.
package dataset

import (
	"strings"

	"github.com/benchpipe/benchpipe/internal/suite"
)

// A Set is tables, and the SQL that goes with them.
type Set struct {
	// Suite is nil for pgbench's tables.
	Suite *suite.Instance

	Tables                                              []*Table // in load order
	BeforeDrop, Schema, AfterLoad, Indexes, ForeignKeys []Statement

	// Messages call the tables All, as in "All four tables", and the rows of the
	// large ones Bulk.
	All, Bulk string
}

// A Table is one table of a Set.
type Table struct {
	Name string // ready for use in SQL
	// Place is the schema and name of a suite's table. See [Table.MoveTo].
	Place suite.Name
	// Family names it in reports of progress, together with the other Copies.
	Family string
	Copies int
	// Columns is as in CREATE TABLE, or empty if that statement takes no more clauses.
	Columns string
	Rows    int64
	// RowsFile describes them. It is empty for pgbench's tables.
	RowsFile string
	// Key is a column to make the primary key. Its values are the rows' numbers.
	Key string
	// PartitionBy, if not empty, is a column with values from 1 to PartitionMax.
	PartitionBy  string
	PartitionMax int64
	// Last marks a table that must not be committed before all others are,
	// because a run takes its scale from it.
	Last bool
	// ImpliedFillfactor is the one that need not be stated, and Unpadded means
	// that none applies.
	ImpliedFillfactor int
	Unpadded          bool

	described *described // the rows of a suite; or else:
	filled    string     // the columns that get a value, in order
	perBranch int64      // 0 if rows have no reference to a branch
	wideKey   bool
	hasFiller bool // an empty filler, which is stored padded, rather than NULL
}

// A Statement is SQL that a Set brings along.
type Statement struct {
	SQL    string // empty in a schema, for the CREATE TABLE of Table.Columns
	Origin string // a file and line, or empty
	Table  *Table // that it creates or alters, if that is known
	// Written is the statement as a suite's file has it.
	Written suite.Statement
}

// MoveTo names the schema of a suite's table, so that no statement reaches a
// namesake elsewhere on the search path.
func (t *Table) MoveTo(schema string) {
	t.Place.Schema = schema
	t.Name = t.Place.String()
}

// Partition returns the name of a partition, for use in SQL.
func (t *Table) Partition(suffix string) string {
	if name, quoted := strings.CutSuffix(t.Name, `"`); quoted {
		return name + suffix + `"`
	}
	return t.Name + suffix
}

// CopyColumns returns the list of columns that follows the table's name in COPY.
func (t *Table) CopyColumns() string {
	if t.described == nil {
		return ""
	}
	return t.described.columns
}

// Tuples returns how many rows go into the table's Family.
func (t *Table) Tuples() int64 {
	if t.described == nil {
		return t.Rows
	}
	return t.described.tuples()
}
