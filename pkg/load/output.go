package load

import (
	"io"
	"sync"
)

// maxBacklog is how many bytes may wait for a slow reader before transactions
// are folded. Folded, a run adds a few kilobytes a second.
const maxBacklog = 8 << 20

// An output queues whole lines for a goroutine that writes them, so that a
// slow reader holds up nothing else. A nil output discards them.
type output struct {
	lock    sync.Mutex
	queued  []byte
	writing int // bytes that the goroutine has taken but not yet written
	closed  bool
	err     error

	wake chan struct{}
	done chan struct{}
}

func newOutput(w io.Writer, failed func(error)) *output {
	o := &output{wake: make(chan struct{}, 1), done: make(chan struct{})}
	go o.drain(w, failed)
	return o
}

func (o *output) write(lines []byte) {
	if o == nil || len(lines) == 0 {
		return
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.err == nil && !o.closed { // a stuck worker can outlive the producer
		o.queued = append(o.queued, lines...)
		nudge(o.wake)
	}
}

// nudge wakes the goroutine that waits on a channel of capacity one.
func nudge(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// backlog returns the number of bytes that the reader has not taken yet.
func (o *output) backlog() int {
	o.lock.Lock()
	defer o.lock.Unlock()
	return len(o.queued) + o.writing
}

func (o *output) drain(w io.Writer, failed func(error)) {
	defer close(o.done)
	var lines []byte
	for range o.wake {
		o.lock.Lock()
		lines, o.queued = o.queued, lines[:0]
		o.writing = len(lines)
		o.lock.Unlock()
		if len(lines) == 0 {
			continue
		}
		_, err := w.Write(lines)
		o.lock.Lock()
		o.writing, o.err = 0, err
		o.lock.Unlock()
		if err != nil {
			failed(err)
			return
		}
	}
}

// close takes no more lines. The returned channel is closed once the queue is
// empty or writing has failed.
func (o *output) close() <-chan struct{} {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.closed = true
	close(o.wake)
	return o.done
}
