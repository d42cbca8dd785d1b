package dataset

import (
	"fmt"
	"math"
)

const (
	tellersPerBranch  = 10
	accountsPerBranch = 100_000

	// MaxScale is the largest scale whose teller ids fit their int column.
	MaxScale = math.MaxInt32 / tellersPerBranch
	// wideScale is where pgbench makes account ids bigint.
	wideScale = 20_000
)

// Tables is pgbench's data set. The scale is the number of branches. Each has 10
// tellers and 100,000 accounts. Ids count from 1, and nothing is random.
type Tables struct {
	Branches, Tellers, Accounts, History Table
}

// AtScale returns the tables for a scale from 1 to MaxScale.
func AtScale(scale int) Tables {
	aid := "int"
	if scale >= wideScale {
		aid = "bigint"
	}
	return Tables{
		Branches: Table{
			Name: "pgbench_branches", Columns: "bid int not null, bbalance int, filler char(88)",
			Key: "bid", Rows: int64(scale), filled: "bid, bbalance", Last: true,
		},
		Tellers: Table{
			Name: "pgbench_tellers", Columns: "tid int not null, bid int, tbalance int, filler char(84)",
			Key: "tid", Rows: int64(scale) * tellersPerBranch, filled: "tid, bid, tbalance", perBranch: tellersPerBranch, Last: true,
		},
		Accounts: Table{
			Name: "pgbench_accounts", Columns: "aid " + aid + " not null, bid int, abalance int, filler char(84)",
			Key: "aid", Rows: int64(scale) * accountsPerBranch, filled: "aid, bid, abalance, filler", perBranch: accountsPerBranch,
			wideKey: scale >= wideScale, hasFiller: true, PartitionBy: "aid", PartitionMax: int64(scale) * accountsPerBranch,
		},
		History: Table{
			Name: "pgbench_history", Columns: "tid int, bid int, aid " + aid + ", delta int, mtime timestamp, filler char(22)", Unpadded: true,
		},
	}
}

// Pgbench returns the Set that pgbench -i makes.
func Pgbench(scale int) *Set {
	t := AtScale(scale)
	reference := func(from, to Table) Statement {
		return Statement{SQL: fmt.Sprintf("alter table %[1]s add constraint %[1]s_%[2]s_fkey foreign key (%[2]s) references %[3]s", from.Name, to.Key, to.Name)}
	}
	set := &Set{
		Tables: []*Table{&t.Branches, &t.Tellers, &t.Accounts, &t.History},
		Schema: []Statement{{Table: &t.History}, {Table: &t.Tellers}, {Table: &t.Accounts}, {Table: &t.Branches}},
		ForeignKeys: []Statement{
			reference(t.Tellers, t.Branches), reference(t.Accounts, t.Branches),
			reference(t.History, t.Branches), reference(t.History, t.Tellers), reference(t.History, t.Accounts),
		},
		All: "All four tables", Bulk: "accounts",
	}
	for _, table := range set.Tables {
		table.Family, table.Copies = table.Name, 1
	}
	return set
}
