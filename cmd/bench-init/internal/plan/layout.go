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
	Ours bool
	// Ordinary holds the names of those of the four that are plain tables.
	Ordinary       map[string]bool
	HasForeignKeys bool
	Partitions     []Partition // of the accounts
	Unlogged       []string    // plain tables, if there is also a partitioned one
}

// A Partition is a direct child of the accounts table.
type Partition struct {
	Name   string // ready for use in SQL
	HasKey bool
}

// AssumedLayout returns the layout that action t would leave on a current server,
// for planning without one.
func (s Settings) AssumedLayout() Layout {
	t := dataset.AtScale(s.Scale)
	layout := Layout{
		ServerVersion: 18,
		Ordinary:      map[string]bool{t.Branches.Name: true, t.Tellers.Name: true, t.Accounts.Name: s.Partitions == 0},
	}
	for i := range s.Partitions {
		layout.Partitions = append(layout.Partitions, Partition{Name: partitionName(t.Accounts, i)})
	}
	if s.Unlogged && s.Partitions > 0 {
		layout.Unlogged = []string{t.Branches.Name, t.History.Name, t.Tellers.Name}
	}
	return layout
}

func partitionName(parent dataset.Table, i int) string { return fmt.Sprintf("%s_%d", parent.Name, i+1) }
