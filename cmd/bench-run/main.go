// Command bench-run puts SQL load on PostgreSQL, with pgbench's scripts and options.
package main

import (
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/command"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func main() { cli.Main(command.New) }
