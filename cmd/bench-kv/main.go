// Command bench-kv runs Lua workloads against sorted key-value engines and compares them.
package main

import (
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/command"
	_ "github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine/all"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

func main() { cli.Main(command.New) }
