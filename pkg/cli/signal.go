package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Grace is how long an interrupted tool waits for a reader that takes no output.
const Grace = 10 * time.Second

// watchSignals returns a context that the first SIGINT, SIGTERM or SIGHUP
// cancels. A later SIGINT or SIGTERM ends the process.
func watchSignals() context.Context {
	// With a handler for SIGPIPE, a write to a closed stdout fails instead of
	// killing the process before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		// timeout(1) and other wrappers signal both the child and its process
		// group, so one request can arrive twice. A hang-up comes from the shell
		// and again from the kernel, after any delay.
		const echo = 50 * time.Millisecond
		<-signals
		first := time.Now()
		cancel(ErrInterrupted)
		go func() {
			awaitStall(os.Stderr) // after which not even a complaint can be written
			exit(ExitIncomplete)
		}()
		for next := range signals {
			if next != syscall.SIGHUP && time.Since(first) > echo {
				exit(ExitIncomplete)
			}
		}
	}()
	return ctx
}

// exit ends the process, whatever its other goroutines are doing.
func exit(status int) {
	unfinished.abandon()
	os.Exit(status)
}

// awaitStall returns once an output has been too full to write to for Grace.
func awaitStall(output io.Writer) {
	for since := time.Now(); time.Since(since) < Grace; time.Sleep(100 * time.Millisecond) {
		if !isFull(output) {
			since = time.Now()
		}
	}
}

func isFull(output io.Writer) bool {
	file, ok := output.(*os.File)
	if !ok {
		return false
	}
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLOUT}}, 0)
	return err == nil && ready == 0
}

// Filter does the work of a tool that reads the named files, or else standard
// input. If they are all files, a signal abandons the work, and the caller must
// then end the process. With a pipe among them the work goes on, under a
// context that does not end: the signal has reached the producer too, and what
// that measured is still to come.
func (e *Env) Filter(ctx context.Context, names []string, work func(context.Context) error) error {
	piped := len(names) == 0 && e.isPipe("-") || slices.ContainsFunc(names, e.isPipe)
	workCtx := ctx
	if piped {
		workCtx = context.WithoutCancel(ctx)
	}
	done := make(chan error, 1)
	go func() { done <- work(workCtx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	if piped {
		return e.outlast(done)
	}
	select {
	case err := <-done: // work that heeds its context ends on a whole line
		return err
	case <-time.After(100 * time.Millisecond):
		return context.Cause(ctx)
	}
}

// outlast waits for work after a signal, and says why if that takes a while.
func (e *Env) outlast(done <-chan error) error {
	const noticeable = 3 * time.Second
	stalled := make(chan struct{})
	go func() {
		awaitStall(e.Stdout)
		close(stalled)
	}()
	for notice := time.After(noticeable); ; {
		select {
		case err := <-done:
			return err
		case <-notice:
			awaited := "the end of the input"
			if isFull(e.Stdout) {
				awaited = "the reader of standard output"
			}
			e.Infof("waiting for %s; a second signal exits at once", awaited)
		case <-stalled:
			return Errorf(ExitIncomplete, "gave up on the reader of standard output, which has stopped reading")
		}
	}
}

func (e *Env) isPipe(name string) bool {
	info, err := os.Stat(name)
	if name == "-" {
		file, ok := e.Stdin.(*os.File)
		if !ok {
			return true
		}
		info, err = file.Stat()
	}
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}
