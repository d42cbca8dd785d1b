// Package command is bench-init's command line, and joins its parts.
package command

import "github.com/benchpipe/benchpipe/pkg/cli"

// New returns the bench-init command.
func New(env *cli.Env) *cli.Command {
	o := newOptions(env)
	return &cli.Command{
		Name:     "bench-init",
		Summary:  "creates and fills pgbench's tables, or a suite's, in a PostgreSQL database",
		Operands: "[DBNAME]",
		Description: `It drops any tables named pgbench_accounts, pgbench_branches, pgbench_history
and pgbench_tellers, and makes the same schema and rows as pgbench -i. Each unit
of scale is 100,000 accounts, about 15 MB. With --suite it makes the suite's
tables instead, and drops only what an earlier load of that suite made.

DBNAME is a name, a connection string or a URL. libpq's PG* variables, password
file and service file apply.`,
		Groups: o.groups(),
		Examples: []cli.Example{
			{Purpose: "Load a million accounts, then measure", Line: "bench-init -s 10 mydb && bench-run -c 8 -T 60 mydb | bench-agg -i 5"},
			{Purpose: "Fill, vacuum and index 16 partitions on 8 connections", Line: "bench-init -s 1000 --partitions 16 -j 8 postgres://db1/mydb"},
			{Purpose: "Refill existing tables, keeping their definitions", Line: "bench-init -s 10 -I gv mydb"},
			{Purpose: "Load 10 warehouses of the TPC-C-like suite", Line: "bench-init --suite tpcc-like -s 10 -j 4 mydb"},
			{Purpose: "Copy a built-in suite, to edit it", Line: "bench-init --suite tpcc-like --export ./mine"},
			{Purpose: "See the SQL without connecting", Line: "bench-init --dry-run --foreign-keys"},
		},
		Run: o.run,
	}
}
