package replay

import (
	"errors"
	"io"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/replay/order"
	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/internal/trace"
)

const (
	// windowBytes is how much of the trace waits in the lanes. A session can get
	// only that far ahead of the slowest.
	windowBytes = 16 << 20
	// mostWindowBytes is how far the window grows to reach the end of a
	// transaction for whose locks others wait.
	mostWindowBytes = 64 << 20

	batchBytes    = 128 << 10
	queuedBatches = 8
)

// A feeder reads the trace on a goroutine of its own, and hands the steps to the lanes.
type feeder struct {
	player  *player
	task    sched.Task
	batches chan batch
	stop    chan struct{}

	// held is the size of the steps in the lanes, and window is its limit.
	held   int
	window int
	ended  bool
	// starved is how long the lanes had next to nothing, because reading was too slow.
	starved time.Duration
}

// A batch is the next steps, and then what ended the reading, if anything did.
type batch struct {
	steps []*order.Step
	err   error
}

func newFeeder(p *player) (*feeder, error) {
	reader, err := trace.OpenFolder(p.options.Replay.Folder)
	if err != nil {
		return nil, err
	}
	if reader.Header.Totals != p.header.Totals || len(reader.Header.Shapes) != len(p.header.Shapes) {
		reader.Close()
		return nil, errors.New("the trace has been replaced since the experiment began")
	}
	f := &feeder{player: p, batches: make(chan batch, queuedBatches), stop: make(chan struct{}), window: windowBytes}
	go func() {
		defer reader.Close()
		f.read(order.NewPlanner(reader, p.catalog))
	}()
	return f, nil
}

func (f *feeder) read(planner *order.Planner) {
	for {
		var next batch
		for size := 0; size < batchBytes; {
			var step *order.Step
			if step, next.err = planner.Next(); next.err != nil {
				break
			}
			next.steps = append(next.steps, step)
			size += step.Size()
		}
		select {
		case f.batches <- next:
		case <-f.stop:
			return
		}
		if next.err != nil {
			return
		}
	}
}

func (f *feeder) close() { close(f.stop) }

// fill fills the window before the run starts, so that a burst of reading cannot
// delay the first transactions. Without pauses nothing is due, and a little will do.
func (f *feeder) fill() error {
	wanted := f.window
	if !f.player.isPaced() {
		wanted = queuedBatches * batchBytes
	}
	for !f.ended && f.held < wanted {
		if err := f.hand(<-f.batches); err != nil {
			return err
		}
	}
	return nil
}

// run keeps the window full.
func (f *feeder) run(task sched.Task) {
	f.task = task
	p := f.player
	for !f.ended && p.playing > 0 && !p.isStopped() {
		if f.held >= f.window {
			task.Park(sched.Never)
			continue
		}
		if err := f.hand(f.receive()); err != nil {
			p.abort(err)
		}
		task.Yield()
	}
}

func (f *feeder) receive() (next batch) {
	select {
	case next = <-f.batches:
		return next
	default:
	}
	started := f.player.worker.Now()
	f.task.Offload(func() { next = <-f.batches })
	if f.held < batchBytes {
		f.starved += f.player.worker.Now() - started
	}
	return next
}

// hand gives a batch's steps to their lanes.
func (f *feeder) hand(next batch) error {
	p := f.player
	for _, step := range next.steps {
		f.held += step.Size()
		p.lanes[step.Lane].add(linkedStep{Step: step, waits: p.linker.Link(step)})
	}
	if !errors.Is(next.err, io.EOF) {
		return next.err
	}
	f.ended = true
	for _, l := range p.lanes {
		l.wake()
	}
	return nil
}

// release frees the room of a step that has left its lane.
func (f *feeder) release(step *order.Step) {
	f.held -= step.Size()
	if f.held < f.window {
		f.task.Wake()
	}
}

// widen lets more of the trace in, and reports false if the window is at its limit.
func (f *feeder) widen() bool {
	if f.held < f.window {
		return true // More is on its way.
	}
	if f.window >= mostWindowBytes {
		return false
	}
	f.window += windowBytes
	f.task.Wake()
	return true
}
