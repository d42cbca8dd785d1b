// Package command is bench-kv's command line, and joins its parts.
package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/config"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/workloads"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// New returns the bench-kv command.
func New(env *cli.Env) *cli.Command {
	settings, groups := config.New()
	show := func(text string) error {
		_, err := io.WriteString(env.Stdout, text)
		return cmp.Or(err, cli.ErrDone)
	}
	return &cli.Command{
		Name:     "bench-kv",
		Summary:  "runs Lua workloads against sorted key-value engines and compares them",
		Operands: "WORKLOAD...",
		Description: "A WORKLOAD is a Lua file, or the name of a bundled one. Each is measured on every\n" +
			"engine, thread count and swept value, on a freshly loaded store. A LIST is\n" +
			"separated by commas. The report goes to standard output or, when that is not a\n" +
			"terminal and so carries the stream, to standard error.",
		Groups: append(groups, cli.Group{Title: "Information options", Options: []cli.Option{
			{Long: "list", Help: "list the bundled workloads and the engines, then exit",
				Set: func(string) error { return show(catalogue()) }},
			{Long: "show", Arg: "NAME", Help: "print a bundled workload, then exit", Set: func(name string) error {
				source, ok := workloads.Source(name)
				if !ok {
					return fmt.Errorf("want one of %s", strings.Join(workloads.Names(), ", "))
				}
				return show(source)
			}},
		}}),
		Examples: []cli.Example{
			{Purpose: "Measure the in-memory engine", Line: "bench-kv mixed"},
			{Purpose: "Compare two engines, and draw the result",
				Line: "bench-kv --backend pebble,badger --threads 1,4 --data-dir /mnt/disk cart | bench-plot -o kv.html"},
			{Purpose: "Watch latency at a fixed rate", Line: "bench-kv --backend pebble --data-dir . --rate 20000 --secs 60 ycsb-a | bench-agg -i 1"},
			{Purpose: "Start a workload of your own", Line: "bench-kv --show mixed > mine.lua && bench-kv mine.lua"},
		},
		Run: func(ctx context.Context, operands []string) error {
			if err := settings.Resolve(operands, env.Stdin); err != nil {
				return err
			}
			return benchmark(ctx, env, settings)
		},
	}
}

func catalogue() string {
	var text strings.Builder
	text.WriteString("Workloads:\n")
	for _, name := range workloads.Names() {
		fmt.Fprintf(&text, "  %-9s %s\n", name, workloads.Summary(name))
	}
	text.WriteString("\nEngines:\n")
	for _, driver := range engine.Drivers() {
		fmt.Fprintf(&text, "  %-9s %s", driver.Name, driver.Summary)
		if err := driver.Missing(); err != nil {
			fmt.Fprintf(&text, " (%s)", err)
		} else if driver.Persistent {
			text.WriteString(" (needs --data-dir)")
		}
		text.WriteString("\n")
	}
	return text.String()
}
