package command

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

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
	version     string
	dialect     options.Dialect
	extras      report.Extras
	loader      []string // the command that fills the tables
	leastScale  int      // that the built-in scripts accept
	start       func()   // is called once the options have been read

	// These word a failure to connect.
	setupError  func(err error) error
	clientError func(err error, id int) error
}

func choosePersona(env *cli.Env) persona {
	if env.Program == "pgbench" {
		return pgbench(env)
	}
	return persona{
		Command: description(), version: cli.Version(), dialect: options.FullDialect(env), extras: report.AllExtras(),
		loader: []string{"bench-init"}, leastScale: 1, start: func() {},
		setupError:  func(err error) error { return err },
		clientError: func(err error, id int) error { return fmt.Errorf("could not connect client %d: %w", id, err) },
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
		Command: cli.Command{Name: "pgbench", Summary: "is a benchmarking tool for PostgreSQL",
			Epilogue:    "Report bugs to the benchpipe project, which makes this pgbench, and not to PostgreSQL.",
			VersionLine: fmt.Sprintf("pgbench (PostgreSQL) %s (benchpipe %s)", version, cli.Version())},
		version:     version,
		dialect:     options.Dialect{Advise: func(string, ...any) {}, Detail: load.DetailNone, Grace: sched.Never, PgbenchScripts: true, ConnectionTitle: cli.CommonOptions},
		loader:      []string{"pgbench", "-i"},
		start:       func() { signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP) }, // they end pgbench at once
		setupError:  func(err error) error { return twoMessages(err, "setup") },
		clientError: func(err error, id int) error { return twoMessages(err, fmt.Sprint("client ", id)) },
	}
}
