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
	case script.Metric:
		err = c.runMetric(command)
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

// runPipeline runs one of the three commands that shape a pipeline.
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
	const (
		iterationsPerTurn = 1024
		longestPipeline   = 1_000_000 // statements
	)
	if c.pipeline.open && len(c.pipeline.queued) > longestPipeline {
		return fatal(c.abortedIn("endfor", fmt.Sprintf("a loop may queue at most %d statements in a pipeline", longestPipeline)))
	}
	c.iterations++
	if c.iterations%iterationsPerTurn != 0 {
		return nil
	}
	c.task.Yield()
	if c.worker.Now() > c.deadline || c.worker.Context().Err() != nil {
		c.expired = true
		return timeoutFault()
	}
	return nil
}

// runSleep waits, but not past the transaction's deadline.
func (c *Client) runSleep(command *script.Command) *fault {
	length, err := command.Duration(c.variables)
	if err != nil {
		return c.metaFault(err)
	}
	if length == 0 {
		return nil
	}
	until := after(c.worker.Now(), length)
	interrupted := !c.sleep(min(until, c.deadline))
	if interrupted || until > c.deadline {
		c.expired = true
		return timeoutFault()
	}
	return nil
}

// runShell runs \shell or \setshell, while the thread's other clients go on.
func (c *Client) runShell(command *script.Command) *fault {
	line, err := command.ShellLine(c.variables)
	if err != nil {
		return c.metaFault(err)
	}
	ctx, cancel := c.contextUntil(c.deadline)
	defer cancel()
	process := shell.Command(ctx, line, 0)
	process.Env = c.ShellEnviron
	process.Stdin = c.Env.Stdin
	process.Stdout = c.ShellOutput
	process.Stderr = c.Env.Stderr
	output := &shellOutput{}
	if command.Kind == script.SetShell {
		process.Stdout = output
		process.WaitDelay = time.Second // for children that keep the pipe open
	}
	c.offload(func() { err = process.Run() })
	if err != nil && ctx.Err() != nil {
		c.expired = true
		return timeoutFault()
	}
	if shellFailed(command, err) {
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

// shellFailed reports whether the error of a shell fails its command. As in
// pgbench, \setshell looks only at the output, and not at the exit status.
func shellFailed(command *script.Command, err error) bool {
	if err == nil || command.Kind == script.Shell {
		return err != nil
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	return !exited && !errors.Is(err, exec.ErrWaitDelay)
}

// A shellOutput keeps as much of a command's output as \setshell looks at.
type shellOutput struct{ kept []byte }

func (p *shellOutput) Write(b []byte) (int, error) {
	p.kept = append(p.kept, b[:min(len(b), script.MaxShellOutput-len(p.kept))]...)
	return len(b), nil
}

// contextUntil returns a context for blocking work that ends at a time of the run,
// or when the run is stopped.
func (c *Client) contextUntil(deadline time.Duration) (context.Context, context.CancelFunc) {
	if deadline == sched.Never {
		return context.WithCancel(c.worker.Context())
	}
	return context.WithTimeout(c.worker.Context(), deadline-c.worker.Now())
}

// offload does blocking work while the thread's other clients go on.
func (c *Client) offload(work func()) {
	c.waited = true
	c.task.Offload(work)
}
