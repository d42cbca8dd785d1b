// Command bench-plot draws charts and an HTML report from benchmark logs.
package main

import (
	"github.com/benchpipe/benchpipe/cmd/bench-plot/internal/command"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func main() { cli.Main(command.New) }
