// Command bench-plot draws charts and an HTML report from the output of the
// other benchpipe tools and from pgbench's logs.
package main

import "github.com/benchpipe/benchpipe/pkg/cli"

func main() { cli.Main(newCommand) }
