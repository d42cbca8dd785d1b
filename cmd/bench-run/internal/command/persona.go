package command

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/experiment"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/mix"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/report"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// A persona is all that depends on the name that the program was started
// under. No other code looks at that name.
type persona struct {
	cli.Command // how it introduces itself
	dialect     options.Dialect
	experiment  experiment.Persona
	mix         mix.Persona
	// loaderName is the name under which -i starts bench-init.
	loaderName string
	// start is called once the options have been read.
	start func()
}

func choosePersona(env *cli.Env) persona {
	if env.Program == "pgbench" {
		return pgbench(env)
	}
	return persona{
		Command: description(),
		dialect: options.FullDialect(env),
		experiment: experiment.Persona{
			Name:          "bench-run",
			Version:       cli.Version(),
			ListsFailures: true,
			ShowsProgress: true,
			UTF8:          true,
			SetupError:    func(err error) error { return err },
		},
		mix: mix.Persona{
			Extras:      report.AllExtras(),
			Loader:      "bench-init",
			LeastScale:  1,
			ClientError: func(err error, id int) error { return fmt.Errorf("could not connect client %d: %w", id, err) },
		},
		loaderName: "bench-init",
		start:      func() {},
	}
}

// pgbench has only pgbench's options, and prints only what pgbench prints.
func pgbench(env *cli.Env) persona {
	const version = "18.6"
	twoMessages := func(err error, purpose string) error {
		env.Errorf("%s", err)
		return errors.New("could not create connection for " + purpose)
	}
	return persona{
		Command: cli.Command{
			Name:        "pgbench",
			Summary:     "is a benchmarking tool for PostgreSQL",
			Epilogue:    "Report bugs to the benchpipe project, which makes this pgbench, and not to PostgreSQL.",
			VersionLine: fmt.Sprintf("pgbench (PostgreSQL) %s (benchpipe %s)", version, cli.Version()),
		},
		dialect: options.Dialect{
			Advise:          func(string, ...any) {},
			Detail:          load.DetailNone,
			Grace:           sched.Never,
			PgbenchScripts:  true,
			ConnectionTitle: cli.CommonOptions,
		},
		experiment: experiment.Persona{
			Name:       "pgbench",
			Version:    version,
			SetupError: func(err error) error { return twoMessages(err, "setup") },
		},
		mix: mix.Persona{
			Loader:      "pgbench -i",
			ClientError: func(err error, id int) error { return twoMessages(err, fmt.Sprint("client ", id)) },
		},
		loaderName: "pgbench",
		// These signals end pgbench at once.
		start: func() { signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) },
	}
}
