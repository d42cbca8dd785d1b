package command

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
	"github.com/benchpipe/benchpipe/cmd/bench-kv/workloads"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// informationGroup has the options that only print. Package config has those
// that a configuration file can set too.
func informationGroup(env *cli.Env) cli.Group {
	show := func(text string) error {
		_, err := io.WriteString(env.Stdout, text)
		return cmp.Or(err, cli.ErrDone)
	}
	return cli.Group{Title: "Information options", Options: []cli.Option{
		{Long: "list", Help: "list the bundled workloads and the engines, then exit",
			Set: func(string) error { return show(catalogue()) }},
		{Long: "show", Arg: "NAME", Help: "print a bundled workload, then exit", Set: func(name string) error {
			source, ok := workloads.Source(name)
			if !ok {
				return fmt.Errorf("want one of %s", strings.Join(workloads.Names(), ", "))
			}
			return show(source)
		}},
	}}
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
