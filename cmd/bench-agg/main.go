// Command bench-agg sums up benchmark logs: windows, totals, gates and comparisons.
package main

import (
	"github.com/benchpipe/benchpipe/cmd/bench-agg/internal/command"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func main() { cli.Main(command.New) }
