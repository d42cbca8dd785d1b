package grid

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Progress tells a user at a terminal how the grid is getting on.
type Progress struct {
	env      *cli.Env
	terminal bool
	live     bool // it redraws a line
	position string
}

// NewProgress returns a Progress that is silent unless stderr is a terminal. It
// redraws no line if the stream, or a reader of it, may write there too.
func NewProgress(env *cli.Env, streaming bool) *Progress {
	p := &Progress{env: env, terminal: cli.IsTerminal(env.Stderr)}
	p.live = p.terminal && os.Getenv("TERM") != "dumb" && (!streaming || !mayReachTerminal(env.Stdout))
	return p
}

func mayReachTerminal(stdout io.Writer) bool {
	file, ok := stdout.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0 || cli.IsTerminal(file)
}

func (p *Progress) begin(position string) { p.position = "[" + position + "]" }

const eraseLine = "\r\x1b[K"

func (p *Progress) show(phase *phase, elapsed time.Duration, units int64, opsPerSecond float64) {
	if !p.live {
		return
	}
	done := fmt.Sprintf("%.0f s", elapsed.Seconds())
	if duration := phase.spec.Duration; duration > 0 {
		done = fmt.Sprintf("%d%%", min(100*elapsed/duration, 100))
	} else if phase.kind == stream.PhaseRun {
		done = fmt.Sprintf("%d%%", 100*units/int64(phase.Plan.config.Ops))
	}
	p.redraw(fmt.Sprintf("%s %s %s, %.0f ops/s: %s", p.position, phase.kind, done, opsPerSecond, phase.task.Configuration))
}

// wait says what takes time between runs.
func (p *Progress) wait(activity string, configuration Configuration) {
	if p.live {
		p.redraw(fmt.Sprintf("%s %s: %s", p.position, activity, configuration))
	}
}

func (p *Progress) redraw(line string) {
	// A line that wraps could not be erased.
	width, _, err := term.GetSize(int(p.env.Stderr.(*os.File).Fd()))
	if err != nil || width == 0 {
		width = 80
	}
	p.env.Printf("%s%.*s", eraseLine, width-1, line)
}

func (p *Progress) clear() {
	if p.live {
		p.env.Printf(eraseLine)
	}
}

func (p *Progress) done(m *Measurement, repeat int) {
	if p.terminal && m.Configuration.Trial == 0 && m.Outcome == stream.Complete {
		p.say(fmt.Sprintf("%s %s, repeat=%d: %.0f wu/s", p.position, m.Configuration, repeat, m.Total()[figure.TPS]))
	}
}

// say prints a line that stays, also without a terminal.
func (p *Progress) say(line string) {
	p.clear()
	p.env.Printf("%s\n", line)
}
