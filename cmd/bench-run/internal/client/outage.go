package client

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// An Outage lasts from the first sign of a lost connection until a
// transaction has succeeded on a new one. Where the sign is silence, it began
// with the transaction or the attempt to connect that got no answer.
type Outage struct {
	Start   time.Duration
	End     time.Duration // 0 if the run ended first
	Refused bool          // an attempt to reconnect failed
}

// Outages merges the clients' losses into outages of the service.
type Outages struct {
	lock     sync.Mutex // guards list and latestID
	list     []Outage
	latestID string // random, so that no other shard has it

	// Every success reads these, without the lock.
	open  atomic.Bool  // the latest outage has not ended
	count atomic.Int64 // the length of list
}

// List returns the outages of a run that has ended.
func (o *Outages) List() []Outage { return o.list }

// lost notes a lost connection. One that has not worked since the latest
// outage began was lost in that outage, however late its client finds out.
// outlived is what succeeded last returned for the connection.
func (o *Outages) lost(run *load.Run, outlived int64, since time.Duration, cause string) {
	o.lock.Lock()
	defer o.lock.Unlock()
	if outlived == o.count.Load() {
		o.begin(run, since, cause)
	}
}

// refused notes a failed attempt to connect.
func (o *Outages) refused(run *load.Run, since time.Duration, cause string) {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.begin(run, since, cause)
	o.list[len(o.list)-1].Refused = true
}

// begin starts an outage, unless one is open. The caller holds the lock.
func (o *Outages) begin(run *load.Run, since time.Duration, cause string) {
	if o.open.Load() {
		return
	}
	if len(o.list) > 0 {
		since = max(since, o.list[len(o.list)-1].End)
	}
	o.list = append(o.list, Outage{Start: since})
	o.open.Store(true)
	o.count.Add(1)
	o.latestID = rand.Text()[:8]
	run.Emit(stream.Event{Kind: stream.EventConnectionLost, Outage: o.latestID, Message: cause, DurationMicros: (run.Now() - since).Microseconds()})
}

// succeeded notes a successful transaction on a connection, and returns how
// many outages that connection is now known to have outlived. Only a
// connection that was opened during an outage can end it: a server that is
// shutting down still answers on some of the old ones.
func (o *Outages) succeeded(run *load.Run, connectedAt time.Duration) int64 {
	if !o.open.Load() {
		return o.count.Load()
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	if outage := &o.list[len(o.list)-1]; o.open.Load() {
		if connectedAt < outage.Start {
			return o.count.Load() - 1
		}
		outage.End = run.Now()
		o.open.Store(false)
		run.Emit(stream.Event{Kind: stream.EventConnectionBack, Outage: o.latestID, DurationMicros: (outage.End - outage.Start).Microseconds()})
	}
	return o.count.Load()
}
