package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"syscall"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Console returns where text for people belongs: standard output, unless the
// stream is there. Once the stream's reader has left, the text is dropped, so
// that the tool ends quietly.
func (p *Producer) Console() io.Writer {
	switch {
	case p.stdout == nil:
		return p.env.Stdout
	case errors.Is(context.Cause(p.ctx), syscall.EPIPE):
		return io.Discard
	default:
		return p.env.Stderr
	}
}

// Print writes to the Console. Close reports a failure.
func (p *Producer) Print(text string) {
	if text != "" {
		p.env.ClearStatus()
		_, err := io.WriteString(p.Console(), text)
		p.printErr = cmp.Or(p.printErr, err)
	}
}

// Close waits until the stream is written. It returns what stopped the
// producer early or cost some of its output, if anything: a failed write, a
// signal or --stop-if, or else that this shard was late. That is a [cli.Error], with no text
// if a reader has left.
func (p *Producer) Close() error {
	defer p.stop(nil)
	p.env.ClearStatus()
	var archiveErr error
	if p.archive != nil {
		<-p.archive.close()
		archiveErr = Unwritten("the stream", p.archive.err)
	}
	stdoutErr := Unwritten("the stream", p.awaitReader())
	var interrupted error
	if cause := context.Cause(p.ctx); errors.Is(cause, cli.ErrInterrupted) {
		interrupted = cause
	}
	return cmp.Or(archiveErr, stdoutErr, interrupted, Unwritten("the summary", p.printErr), p.lateErr)
}

// Unwritten returns how a generator ends that could not write an output, or nil
// without an error. A reader that has left needs no telling, but what it did
// not take is lost all the same.
func Unwritten(what string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.EPIPE):
		return &cli.Error{Status: cli.ExitIncomplete, Err: err, Quiet: true}
	}
	return cli.Errorf(cli.ExitIncomplete, "could not write %s: %w", what, err)
}

// awaitReader waits for standard output to take the rest of the stream: for as
// long as that takes, but after a signal only for the grace period.
func (p *Producer) awaitReader() error {
	if p.stdout == nil {
		return nil
	}
	const noticeable = time.Second
	grace := max(cmp.Or(p.options.Grace, cli.Grace), 2*noticeable)
	var notice, limit <-chan time.Time
	for written, signalled := p.stdout.close(), p.signalled.Done(); ; {
		select {
		case <-written:
			return p.stdout.err
		case <-signalled:
			signalled, notice, limit = nil, time.After(noticeable), time.After(grace)
		case <-notice:
			p.env.Infof("waiting up to %g s for the reader of standard output to take the rest of the stream; a second signal exits at once", grace.Seconds())
		case <-limit:
			return fmt.Errorf("gave up on its reader after %g s, so its end is lost", grace.Seconds())
		}
	}
}

// EndLoad tells readers that no more transactions follow, so that they can show
// the last windows at once. It is for a Spec.Finish that may take long.
func (r *Run) EndLoad() {
	sample := stream.Sample{Run: r.id, TimeMicros: r.stamp(), Source: stream.SourceGenerator, LoadEnded: true}
	r.producer.write(sample.AppendLine(nil))
}
