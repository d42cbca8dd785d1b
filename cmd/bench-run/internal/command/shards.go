package command

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/options"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// newMeetings returns nil unless there are shards that wait for each other.
func newMeetings(env *cli.Env, o *options.Options) *server.Meetings {
	if !o.Meeting() {
		return nil
	}
	return &server.Meetings{Env: env, RunID: o.Load.RunID, Shard: o.Load.Shard, Patience: o.ShardWait}
}

// leads reports whether this process does what only one may do.
func (s *session) leads() bool { return s.options.Load.Shard.Index == 0 }

// awaitLastRun keeps a set-up from disturbing the shards that are still measuring.
func (s *session) awaitLastRun(ctx context.Context) error {
	if s.meetings == nil || !s.measured {
		return nil
	}
	return s.meetings.Gather(ctx, s.ownConnection)
}

// awaitBeforeEach holds the other shards back while the first runs the command.
func (s *session) awaitBeforeEach(ctx context.Context) error {
	if s.meetings == nil || s.options.BeforeEach == "" {
		return nil
	}
	return s.meetings.Follow(ctx, s.ownConnection)
}

// compareClock is for the shards of a timetable, which can do without the answer.
func (s *session) compareClock(ctx context.Context, conn *pgconn.PgConn) {
	if s.options.Load.Shard.Count == 0 || s.meetings != nil {
		return
	}
	var err error
	if s.clock, err = server.CompareClock(ctx, conn); err != nil && ctx.Err() == nil {
		s.setupEnv.Warnf("%s", err)
	}
}

// synchronize gives a run the start that the shards agree on, if they meet.
func (s *session) synchronize(spec *load.Spec) (err error) {
	if s.meetings != nil {
		spec.Start, s.clock, err = s.meetings.AgreeOnStart(s.producer.Context(), s.ownConnection)
	}
	spec.Clock = s.clock
	return err
}

// blur returns a warning if a shard may be out of step by over a tenth of a
// one-second window. Shards that meet allow for their offsets, as far as they know them.
func blur(header *stream.Run, met bool) string {
	const tolerable = 100 * time.Millisecond
	if header.Clock == nil || header.Shard.Count == 1 {
		return ""
	}
	offset, uncertainty := time.Duration(header.Clock.OffsetMicros)*time.Microsecond, time.Duration(header.Clock.UncertaintyMicros)*time.Microsecond
	switch {
	case met && uncertainty > tolerable:
		return fmt.Sprintf("%s knows the server's clock only to within %.1f s, which may blur the windows", header.ShardName(), uncertainty.Seconds())
	case met || offset.Abs()-uncertainty <= tolerable:
		return ""
	}
	direction := "ahead of"
	if offset < 0 {
		direction = "behind"
	}
	return fmt.Sprintf("the clock of %s is %.1f s %s the server's, which blurs the windows unless all shards' clocks are; "+
		"set the clocks, or leave out --start-at, and the shards allow for it", header.ShardName(), offset.Abs().Seconds(), direction)
}
