//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// commandTimeout is reached only by a hang.
const commandTimeout = 30 * time.Minute

// A result is what a command line printed and what it cost, children included.
type result struct {
	line, output          string
	elapsed, user, system time.Duration
}

// run runs a bash command line in the scratch folder, with more environment.
func (l *lab) run(line string, env ...string) (result, error) { return l.feed(nil, line, env...) }

// feed is run with something on standard input.
func (l *lab) feed(stdin io.Reader, line string, env ...string) (result, error) {
	if l.verbose {
		fmt.Fprintln(os.Stderr, "$", line)
	}
	ctx, cancel := context.WithTimeout(l.ctx, commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-e", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env, cmd.Stdin = l.dir, slices.Concat(l.env, env), stdin
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	started := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return result{}, fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	return result{line, string(output), time.Since(started), cmd.ProcessState.UserTime(), cmd.ProcessState.SystemTime()}, nil
}

// time has time(1) read the peak memory, because the kernel's figure for a
// child of ours starts at our own.
func (l *lab) time(stdin io.Reader, line string) (result, reading, error) {
	r, err := l.feed(stdin, "command time -f 'peak %M KiB' "+line)
	if err != nil {
		return r, nil, err
	}
	peak, err := r.number(`^peak `, ` KiB$`)
	return r, reading{wallTime: r.elapsed.Seconds(), peakMemory: peak * 1024 / 1e6}, err
}

// number returns the first number that stands between two patterns, in which
// ^ and $ match at every line.
func (r result) number(before, after string) (float64, error) {
	match := regexp.MustCompile(`(?m)` + before + `([0-9.]+)` + after).FindStringSubmatch(r.output)
	if match == nil {
		return 0, fmt.Errorf("%s printed no number between %q and %q:\n%s", r.line, before, after, r.output)
	}
	return strconv.ParseFloat(match[1], 64)
}

// wantTotal checks that bench-agg's JSON, or an awk script, counted every transaction.
func (r result) wantTotal(want float64) error {
	got, err := r.number(`^(?:\{"type":"total".*?"ok":|total )`, ``)
	if err == nil && got != want {
		err = fmt.Errorf("%s counted %.0f transactions, not %.0f", r.line, got, want)
	}
	return err
}
