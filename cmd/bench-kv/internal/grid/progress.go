package grid

import (
	"fmt"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Progress tells a user at a terminal what the grid does between its runs. The
// producer shows the runs themselves.
type Progress struct {
	env      *cli.Env
	producer *load.Producer
	position string
}

// NewProgress returns a Progress that is silent unless stderr is a terminal.
func NewProgress(env *cli.Env, producer *load.Producer) *Progress {
	return &Progress{env: env, producer: producer}
}

func (p *Progress) begin(position string) { p.position = "[" + position + "]" }

// wait says what takes time between runs.
func (p *Progress) wait(activity string, configuration Configuration) {
	p.producer.ShowActivity(fmt.Sprintf("%s %s: %s", p.position, activity, configuration))
}

func (p *Progress) clear() { p.env.ClearStatus() }

func (p *Progress) done(m *Measurement, repeat int) {
	if cli.IsTerminal(p.env.Stderr) && m.Configuration.Trial == 0 && m.Outcome == stream.Complete {
		p.say(fmt.Sprintf("%s %s, repeat=%d: %.0f wu/s", p.position, m.Configuration, repeat, m.Total()[figure.TPS]))
	}
}

// say prints a line that stays, also without a terminal.
func (p *Progress) say(line string) { p.env.Printf("%s\n", line) }
