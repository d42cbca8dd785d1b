// Package load is what the load generators share: it starts workers together,
// paces and stops them, records what they do without holding them up, and
// writes the stream.
//
// A Producer is one process's stream. It performs one Run after another, each
// described by a Spec. A run has Workers, each owned by one goroutine, and a
// collector that gathers their records ten times a second. All times are
// durations since the start of the run, on the monotonic clock.
package load

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A Producer writes the stream of one process. Its methods are for one goroutine.
type Producer struct {
	env     *cli.Env
	tool    string
	options Options
	// invocation names the process in its #end lines. A producer from Beside has none.
	invocation string
	referee    Referee   // nil unless the results end the experiment
	guard      *guard    // nil without --stop-if
	progress   *progress // nil unless its line is shown

	stdout  *output // nil without a stream
	archive *output // nil without an archive
	// ctx ends when the runs must: on a signal, or when an output fails.
	ctx       context.Context
	stop      context.CancelCauseFunc
	signalled context.Context // ends on a signal only
	printErr  error           // the first
	lateErr   error           // likewise

	runs      map[stream.Phase]int
	nextStart time.Time // in the timetable; zero for "now"
	warnings  *warning.Printer
	search    *search // in progress, or nil
}

// NewProducer returns a producer for the named tool. The caller must Close it.
func NewProducer(ctx context.Context, env *cli.Env, tool string, options Options) *Producer {
	p := &Producer{
		env:        env,
		tool:       tool,
		options:    options,
		invocation: randomName(),
		guard:      newGuard(options.StopIf),
		signalled:  ctx,
		nextStart:  options.StartAt,
		runs:       map[stream.Phase]int{},
		warnings:   warning.NewPrinter(func(text string) { env.Warnf("%s", text) }),
	}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	if options.Detail == "" {
		p.options.Detail = DetailTransactions
		if cli.IsTerminal(env.Stdout) {
			p.options.Detail = DetailNone
		}
	}
	if p.options.Detail != DetailNone {
		p.stdout = newOutput(env.Stdout, p.stop)
	}
	return p
}

// Archive also writes the stream to w, with its transactions folded into
// windows, whatever goes to standard output. Call it before the first run.
func (p *Producer) Archive(w io.Writer) { p.archive = newOutput(w, p.stop) }

// Context returns a context that ends when no further run should start.
func (p *Producer) Context() context.Context { return p.ctx }

// Streaming reports whether standard output carries the stream.
func (p *Producer) Streaming() bool { return p.stdout != nil }

// write sends lines that both outputs get.
func (p *Producer) write(lines []byte) {
	p.stdout.write(lines)
	p.archive.write(lines)
}

// header returns the #run record of the next run, but for its start.
func (p *Producer) header(spec *Spec) stream.Run {
	header := stream.Run{
		ID: p.nextID(spec.Phase), Tool: p.tool, Phase: spec.Phase, Settings: spec.Settings, Host: spec.Host, Note: p.options.Note, Shape: spec.shape,
		Defaults:  spec.Defaults,
		PerMinute: spec.PerMinute,
		QuerySet:  spec.QuerySet,
		Labels:    map[string]string{}, Versions: map[string]string{p.tool: cli.Version()},
	}
	if p.referee != nil && spec.Phase == stream.PhaseRun {
		header.Design = p.referee.Design()
	}
	maps.Copy(header.Versions, spec.Versions)
	maps.Copy(header.Labels, p.options.Labels)
	for key, value := range spec.Labels {
		if given, clash := header.Labels[key]; clash && given != value {
			p.warnings.Warn(warning.New(warning.OptionIgnored, "--label "+key, "--label %s is ignored: %s sets that label itself", key, p.tool))
		}
		header.Labels[key] = value
	}
	if p.options.Shard.Count > 0 && spec.Phase != stream.PhaseLoad {
		header.Shard = &p.options.Shard
		header.Clock = spec.Clock
		header.Fingerprint = spec.Fingerprint
	}
	return header
}

// nextID names the next run. Shards arrive at the same names, except for
// loading, which each does on its own.
func (p *Producer) nextID(phase stream.Phase) string {
	id := p.options.RunID
	if id == "" || phase == stream.PhaseLoad {
		return randomName()
	}
	if phase != stream.PhaseRun {
		id += "-" + string(phase)
	}
	if p.runs[phase]++; p.runs[phase] > 1 {
		id += fmt.Sprint("-", p.runs[phase])
	}
	return id
}

func randomName() string { return strings.ToLower(rand.Text()[:8]) }

// Pause waits for d, and reports false if ctx ended first.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
