package replay

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/server"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

const (
	// firstCheck is how long a query runs before the watchdog asks whether it waits
	// for a lock. It asks again each time that the query's age has doubled.
	firstCheck = 5 * time.Millisecond
	// routineCheck is the same for a query that keeps nobody waiting, and the
	// longest time between two checks.
	routineCheck = time.Second
	// blindLimit is how much longer than in the log a query may keep others
	// waiting, if the server cannot say why. That is so behind a pooler.
	blindLimit = time.Second
	// askLimit is how long the server gets to answer the watchdog.
	askLimit = 5 * time.Second
)

// A watchdog ends the waits that would never end.
//
// The log's order is not always one in which statements can finish. A lane may
// wait for the order while it holds a lock for which the step before it waits.
// The server cannot see that cycle, so the watchdog asks who blocks whom, and
// lets the holder go ahead.
type watchdog struct {
	*player
	task sched.Task
	conn *pgconn.PgConn
	// isAlert is set while it looks often, because some lane waits for the order.
	isAlert bool
}

func newWatchdog(ctx context.Context, p *player) (*watchdog, error) {
	conn, err := pgconnect.Connect(ctx, p.database.ForSetup)
	if err != nil {
		return nil, err
	}
	return &watchdog{player: p, conn: conn}, nil
}

func (w *watchdog) close() {
	ctx, cancel := context.WithTimeout(context.Background(), askLimit)
	defer cancel()
	_ = w.conn.Close(ctx) // It has changed nothing.
}

// alert tells the watchdog that a lane has begun to wait for the order.
func (w *watchdog) alert() {
	if !w.isAlert {
		w.isAlert = true
		w.task.Wake()
	}
}

func (w *watchdog) run(task sched.Task) {
	w.task = task
	for w.playing > 0 {
		pause := routineCheck
		if w.isAlert {
			pause = firstCheck / 2
		}
		if !task.Park(w.worker.Now() + pause) {
			return
		}
		if w.isCheckDue() {
			w.check()
		}
	}
}

// isCheckDue reports whether some query has taken suspiciously long.
func (w *watchdog) isCheckDue() bool {
	now := w.worker.Now()
	isDue := false
	w.isAlert = false
	for _, l := range w.lanes {
		w.isAlert = w.isAlert || l.activity == awaitsOrder
		if l.activity != awaitsServer || now < l.nextCheck {
			continue
		}
		// A commit mostly waits for the disk, and hardly ever for a lock.
		const slowCommit = 100 * time.Millisecond
		age := now - l.sent
		step := l.queue[0]
		isSuspect := len(l.waiters) > 0 && (age >= slowCommit || step.IsOrdered() || !step.Ends)
		if isSuspect || age >= routineCheck {
			l.nextCheck = now + min(age, routineCheck)
			isDue = true
		}
	}
	return isDue
}

// A sighting is a query that was running when the server was asked.
type sighting struct {
	lane *lane
	sent time.Duration
	// isKnown is set if the server knew its process.
	isKnown bool
	// blockers are the lanes for whose locks it waits, and hasOutsider is set if others block it.
	blockers    []*lane
	hasOutsider bool
}

func (w *watchdog) check() {
	running := map[uint32]*sighting{}
	lanesByPID := map[uint32]*lane{}
	for _, l := range w.lanes {
		if l.conn != nil {
			lanesByPID[l.conn.PID] = l
		}
		if l.activity == awaitsServer {
			running[l.conn.PID] = &sighting{lane: l, sent: l.sent}
		}
	}
	for pid, blockers := range w.askForBlockers(running) {
		s := running[pid]
		s.isKnown = true
		for _, blocker := range blockers {
			if l := lanesByPID[blocker]; l != nil {
				s.blockers = append(s.blockers, l)
			} else {
				s.hasOutsider = true
			}
		}
	}
	// The lanes have gone on meanwhile.
	stillRunning := map[*lane]*sighting{}
	for _, s := range running {
		if s.lane.activity == awaitsServer && s.lane.sent == s.sent {
			stillRunning[s.lane] = s
		}
	}
	var hopeless []uint32
	for _, s := range stillRunning {
		if !w.unblock(s, stillRunning) {
			hopeless = append(hopeless, s.lane.conn.PID)
		}
	}
	for _, pid := range hopeless {
		w.tally.lockedOut++
		w.ask(fmt.Sprintf("select pg_cancel_backend(%d)", pid))
	}
}

