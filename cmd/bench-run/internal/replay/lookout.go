package replay

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// A lookout finds out whether the server was idle while a trial's transactions
// were late. Other times do not count, since a server that a burst overwhelms may
// well be idle between bursts.
//
// It divides the run into ticks, and looks at the server at the start of each.
type lookout struct {
	conn *pgconn.PgConn
	tick time.Duration
	// wasIdle has what it saw at each tick. Its goroutine owns this until it is stopped.
	wasIdle map[int]bool
	// lateChange has by how many the number of late transactions rose at each tick.
	lateChange map[int]int
	// stop ends the looking, and waits for that. It may be called at any time, and again.
	stop func()
}

// isIdleSQL counts a process as working unless it waits for its client or sleeps.
// So a wait for a lock or the disk is work, and so is a state that the user may not see.
const isIdleSQL = `select not exists (select from pg_stat_get_activity(null)
	where datid = (select oid from pg_database where datname = current_database()) and pid <> pg_backend_pid()
	and coalesce(wait_event, '') not in ('ClientRead', 'PgSleep'))`

// newLookout connects for a trial of about the given length.
func newLookout(ctx context.Context, config *pgconnect.Config, length time.Duration) (*lookout, error) {
	// More looks would take processor time from the server that is measured.
	const (
		looksInATrial = 200
		shortestTick  = 10 * time.Millisecond
	)
	conn, err := pgconnect.Connect(ctx, config)
	if err != nil {
		return nil, err
	}
	l := &lookout{conn: conn, tick: max(length/looksInATrial, shortestTick), wasIdle: map[int]bool{}, lateChange: map[int]int{}}
	l.stop = func() {}
	// A session's first query loads its caches, which should not happen during the trial.
	_, _ = l.look() // A server that does not answer is never called idle.
	return l, nil
}

func (l *lookout) look() (isIdle bool, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), askLimit)
	defer cancel()
	results, err := l.conn.Exec(ctx, server.Marked(isIdleSQL)).ReadAll()
	if err != nil {
		return false, err
	}
	return string(results[0].Rows[0][0]) == "t", nil
}

// start begins to look, by the worker's clock.
func (l *lookout) start(worker *load.Worker) {
	ctx, cancel := context.WithCancel(worker.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			next := l.tickAfter(worker.Now())
			if !load.Pause(ctx, time.Duration(next)*l.tick-worker.Now()) {
				return
			}
			isIdle, err := l.look()
			if err != nil {
				return
			}
			l.wasIdle[next] = isIdle
		}
	}()
	l.stop = func() {
		cancel()
		<-done
	}
}

func (l *lookout) tickAfter(at time.Duration) int { return int(at/l.tick) + 1 }

// noteLate notes a time during which a transaction waited for its session or the order.
func (l *lookout) noteLate(from, to time.Duration) {
	if first, end := l.tickAfter(from), l.tickAfter(to); first < end {
		l.lateChange[first]++
		l.lateChange[end]--
	}
}

// sawIdleServer reports whether the server was idle at most of the ticks at which
// a transaction was late. A tick without a look counts as busy.
func (l *lookout) sawIdleServer() bool {
	const fewestTicks = 10
	lastTick := 0
	for tick := range l.lateChange {
		lastTick = max(lastTick, tick)
	}
	var late, lateTicks, idleTicks int
	for tick := range lastTick {
		if late += l.lateChange[tick]; late == 0 {
			continue
		}
		lateTicks++
		if l.wasIdle[tick] {
			idleTicks++
		}
	}
	return lateTicks >= fewestTicks && 2*idleTicks > lateTicks
}

func (l *lookout) close() {
	l.stop()
	ctx, cancel := context.WithTimeout(context.Background(), askLimit)
	defer cancel()
	_ = l.conn.Close(ctx) // It has changed nothing.
}
