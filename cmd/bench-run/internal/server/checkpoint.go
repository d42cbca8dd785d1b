package server

import (
	"context"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// The server's counts cannot tell when a checkpoint starts: they include skipped
// ones, and an immediate one shows only at its end. So this asks where the last
// checkpoint or restartpoint is, and whether the checkpointer is writing. Only
// pg_monitor can see the latter.
const checkpointerSQL = `select name, value from pg_control_checkpoint(), lateral (values ('last', checkpoint_lsn::text),
	('began', extract(epoch from checkpoint_time)::text), ('now', extract(epoch from clock_timestamp())::text),
	('writing', exists (select from pg_stat_activity where backend_type = 'checkpointer'
		and wait_event in ('CheckpointWriteDelay', 'DataFileWrite', 'DataFileFlush', 'DataFileSync'))::text)) v (name, value)`

// A checkpointer is what one reading shows of the server's checkpoints.
type checkpointer struct {
	last    string  // the place of the last that was completed
	buffers float64 // written so far
	writing bool

	// These are in seconds, by the server's clock.
	began float64 // when that last checkpoint began
	now   float64 // when the reading was made

	settled  bool    // none was completed since the reading before
	underway bool    // one has been noticed and is not completed
	noticed  float64 // when, by the same clock
}

// follow takes the next reading, and reports whether a checkpoint has started.
func (c *checkpointer) follow(next checkpointer) (started bool) {
	next.settled = next.last == c.last
	if next.settled {
		// A checkpoint's last buffers are counted just after it is completed.
		wroteBuffers := c.settled && next.buffers > c.buffers
		next.underway = c.underway || next.writing || wroteBuffers
	}
	if c.underway {
		// A CHECKPOINT command hurries the one under way, and its own follows at once.
		next.noticed = c.noticed
		started = !next.settled && next.began > c.noticed
	} else {
		next.noticed = next.now
		started = next.underway || !next.settled
	}
	*c = next
	return started
}

// watchCheckpoints adds an event to the run if a checkpoint has started since the last reading.
func (p *Probe) watchCheckpoints(ctx context.Context, metrics map[string]float64) {
	values := p.readTexts(ctx, reading{"checkpoint events", checkpointerSQL})
	if values["last"] == "" {
		return
	}
	now := checkpointer{last: values["last"], writing: values["writing"] == "true", buffers: metrics["checkpoint_buffers_total"]}
	now.began, _ = strconv.ParseFloat(values["began"], 64) // 0 is never later than anything
	now.now, _ = strconv.ParseFloat(values["now"], 64)
	if p.previous == nil || p.checkpointer.last == "" {
		// The first reading has nothing to be compared with.
		now.underway = now.writing
		now.settled = true
		now.noticed = now.now
		p.checkpointer = now
		if now.underway {
			p.run.Event(stream.EventCheckpoint, "the server is in the middle of a checkpoint", 0)
		}
	} else if p.checkpointer.follow(now) {
		p.run.Event(stream.EventCheckpoint, "the server started a checkpoint", 0)
	}
}
