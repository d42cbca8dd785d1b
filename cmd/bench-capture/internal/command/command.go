// Package command is bench-capture's command line, and joins its parts.
package command

import (
	"context"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

const description = `
It reads the FILEs, oldest first, or standard input, and writes a folder for
bench-run. For --replay, the folder has a trace of all sessions. For --suite, it
has a weighted script for each shape of transaction, with the logged values.
bench-capture never connects to a server.

The log may be stderr, csvlog or jsonlog, and plain, gzip or zstd. It may have
come through syslog, journald, docker compose, CloudNativePG or Cloud Logging.

The server must log every statement, with log_min_duration_statement=0 or
log_statement=all, or whole transactions with log_transaction_sample_rate.

The folder holds production values, and only its owner can open it. Statements
that reach outside the database are left out. The scripts also leave out DDL,
maintenance, failed transactions and statements that need their session's state.`

// New returns the bench-capture command.
func New(env *cli.Env) *cli.Command {
	o := newOptions()
	return &cli.Command{
		Name:        "bench-capture",
		Summary:     "turns a PostgreSQL server's log into a replay and a benchmark suite",
		Operands:    "-o DIR [FILE]...",
		Description: description,
		Groups:      o.groups(),
		Examples: []cli.Example{
			{Purpose: "Capture, then find how much of that traffic a copy can take",
				Line: "bench-capture postgresql.log.gz -o shop && bench-run --suite ./shop -c 32 -T 60 --find-rate 'p99<20ms' copy_of_shop"},
			{Purpose: "The reads of one busy hour", Line: "bench-capture --database shop --read-only --from '2030-01-31 09:00' --to '2030-01-31 10:00' -o reads log/*.csv"},
			{Purpose: "A log with another log_line_prefix", Line: "bench-capture --prefix '%t [%p]: user=%u,db=%d ' -o shop postgresql.log"},
		},
		Run: func(ctx context.Context, operands []string) error {
			switch {
			case o.folder == "":
				return env.Usagef("name the suite's folder with -o")
			case len(operands) == 0 && cli.IsTerminal(env.Stdin):
				return env.Usagef("there is no input: name a log, or pipe one into bench-capture")
			}
			return run(ctx, env, o, operands)
		},
	}
}
