package client

import (
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/pkg/load"
)

// An usher keeps the clients of one thread to the turns of an interleaved run.
// It is a task beside theirs. When a turn is up, it waits until no client is in
// a transaction, and then blocks the whole thread until the next turn.
type usher struct {
	worker *load.Worker
	task   sched.Task // nil until it has started

	clients  int           // that have not finished
	admitted int           // those that are in a transaction, or between two without a pause
	waiting  []sched.Task  // for the next turn
	turns    int           // that have ended
	overtime time.Duration // for which clients stayed admitted after the turn's end, in all
}

// run is the usher's task.
func (u *usher) run(task sched.Task) {
	u.task = task
	for u.awaitDrain() {
		idleSince := u.worker.TurnEnd() + u.overtime/time.Duration(u.clients)
		u.overtime = 0
		if !u.worker.PassTurn(idleSince) {
			return // The interrupt wakes the clients.
		}
		u.turns++
		for _, client := range u.waiting {
			client.Wake()
		}
		u.waiting = u.waiting[:0]
	}
}

// awaitDrain waits until the turn is up and no client is admitted. It reports
// false if the thread needs no further turn.
func (u *usher) awaitDrain() bool {
	for u.clients > 0 {
		until := u.worker.TurnEnd()
		if u.worker.Now() >= until {
			if u.admitted == 0 {
				return true
			}
			until = sched.Never
		}
		if !u.task.Park(until) {
			return false
		}
	}
	return false
}

func (u *usher) wake() {
	if u.task != nil {
		u.task.Wake()
	}
}

// withUsher returns the bodies of a thread's clients, with an usher's if the run takes turns.
func (t *Thread) withUsher(bodies []func(sched.Task)) []func(sched.Task) {
	t.usher = nil
	if !t.worker.Interleaved() {
		return bodies
	}
	t.usher = &usher{worker: t.worker, clients: len(bodies)}
	return append(slices.Clip(bodies), t.usher.run)
}

// admit waits until the client may start a transaction, and reports false if the
// run was interrupted. The run must have an usher.
func (c *Client) admit() bool {
	u := c.usher
	for c.worker.Now() >= c.worker.TurnEnd() {
		c.stepOut()
		c.waited = true
		u.waiting = append(u.waiting, c.task)
		for turns := u.turns; turns == u.turns; {
			if !c.task.Park(sched.Never) {
				return false
			}
		}
	}
	if !c.isAdmitted {
		c.isAdmitted = true
		u.admitted++
		// The portable driver has put any earlier deadline on the wall clock, which
		// did not stop between the turns.
		c.task.SetDeadline(sched.Never)
	}
	return true
}

// stepOut lets the turn end without this client.
func (c *Client) stepOut() {
	if !c.isAdmitted {
		return
	}
	u := c.usher
	c.isAdmitted = false
	u.admitted--
	if overtime := c.worker.Now() - c.worker.TurnEnd(); overtime >= 0 {
		u.overtime += overtime
		if u.admitted == 0 {
			u.wake()
		}
	}
}

// leaveTurns tells the usher, if there is one, that the client has finished.
func (c *Client) leaveTurns() {
	if c.usher == nil {
		return
	}
	c.stepOut()
	c.usher.clients--
	if c.usher.clients == 0 {
		c.usher.wake()
	}
}

// rest is sleep for a client that has no transaction open, and so need not hold
// up the end of a turn. It returns during one of the run's turns.
func (c *Client) rest(until time.Duration) bool {
	if c.usher == nil {
		return c.sleep(until)
	}
	c.stepOut()
	// A sleep on the portable driver goes by the wall clock, and so may end early.
	for c.worker.Now() < until {
		if !c.sleep(until) {
			return false
		}
	}
	return c.admit()
}

// Fork returns a thread that goes on with this one's random numbers, and shares nothing with it.
func (t *Thread) Fork() *Thread { return NewThread(t.choice, t.throttle) }
