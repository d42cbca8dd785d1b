// With-postgres runs a command against a throwaway PostgreSQL server.
//
//	with-postgres [-version 18] [-tls] [-c setting=value]... command [argument]...
//
// The command gets PG* variables that lead to the server, and the server's
// psql and pgbench on its PATH. Its exit status becomes ours. Without a command
// it only makes sure that PostgreSQL is installed, and prints where.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func main() {
	err := run(parseFlags(), flag.Args())
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // a wrapped one is the server's, not the command's
		os.Exit(max(exit.ExitCode(), 1))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "with-postgres:", err)
		os.Exit(1)
	}
}

func parseFlags() pgtest.Options {
	options := pgtest.Options{SCRAM: true, Settings: map[string]string{}}
	flag.IntVar((*int)(&options.Version), "version", 0, "major version of PostgreSQL (default: any that is installed)")
	flag.BoolVar(&options.TLS, "tls", false, "offer TLS")
	flag.Func("c", "server `setting=value`; may be repeated", func(setting string) error {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return errors.New("want setting=value")
		}
		options.Settings[name] = value
		return nil
	})
	flag.Parse()
	return options
}

func run(options pgtest.Options, argv []string) (err error) {
	binDir, err := pgtest.BinDir(options.Version)
	if err != nil {
		return err
	}
	if len(argv) == 0 {
		fmt.Println(binDir)
		return nil
	}
	server, err := pgtest.Start(options)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, server.Close()) }()

	// Through env(1), so that the command is looked up on the extended PATH.
	cmd := exec.Command("env", argv...)
	cmd.Env = append(pgtest.Environ(), server.Env("postgres")...)
	cmd.Env = append(cmd.Env, "PATH="+binDir+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return runToEnd(cmd)
}

// runToEnd outlives signals, so that the server stays up while the command
// winds down.
func runToEnd(cmd *exec.Cmd) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			// A terminal has already sent its Ctrl-C to the command, which would
			// take a second one as an order to quit at once.
			if received != syscall.SIGINT {
				_ = cmd.Process.Signal(received) // fails only if it has ended
			}
		}
	}()
	return cmd.Wait()
}
