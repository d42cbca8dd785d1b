package server

import (
	"context"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The server's counts cannot tell when a checkpoint starts: they include skipped
// ones, and an immediate one shows only at its end. So this asks where the last
// checkpoint or restartpoint is, and whether the checkpointer is writing. Only
// pg_monitor can see the latter.
const checkpointerSQL = `select checkpoint_lsn, exists (select from pg_stat_activity where backend_type = 'checkpointer'
	and wait_event in ('CheckpointWriteDelay', 'DataFileWrite', 'DataFileFlush', 'DataFileSync')) from pg_control_checkpoint()`

// A checkpointer is what one reading shows of the server's checkpoints.
type checkpointer struct {
	last    string  // the place of the last that was completed
	buffers float64 // written so far
	writing bool

	settled  bool // none was completed since the reading before
	underway bool // one has been noticed and is not completed
}

// follow takes the next reading, and reports whether a checkpoint has started.
func (c *checkpointer) follow(next checkpointer) (started bool) {
	if next.settled = next.last == c.last; next.settled {
		// A checkpoint's last buffers are counted just after it is completed.
		next.underway = c.underway || next.writing || c.settled && next.buffers > c.buffers
	}
	started = !c.underway && (next.underway || !next.settled)
	*c = next
	return started
}

func (p *Probe) watchCheckpoints(ctx context.Context, metrics map[string]float64) {
	rows := p.read(ctx, reading{"checkpoint events", checkpointerSQL})
	if len(rows) != 1 {
		return
	}
	now := checkpointer{last: rows[0][0], writing: rows[0][1] == "t", buffers: metrics["checkpoint_buffers_total"]}
	if p.previous == nil || p.checkpointer.last == "" {
		now.underway, now.settled = now.writing, true
		p.checkpointer = now
	} else if p.checkpointer.follow(now) {
		p.run.Event(stream.EventCheckpoint, "the server started a checkpoint", 0)
	}
}
