package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/client"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Progress prints the lines of -P for one round.
type Progress struct {
	Env     *cli.Env
	Options *options.Options
	Extras  Extras
	State   *client.RunState
	Paced   bool   // the run has a rate
	Heading string // "progress", or what else the round is

	since   stats.Summary // the last line
	retried int64         // until the last line
}

// OnSecond is the run's [load.Spec] OnSecond.
func (p *Progress) OnSecond(elapsed time.Duration, second *stats.Summary) {
	p.since.Merge(second)
	if elapsed%p.Options.Progress == 0 {
		p.Env.Printf("%s\n", p.line(elapsed))
		p.since.Reset()
	}
}

func (p *Progress) line(elapsed time.Duration) string {
	o, s := p.Options, &p.since
	var b strings.Builder
	if o.ProgressTimestamp {
		fmt.Fprintf(&b, "%s: %.3f s", p.Heading, float64(time.Now().UnixMilli())/1000)
	} else {
		fmt.Fprintf(&b, "%s: %.1f s", p.Heading, elapsed.Seconds())
	}
	fmt.Fprintf(&b, ", %.1f tps, lat %.3f ms stddev %.3f, %d failed",
		float64(s.OK())/o.Progress.Seconds(), milliseconds(s.Latency.Mean()), milliseconds(s.Latency.Stddev()), s.Failed())
	if p.Paced {
		fmt.Fprintf(&b, ", lag %.3f ms", milliseconds(s.Lag.Mean()))
		if o.LatencyLimit > 0 {
			fmt.Fprintf(&b, ", %d skipped", s.Skipped())
		}
	}
	if o.MaxTries != 1 {
		retried := p.State.TotalRetried()
		fmt.Fprintf(&b, ", %d retried, %d retries", retried-p.retried, s.Retries)
		p.retried = retried
	}
	if p.Extras.percentiles && s.OK() > 0 {
		figures := result.Measure(new(stream.Run), s, 0, percentiles()...)
		for _, name := range latencyNames() {
			fmt.Fprintf(&b, ", %s %.3f ms", name, figures[name])
		}
		b.WriteString(connectingNote(o.ConnectEachTime, p.Paced))
	}
	return b.String()
}
