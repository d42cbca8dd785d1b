// Package dataset defines pgbench's four tables and generates their rows.
//
// The scale is the number of branches. Each branch has 10 tellers and 100,000
// accounts. Ids count from 1, and nothing is random.
package dataset

import "math"

const (
	tellersPerBranch  = 10
	accountsPerBranch = 100_000

	// MaxScale is the largest scale whose teller ids fit their int column.
	MaxScale = math.MaxInt32 / tellersPerBranch
	// wideScale is where pgbench makes account ids bigint.
	wideScale = 20_000
)

// A Table is one of the four tables at some scale.
type Table struct {
	Name    string
	Columns string // as in CREATE TABLE
	Key     string // the id column; empty for the history, which starts empty
	Rows    int64

	filled    string // the columns that get a value, in order
	perBranch int64  // 0 if rows have no reference to a branch
	wideKey   bool
	hasFiller bool // an empty filler, which is stored padded, rather than NULL
}

// Tables is the whole data set.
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
			Key: "bid", Rows: int64(scale), filled: "bid, bbalance",
		},
		Tellers: Table{
			Name: "pgbench_tellers", Columns: "tid int not null, bid int, tbalance int, filler char(84)",
			Key: "tid", Rows: int64(scale) * tellersPerBranch, filled: "tid, bid, tbalance", perBranch: tellersPerBranch,
		},
		Accounts: Table{
			Name: "pgbench_accounts", Columns: "aid " + aid + " not null, bid int, abalance int, filler char(84)",
			Key: "aid", Rows: int64(scale) * accountsPerBranch, filled: "aid, bid, abalance, filler", perBranch: accountsPerBranch,
			wideKey: scale >= wideScale, hasFiller: true,
		},
		History: Table{
			Name: "pgbench_history", Columns: "tid int, bid int, aid " + aid + ", delta int, mtime timestamp, filler char(22)",
		},
	}
}
