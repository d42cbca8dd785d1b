//go:build linux

// Bench measures the tools against their peers and prints a Markdown table.
//
//	bench -bin DIR [-rows REGEXP] [-rounds N] [-stretch N] [-list] [-v]
//
// Each round runs ours and the peer back to back, in alternating order, and
// yields one ratio. A missed target is reported; only a failure exits with 1.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
)

type settings struct {
	bin             string
	rows            *regexp.Regexp
	rounds, stretch int
	list, verbose   bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, parseFlags())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() settings {
	s := settings{rows: new(regexp.Regexp)}
	flag.StringVar(&s.bin, "bin", "bin", "`folder` that holds the tools")
	flag.TextVar(s.rows, "rows", regexp.MustCompile(""), "measure only the rows whose name matches this `regexp`")
	flag.IntVar(&s.rounds, "rounds", 7, "how often to run each pair")
	flag.IntVar(&s.stretch, "stretch", 1, "make the SQL runs, of 1 or 2 s, this many times as long")
	flag.BoolVar(&s.list, "list", false, "print the rows' names and stop")
	flag.BoolVar(&s.verbose, "v", false, "print every command")
	flag.Parse()
	return s
}

func run(ctx context.Context, s settings) (err error) {
	if s.rounds < 1 || s.stretch < 1 || flag.NArg() > 0 {
		return errors.New("-rounds and -stretch must be positive, and there are no operands; see -help")
	}
	rows := slices.Concat(nullRows(s.stretch), realRows(s.stretch), initRows(), sysbenchRows(s.stretch), kvRows(), aggRows(), captureRows(), replayRows(s.stretch), interleaveRows(s.stretch))
	if rows = slices.DeleteFunc(rows, func(r row) bool { return !s.rows.MatchString(r.name) }); len(rows) == 0 {
		return fmt.Errorf("no row matches %q; see -list", s.rows)
	}
	if s.list {
		for _, r := range rows {
			fmt.Printf("%-24s %s\n", r.name, r.work)
		}
		return nil
	}
	l, err := openLab(ctx, s.bin, s.verbose)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.close()) }()
	machine, err := l.describe()
	if err != nil {
		return err
	}
	fmt.Printf("%s Rounds: %d.\n\n%s", machine, s.rounds, tableHead)
	for _, r := range rows {
		rounds, failure := r.measure(l, s.rounds)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if failure != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", r.name, failure)
			err = errors.Join(err, fmt.Errorf("%s failed", r.name))
		}
		fmt.Print(tableLines(r, rounds))
	}
	return err
}
