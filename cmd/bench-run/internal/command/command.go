// Package command is the bench-run command: it reads the options, chooses the
// work and hands both to an experiment.
package command

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// New returns bench-run, or pgbench if that is the name it was started under.
func New(env *cli.Env) *cli.Command {
	p := choosePersona(env)
	o := options.New(env, p.dialect)
	command := p.Command
	command.Operands = "[DBNAME]"
	command.Groups = o.Groups(func() error { return initialize(env, p.loaderName) })
	command.Run = func(ctx context.Context, operands []string) error {
		p.start()
		return run(ctx, env, p, o, operands)
	}
	return &command
}

func description() cli.Command {
	return cli.Command{
		Name:    "bench-run",
		Summary: "puts SQL load on PostgreSQL, with pgbench's scripts and options",
		Description: `Unless standard output is a terminal, it carries a line for each transaction,
for bench-agg and bench-plot to read.

DBNAME is a name, a connection string or a URL. bench-init creates the tables of
the built-in scripts.`,
		Examples: []cli.Example{
			{Purpose: "Watch a minute of load in 5-second windows", Line: "bench-run -c 32 -j 4 -T 60 mydb | bench-agg -i 5"},
			{Purpose: "Keep the stream of a script at a fixed rate", Line: "bench-run -n -f orders.sql -c 64 -R 5000 -T 600 mydb | zstd > run.log.zst"},
			{Purpose: "Chart throughput and latency against clients", Line: "bench-run -S -c 1,8,32 -T 30 --warmup 10 mydb | bench-plot -o sweep.html"},
			{Purpose: "Learn whether a setting helps, and why", Line: "bench-run -n -f report.sql -T 10 --repeat 8 --vary work_mem=4MB,64MB --probe statements mydb | bench-agg --compare work_mem"},
			{Purpose: "Run the TPC-C-like suite, then check its data", Line: "bench-run --suite tpcc-like -c 32 -T 60 --check mydb | bench-agg --by name"},
			{Purpose: "Find the capacity", Line: "bench-run -c 64 -T 20 --find-rate 'p99<10ms' mydb"},
		},
	}
}

// initialize replaces this process with the bench-init beside its executable,
// started under the given name.
func initialize(env *cli.Env, name string) error {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	path := filepath.Join(filepath.Dir(self), "bench-init")
	if err == nil {
		err = syscall.Exec(path, append([]string{name}, env.Args...), os.Environ())
	}
	return &cli.Error{Err: fmt.Errorf("could not run %s: %w", path, err), Hint: "-i needs bench-init in the same folder as bench-run."}
}
