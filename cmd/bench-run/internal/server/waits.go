package server

import (
	"strconv"
	"sync"
	"time"
)

const (
	// sessionsPrefix begins the metric of the sessions that have one wait event.
	sessionsPrefix = "active_sessions:"

	// waitsSQL counts the database's sessions and their parallel workers by wait event. A
	// session that is idle in a transaction waits for its client, and that is part of the latency.
	waitsSQL = `select coalesce(wait_event_type || '/' || wait_event, 'CPU'), count(*) from pg_stat_activity
		where datname = current_database() and backend_type in ('client backend', 'parallel worker') and state <> 'idle'
		and strpos(query, '` + ownMark + `') = 0 group by 1`
)

// waitSamples add up the answers to waitsSQL in one run. They are safe for concurrent use.
type waitSamples struct {
	lock   sync.Mutex
	all    waitTally
	recent waitTally          // since recentSessions
	latest map[string]float64 // what that returned
}

// A waitTally is the sessions that some samples saw together, by wait event.
type waitTally struct {
	samples  float64
	sessions map[string]float64
}

func newWaitTally() waitTally { return waitTally{sessions: map[string]float64{}} }

func newWaitSamples() *waitSamples { return &waitSamples{all: newWaitTally(), recent: newWaitTally()} }

// add takes the rows of one sample.
func (w *waitSamples) add(rows [][]string) {
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, tally := range []*waitTally{&w.all, &w.recent} {
		tally.samples++
		for _, row := range rows {
			count, _ := strconv.ParseFloat(row[1], 64) // count(*) is a number
			tally.sessions[row[0]] += count
		}
	}
}

// recentSessions returns, as metrics, the mean number of sessions in each wait
// event since the last call. A wait that is over is zero, and not unknown.
func (w *waitSamples) recentSessions() map[string]float64 {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.recent.samples == 0 {
		return w.latest // A run's last reading may follow the one before at once.
	}
	metrics := map[string]float64{}
	for event := range w.all.sessions {
		metrics[sessionsPrefix+event] = w.recent.sessions[event] / w.recent.samples
	}
	w.recent = newWaitTally()
	w.latest = metrics
	return metrics
}

// seconds estimates the time that sessions spent in each wait event during a run of some length.
func (w *waitSamples) seconds(length time.Duration) map[string]float64 {
	w.lock.Lock()
	defer w.lock.Unlock()
	seconds := map[string]float64{}
	for event, seen := range w.all.sessions {
		seconds[event] = seen / w.all.samples * length.Seconds()
	}
	return seconds
}
