// Command bench-init creates and fills the tables that bench-run's scripts use.
package main

import (
	"github.com/benchpipe/benchpipe/cmd/bench-init/internal/command"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func main() { cli.Main(command.New) }
