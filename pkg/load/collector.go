package load

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

const (
	collectInterval = 100 * time.Millisecond
	// A quiet stream gets a heartbeat, by which readers close their windows.
	heartbeatInterval = 500 * time.Millisecond
)

// A collector moves the workers' records into the stream and the result.
type collector struct {
	run    *Run
	result *Result

	buffers   [][]byte   // by worker: what to give it at the next exchange
	emptied   [][]*tally // likewise
	pending   map[int64]*tally
	spare     []*tally
	folding   bool
	lastWrite time.Time // by the wall clock, which goes on between turns

	reported int64 // whole seconds given to Spec.OnSecond
	second   stats.Summary
}

// startCollector collects until the returned function is called, after the
// workers have returned.
func (r *Run) startCollector(result *Result) (finish func()) {
	c := &collector{run: r, result: result, lastWrite: time.Now(), pending: map[int64]*tally{},
		buffers: make([][]byte, len(r.workers)), emptied: make([][]*tally, len(r.workers))}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(collectInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
			case <-r.hurry:
			case <-stop:
				return
			}
			now := r.Now()
			c.collect(int64(now / time.Second))
			c.heartbeat()
		}
	}()
	return func() {
		close(stop)
		<-stopped
		c.collect(math.MaxInt64)
	}
}

// collect passes on all lines, and the tallies of the seconds before the given one.
func (c *collector) collect(before int64) {
	writeLines := c.readerKeepsUp()
	for i, worker := range c.run.workers {
		c.buffers[i], c.emptied[i] = worker.exchange(before, writeLines, c.buffers[i], c.emptied[i])
		if lines := c.buffers[i]; len(lines) > 0 {
			c.run.producer.stdout.write(lines)
			c.lastWrite = time.Now()
		}
		for _, closed := range c.emptied[i] {
			c.pendingTally(closed.second).absorb(closed)
		}
	}
	for _, second := range slices.Sorted(maps.Keys(c.pending)) {
		if second < before {
			c.reportSeconds(second)
			c.publish(c.pending[second])
			c.spare = append(c.spare, c.pending[second])
			delete(c.pending, second)
		}
	}
	c.reportSeconds(before)
}

// readerKeepsUp reports whether transactions may be written as lines. Once it
// has fallen behind, the reader must catch up by half before lines resume.
func (c *collector) readerKeepsUp() bool {
	if !c.run.wantsLines() {
		return false
	}
	backlog := c.run.producer.stdout.backlog()
	c.folding = backlog > maxBacklog || c.folding && backlog > maxBacklog/2
	return !c.folding
}

func (c *collector) pendingTally(second int64) *tally {
	if c.pending[second] == nil {
		if last := len(c.spare) - 1; last >= 0 {
			c.pending[second], c.spare = c.spare[last], c.spare[:last]
		} else {
			c.pending[second] = newTally(c.run.spec)
		}
		c.pending[second].second = second
	}
	return c.pending[second]
}

// absorb moves everything from other into t.
func (t *tally) absorb(other *tally) {
	move(t.written, other.written)
	move(t.folded, other.folded)
	move(t.steps, other.steps)
}

func move(to, from []stats.Summary) {
	for i := range from {
		if from[i].Total() > 0 {
			to[i].Merge(&from[i])
			from[i].Reset()
		}
	}
}

// publish writes a second's windows and moves its samples into the result. A
// second can come twice, if a worker was slow to record; windows add up.
func (c *collector) publish(t *tally) {
	p, spec := c.run.producer, c.run.spec
	for name := range t.folded {
		if t.folded[name].Total() > 0 && p.stdout != nil {
			p.stdout.write(c.windowLine(t.second, &t.folded[name], Step{Name: name}))
			if c.run.wantsLines() {
				p.warnings.Warn(warning.New(warning.SlowReader, "", "the stream's reader is not keeping up: transactions are folded into one-second windows "+
					"until it does; no sample is lost"))
			}
		}
	}
	move(t.written, t.folded)
	for name := range t.written {
		c.second.Merge(&t.written[name])
		if t.written[name].Total() > 0 && p.archive != nil {
			p.archive.write(c.windowLine(t.second, &t.written[name], Step{Name: name}))
		}
	}
	for step := range t.steps {
		if t.steps[step].Total() > 0 && (p.stdout != nil || p.archive != nil) {
			p.write(c.windowLine(t.second, &t.steps[step], spec.Steps[step]))
		}
	}
	move(c.result.Names, t.written)
	move(c.result.Steps, t.steps)
}

func (c *collector) windowLine(second int64, summary *stats.Summary, of Step) []byte {
	start := time.Duration(second) * time.Second
	length := time.Second
	if end := time.Duration(c.run.end.Load()); end > 0 {
		length = min(length, end-start)
	}
	window := summary.Window()
	window.Run, window.Name, window.Step = c.run.id, c.run.spec.Names[of.Name], of.Label
	window.StartMicros, window.DurationMicros = c.run.UnixMicros(start), length.Microseconds()
	return window.AppendLine(nil)
}

// reportSeconds calls Spec.OnSecond for the whole seconds before the given one.
func (c *collector) reportSeconds(before int64) {
	if end := c.run.end.Load(); end > 0 {
		before = min(before, end/int64(time.Second))
	}
	for c.reported < before {
		c.reported++
		if c.run.spec.OnSecond != nil {
			c.run.spec.OnSecond(time.Duration(c.reported)*time.Second, &c.second)
		}
		c.second.Reset()
	}
}

func (c *collector) heartbeat() {
	if now := time.Now(); now.Sub(c.lastWrite) >= heartbeatInterval {
		beat := stream.Sample{Run: c.run.id, TimeMicros: c.run.stamp(), Source: stream.SourceGenerator}
		c.run.producer.stdout.write(beat.AppendLine(nil))
		c.lastWrite = now
	}
}
