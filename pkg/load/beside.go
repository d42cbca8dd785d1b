package load

import "github.com/benchpipe/benchpipe/pkg/stream"

// Beside returns a producer for another goroutine, whose runs go into p's stream
// while p makes its own. They take no part in shards or searches. They must end
// before p is closed, and only p is.
func (p *Producer) Beside() *Producer {
	return &Producer{
		env: p.env, tool: p.tool, stdout: p.stdout, archive: p.archive, ctx: p.ctx, stop: p.stop, signalled: p.signalled,
		options: Options{Detail: p.options.Detail, Labels: p.options.Labels, Note: p.options.Note},
		runs:    map[stream.Phase]int{}, warnings: p.warnings,
	}
}
