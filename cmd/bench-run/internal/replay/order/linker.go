package order

import (
	"slices"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// A Mark is one step of one lane. A lane's steps are numbered from 1.
type Mark struct {
	Lane int
	Step int64
}

// A history is the events of one subject, in order. Those at its front that are
// over have been dropped.
type history struct {
	marks   []Mark
	dropped int64
}

// A Wait is for the events that one subject had when a step was linked.
type Wait struct {
	history *history
	count   int64
}

// A Linker gives steps their waits, and follows the lanes' progress. It is not
// safe for concurrent use.
type Linker struct {
	lanes     []linkedLane
	histories map[subject]*history
	// definitions is the history that every query waits for.
	definitions *history
	sweepAt     int
	// running are long queries that have been linked, but had not ended at this place in the log.
	running []runningQuery
}

type linkedLane struct {
	linked   int64
	finished int64
	// These belong to the open transaction.
	atCommit     map[subject]bool
	commitAwaits map[subject]bool
}

type runningQuery struct {
	step *Step
	mark Mark
}

const (
	fewestToSweep = 1 << 14
	// mostSubjects bounds the memory of a huge transaction. Its further rows count as any.
	mostSubjects = 1024
)

// NewLinker returns a linker for so many lanes.
func NewLinker(lanes int) *Linker {
	l := &Linker{lanes: make([]linkedLane, lanes), histories: map[subject]*history{}, definitions: &history{}, sweepAt: fewestToSweep}
	for i := range l.lanes {
		l.lanes[i].atCommit = map[subject]bool{}
		l.lanes[i].commitAwaits = map[subject]bool{}
	}
	return l
}

// Link takes the planner's next step, and returns what it must wait for.
func (l *Linker) Link(step *Step) []Wait {
	l.endRunning(step)
	lane := &l.lanes[step.Lane]
	lane.linked++
	if step.Kind != trace.Query {
		return nil
	}
	waits := l.appendWait(nil, l.definitions)
	mark := Mark{Lane: step.Lane, Step: lane.linked}
	if f := step.footprint; f != nil {
		for _, s := range f.awaits {
			// Whoever came to a row since the transaction locked it is waiting for that lock.
			isOwnLock := s.reach == oneKey && s.topic != added && lane.atCommit[s]
			if !isOwnLock {
				waits = l.appendWait(waits, l.histories[s])
			}
		}
		if f.isBarrier {
			waits = l.appendWait(waits, l.everything(step.Lane))
		}
		for _, s := range f.commitAwaits {
			lane.awaitAtCommit(s)
		}
	}
	if step.Ends && len(lane.commitAwaits) > 0 {
		for s := range lane.commitAwaits {
			waits = l.appendWait(waits, l.histories[s])
		}
		clear(lane.commitAwaits)
	}

	l.addDraws(step, mark)
	if step.isLong() {
		l.running = append(l.running, runningQuery{step: step, mark: mark})
	} else {
		l.addEnd(step, mark)
	}
	return waits
}

func (l *Linker) appendWait(waits []Wait, h *history) []Wait {
	if h == nil || len(h.marks) == 0 {
		return waits
	}
	return append(waits, Wait{history: h, count: h.dropped + int64(len(h.marks))})
}

// everything returns a history of the latest step of each other lane, but for
// the long queries that are still running.
func (l *Linker) everything(ownLane int) *history {
	all := &history{}
	for i := range l.lanes {
		mark := Mark{Lane: i, Step: l.lanes[i].linked}
		if slices.ContainsFunc(l.running, func(q runningQuery) bool { return q.mark == mark }) {
			mark.Step--
		}
		if i != ownLane {
			all.marks = append(all.marks, mark)
		}
	}
	return all
}

// endRunning adds the ends of the long queries that the log has before a step.
func (l *Linker) endRunning(next *Step) {
	l.running = slices.DeleteFunc(l.running, func(q runningQuery) bool {
		hasEnded := q.step.Lane == next.Lane || q.step.Position < next.place
		if hasEnded {
			l.addEnd(q.step, q.mark)
		}
		return hasEnded
	})
}

// addDraws adds a query to its sequences' histories. Even a long one draws at its start.
func (l *Linker) addDraws(step *Step, mark Mark) {
	if step.footprint == nil {
		return
	}
	for _, s := range step.footprint.atEnd {
		if s.topic == drawn {
			l.add(s, mark)
		}
	}
}

// addEnd adds the events that a query's end makes.
func (l *Linker) addEnd(step *Step, mark Mark) {
	lane := &l.lanes[step.Lane]
	if f := step.footprint; f != nil {
		for _, s := range f.atEnd {
			if s.topic != drawn {
				l.add(s, mark)
			}
		}
		for _, s := range f.atCommit {
			lane.remember(s)
		}
		// Only the fact that it has one is needed from now on.
		*f = footprint{}
	}
	if step.Ends && len(lane.atCommit) > 0 {
		for s := range lane.atCommit {
			l.add(s, mark)
		}
		clear(lane.atCommit)
	}
}

// awaitAtCommit notes a subject for which the transaction's end waits.
func (lane *linkedLane) awaitAtCommit(s subject) {
	if s.reach == oneKey && len(lane.commitAwaits) >= mostSubjects {
		s = subject{table: s.table, topic: s.topic, reach: everyEvent}
	}
	lane.commitAwaits[s] = true
}

// remember notes a subject for which the transaction's end is an event.
func (lane *linkedLane) remember(s subject) {
	if s.reach == oneKey && len(lane.atCommit) >= mostSubjects {
		s = subject{table: s.table, topic: s.topic, reach: unknownRows}
	}
	lane.atCommit[s] = true
}

func (l *Linker) add(s subject, mark Mark) {
	h := l.histories[s]
	switch {
	case s.topic == defined:
		h = l.definitions
	case h == nil:
		l.sweep()
		h = &history{}
		l.histories[s] = h
	}
	l.trim(h)
	if len(h.marks) == 0 || h.marks[len(h.marks)-1] != mark {
		h.marks = append(h.marks, mark)
	}
}

// sweep forgets the subjects whose events are all over, whenever there are twice as many as before.
func (l *Linker) sweep() {
	if len(l.histories) < l.sweepAt {
		return
	}
	for s, h := range l.histories {
		if l.trim(h); len(h.marks) == 0 {
			delete(l.histories, s)
		}
	}
	l.sweepAt = max(2*len(l.histories), fewestToSweep)
}

func (l *Linker) trim(h *history) {
	for len(h.marks) > 0 && l.IsOver(h.marks[0]) {
		h.marks = h.marks[1:]
		h.dropped++
	}
}

// Finish notes that a lane's next step is over.
func (l *Linker) Finish(lane int) { l.lanes[lane].finished++ }

// IsOver reports whether a step has finished.
func (l *Linker) IsOver(mark Mark) bool { return l.lanes[mark.Lane].finished >= mark.Step }

// Blocker returns a step that keeps a wait from being over, or false if none
// does. It is the latest, since the others will mostly be over before it.
func (l *Linker) Blocker(w Wait) (Mark, bool) {
	h := w.history
	l.trim(h)
	for i := w.count - h.dropped - 1; i >= 0; i-- {
		if !l.IsOver(h.marks[i]) {
			return h.marks[i], true
		}
	}
	return Mark{}, false
}
