package plan

import (
	"fmt"

	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/dataset"
)

// A Layout is what a plan needs to know about the database.
type Layout struct {
	ServerVersion int // major
	// Ours means that this run created the tables, so that their column types
	// and partition bounds follow from the Settings.
	Ours           bool
	HasForeignKeys bool
	Tables         map[*dataset.Table]Relation
	// Kept holds the tables of a suite that must not be emptied before a load,
	// for the sake of rows from schema.sql. AlsoEmptied names its tables that are
	// not in the manifest, but refer to one that is emptied.
	Kept        map[*dataset.Table]bool
	AlsoEmptied []string
	// Earlier and Later are the command's actions before and after this one.
	Earlier, Later []Action
}

// A Relation is a table as the server has it.
type Relation struct {
	Ordinary   bool // a plain table
	Unlogged   bool
	Partitions []Partition
}

// A Partition is a direct child of a table.
type Partition struct {
	Name   string // ready for use in SQL
	HasKey bool
}

// AssumedLayout returns the layout that action t would leave on a current server,
// for planning without one.
func (s Settings) AssumedLayout() Layout {
	layout := Layout{ServerVersion: 18, Tables: map[*dataset.Table]Relation{}}
	for _, t := range s.Data.Tables {
		relation := Relation{Ordinary: s.partitions(t) == 0, Unlogged: s.Unlogged}
		for i := range s.partitions(t) {
			relation.Partitions = append(relation.Partitions, Partition{Name: partitionName(t, i)})
		}
		layout.Tables[t] = relation
	}
	return layout
}

// partitions returns how many action t gives a table.
func (s Settings) partitions(t *dataset.Table) int {
	if t.PartitionBy == "" {
		return 0
	}
	return s.Partitions
}

func partitionName(parent *dataset.Table, i int) string {
	return parent.Partition(fmt.Sprint("_", i+1))
}
