package harness

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A Process is a running command, the leader of its own process group.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr lockedBuffer
	done           chan struct{} // closed when the fields below are final
	timedOut       bool
	elapsed        time.Duration
}

// Start starts the command and returns at once.
func (c *Cmd) Start() *Process {
	c.t.Helper()
	p := &Process{t: c.t, cmd: c.cmd, done: make(chan struct{})}
	if p.cmd.Stdout == nil {
		p.cmd.Stdout = &p.stdout
	}
	if p.cmd.Stderr == nil {
		p.cmd.Stderr = &p.stderr
	}
	p.cmd.WaitDelay = 5 * time.Second
	stopPassingOnIgnoredSignals()
	started := time.Now()
	if err := p.cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	deadline := time.AfterFunc(c.timeout, func() { p.Signal(syscall.SIGKILL) })
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // the outcome is in ProcessState
		p.timedOut = !deadline.Stop()
		p.elapsed = time.Since(started)
	}()
	c.t.Cleanup(func() {
		p.Signal(syscall.SIGKILL)
		<-p.done
	})
	return p
}

// stopPassingOnIgnoredSignals catches what the tests were started to ignore, as
// under nohup or in the background, since children inherit only the ignoring.
func stopPassingOnIgnoredSignals() {
	for _, inherited := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) {
			signal.Notify(make(chan os.Signal, 1), inherited)
		}
	}
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal signals the process and its children, as a terminal's Ctrl-C does. It
// does nothing once the process has ended.
func (p *Process) Signal(signal syscall.Signal) {
	if !p.ended() {
		_ = syscall.Kill(-p.PID(), signal) // fails only if it has just ended
	}
}

// Stdout returns what the process has written to standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what the process has written to standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// WaitForStdout waits until standard output contains text.
func (p *Process) WaitForStdout(text string) {
	p.t.Helper()
	p.waitFor(&p.stdout, text)
}

// WaitForStderr waits until standard error contains text.
func (p *Process) WaitForStderr(text string) {
	p.t.Helper()
	p.waitFor(&p.stderr, text)
}

func (p *Process) waitFor(output *lockedBuffer, text string) {
	p.t.Helper()
	for ; ; time.Sleep(10 * time.Millisecond) {
		ended := p.ended()
		if strings.Contains(output.String(), text) {
			return
		}
		if ended {
			p.t.Fatalf("ended without printing %q\n%v", text, p.Wait())
		}
	}
}

func (p *Process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	<-p.done
	result := Result{
		Stdout: p.Stdout(), Stderr: p.Stderr(), Status: shellStatus(p.cmd.ProcessState),
		Elapsed: p.elapsed, State: p.cmd.ProcessState, t: p.t, command: p.cmd.String(),
	}
	if p.timedOut {
		p.t.Fatalf("timed out after %v\n%v", p.elapsed.Round(time.Second), result)
	}
	return result
}

func shellStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
