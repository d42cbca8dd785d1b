//go:build linux

// Null-postgres runs a command against the server that answers at once, for
// profiling a client.
//
//	null-postgres perf record bench-run -n -f e2e/cmd/bench/scripts/select.sql -c 8 -T 5 >/dev/null
//
// The server has the first core. The command gets the last, and PG* variables
// that lead to the server. With a shell as the command, it serves until you leave.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"github.com/benchpipe/benchpipe/e2e/internal/nullpg"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "null-postgres:", err)
		os.Exit(1)
	}
}

func run(argv []string) error {
	if len(argv) == 0 {
		return errors.New("usage: null-postgres COMMAND [ARGUMENT]..., such as a shell or bench-run -n -f FILE")
	}
	cpus, err := nullpg.AllowedCPUs()
	if err != nil {
		return err
	}
	server, err := nullpg.Start(cpus[0])
	if err != nil {
		return err
	}
	cmd := exec.Command("taskset", append([]string{"-c", strconv.Itoa(cpus[len(cpus)-1])}, argv...)...)
	cmd.Env = append(pgtest.Environ(), server.Env()...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return errors.Join(cmd.Run(), server.Close())
}
