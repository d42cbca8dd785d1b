// Command bench-capture turns a PostgreSQL server's log into a suite.
package main

import (
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/command"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func main() { cli.Main(command.New) }