// unblock does what it can for a query, and reports false if only cancelling it would end its wait.
func (w *watchdog) unblock(s *sighting, running map[*lane]*sighting) bool {
	step := s.lane.queue[0]
	logged := step.End - step.Start
	now := w.worker.Now()
	if !s.isKnown && now-s.sent > logged+blindLimit {
		for _, waiter := range s.lane.waiters {
			w.excuse(waiter)
		}
	}
	mayEnd := !s.hasOutsider
	for _, holder := range s.blockers {
		switch {
		case holder.activity == awaitsOrder && w.waitsFor(holder, s.lane, running, map[*lane]bool{}):
			w.excuse(holder)
			// The holder's next query may well close the same cycle.
			s.lane.nextCheck = now
		case holder.activity == awaitsSteps:
			mayEnd = w.feeder.widen() && mayEnd
		}
	}
	if mayEnd {
		s.lane.lockedOutSince = 0
		return true
	}
	s.lane.lockedOutSince = cmp.Or(s.lane.lockedOutSince, now)
	return now-s.lane.lockedOutSince < logged+w.options.Grace
}

// waitsFor reports whether one lane waits for another, through any order and locks.
func (w *watchdog) waitsFor(from, to *lane, running map[*lane]*sighting, seen map[*lane]bool) bool {
	if from == to {
		return true
	}
	if seen[from] {
		return false
	}
	seen[from] = true
	if from.activity == awaitsOrder && !from.excused && !w.linker.IsOver(from.awaited) {
		return w.waitsFor(w.lanes[from.awaited.Lane], to, running, seen)
	}
	if s := running[from]; s != nil {
		for _, holder := range s.blockers {
			if w.waitsFor(holder, to, running, seen) {
				return true
			}
		}
	}
	return false
}

// excuse lets a lane's current query go ahead of its order.
func (w *watchdog) excuse(l *lane) {
	if l.activity == awaitsOrder && !l.excused {
		l.excused = true
		w.tally.releases++
		l.wake()
	}
}

// askForBlockers returns the processes that block each of some. One that the
// server does not know has no entry.
func (w *watchdog) askForBlockers(running map[uint32]*sighting) map[uint32][]uint32 {
	var pids []string
	for pid := range running {
		pids = append(pids, strconv.Itoa(int(int32(pid))))
	}
	// pg_blocking_pids stops all locking for a moment, so it is called only for those that wait.
	rows := w.ask(`select pid, case when wait_event_type is null and state is not null then '' else
		array_to_string(pg_blocking_pids(pid) || pg_safe_snapshot_blocking_pids(pid), ' ') end
		from pg_stat_get_activity(null) where pid = any ('{` + strings.Join(pids, ",") + `}'::int[])`)
	blockers := map[uint32][]uint32{}
	for _, row := range rows {
		var numbers []uint32
		for _, word := range strings.Fields(string(row[0]) + " " + string(row[1])) {
			number, _ := strconv.ParseUint(word, 10, 32) // The server's pids are numbers.
			numbers = append(numbers, uint32(number))
		}
		blockers[numbers[0]] = numbers[1:]
	}
	return blockers
}

// ask runs a query while the lanes go on. Without an answer it returns no rows,
// and the watchdog goes by time alone.
func (w *watchdog) ask(sql string) (rows [][][]byte) {
	w.task.Offload(func() {
		ctx, cancel := context.WithTimeout(w.worker.Context(), askLimit)
		defer cancel()
		if w.conn.IsClosed() {
			conn, err := pgconnect.Connect(ctx, w.database.ForSetup)
			if err != nil {
				return
			}
			w.conn = conn
		}
		if results, err := w.conn.Exec(ctx, server.Marked(sql)).ReadAll(); err == nil {
			rows = results[0].Rows
		}
	})
	return rows
}
