package client

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/shell"
	"github.com/benchpipe/benchpipe/internal/script"
)

// runMeta runs a backslash command other than \set, and returns the number of
// the next command. seeking is the state of a conditional, as in [script.Command.Branch].
func (c *Client) runMeta(command *script.Command, seeking bool) (next int, stillSeeking bool, f *fault) {
	next = c.command + 1
	var err error
	switch command.Kind {
	case script.If, script.Elif, script.Else, script.Endif, script.For:
		next, seeking, err = command.Branch(c.variables, seeking)
	case script.EndFor:
		next, seeking, err = command.Branch(c.variables, seeking)
		f = c.betweenIterations()
	case script.Pick:
		err = command.Pick(c.variables, c.Rows)
	case script.Assert:
		f = c.runAssert(command)
	case script.Think:
		f = c.runThink(command)
	case script.Sleep:
		f = c.runSleep(command)
	case script.Shell, script.SetShell:
		f = c.runShell(command)
	case script.StartPipeline, script.SyncPipeline, script.EndPipeline:
		f = c.runPipeline(command.Kind)
	}
	if err != nil {
		f = c.metaFault(err)
	}
	return next, seeking, f
}

func (c *Client) runPipeline(kind script.Kind) *fault {
	switch {
	case c.OptionalPipelines && c.Mode == script.Simple:
		return nil
	case kind == script.StartPipeline:
		return c.startPipeline()
	case kind == script.SyncPipeline:
		return c.syncPipeline("syncpipeline")
	default:
		return c.endPipeline()
	}
}

// betweenIterations keeps a loop that never waits from holding up the other
// clients, outlasting its deadline or filling the memory.
func (c *Client) betweenIterations() *fault {
	const iterationsPerTurn, longestPipeline = 1024, 1_000_000
	if c.pipeline.open && len(c.pipeline.queued) > longestPipeline {
		return fatal(c.abortedIn("endfor", fmt.Sprintf("a loop may queue at most %d statements in a pipeline", longestPipeline)))
	}
	if c.iterations++; c.iterations%iterationsPerTurn != 0 {
		return nil
	}
	if c.task.Yield(); c.worker.Now() > c.deadline || c.worker.Context().Err() != nil {
		c.expired = true
		return timeoutFault()
	}
	return nil
}

func (c *Client) runSleep(command *script.Command) *fault {
	length, err := command.Duration(c.variables)
	if err != nil {
		return c.metaFault(err)
	}
	if length == 0 {
		return nil
	}
	if until := after(c.worker.Now(), length); !c.sleep(min(until, c.deadline)) || until > c.deadline {
		c.expired = true
		return timeoutFault()
	}
	return nil
}

func (c *Client) runShell(command *script.Command) *fault {
	line, err := command.ShellLine(c.variables)
	if err != nil {
		return c.metaFault(err)
	}
	ctx, cancel := c.until(c.deadline)
	defer cancel()
	process := shell.Command(ctx, line, 0)
	process.Stdin = c.Env.Stdin
	process.Stdout = c.ShellOutput
	process.Stderr = c.Env.Stderr
	output := &prefix{}
	if command.Kind == script.SetShell {
		process.Stdout = output
		process.WaitDelay = time.Second // for children that keep the pipe open
	}
	c.offload(func() { err = process.Run() })
	if err != nil && ctx.Err() != nil {
		c.expired = true
		return timeoutFault()
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && (command.Kind == script.Shell || !exited && !errors.Is(err, exec.ErrWaitDelay)) {
		return c.metaFault(command.ShellFailed())
	}
	if command.Kind == script.SetShell {
		trace, err := command.StoreOutput(c.variables, output.kept)
		if err != nil {
			return c.metaFault(err)
		}
		if c.Debug {
			c.Env.Infof("%s", trace)
		}
	}
	return nil
}

// A prefix keeps as much of a command's output as \setshell looks at.
type prefix struct{ kept []byte }

func (p *prefix) Write(b []byte) (int, error) {
	p.kept = append(p.kept, b[:min(len(b), script.MaxShellOutput-len(p.kept))]...)
	return len(b), nil
}

// until returns a context for blocking work that ends at a time of the run,
// or when the run is stopped.
func (c *Client) until(deadline time.Duration) (context.Context, context.CancelFunc) {
	if deadline == sched.Never {
		return context.WithCancel(c.worker.Context())
	}
	return context.WithTimeout(c.worker.Context(), deadline-c.worker.Now())
}

func (c *Client) offload(work func()) {
	c.waited = true
	c.task.Offload(work)
}
