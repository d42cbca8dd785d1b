// Package order works out which statements of a trace must wait for which, so
// that a replay writes what the original wrote.
//
// A [Planner] reads a trace and puts its events into one order in which they
// can finish. It notes what each query touches, with the help of the database's
// [Catalog]. A [Linker] takes those steps in that order, and gives each the
// earlier ones that it must wait for:
//
//   - A write or a row lock waits for the earlier writes that may concern its
//     rows, and for their commits. Rows are told apart by their primary keys.
//   - Inserts that draw from one sequence keep their order.
//   - A child row waits for its parent.
//   - An insert and a write that searches its table keep their order, unless they
//     name different parent rows.
//   - A change of the schema waits for everything, and everything waits for it.
//   - A plain read waits for nothing else.
//
// A step only ever waits for earlier steps, so the waits alone cannot deadlock.
// They can together with the server's locks, which the caller must look out for.
package order

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/internal/trace"
)

const (
	// The planner holds this much of the trace, in which it can move steps.
	lookaheadSteps = 4096
	lookaheadBytes = 16 << 20

	// clockStep is the rounding of a log's times.
	clockStep = time.Millisecond
	// longQuery is the length from which a query takes its place where it began.
	// At the place where it ended, it would first wait for its own length.
	longQuery = 100 * time.Millisecond
	// spareLanes let the next session connect while others are still open.
	spareLanes = 4
)

// A Step is an event of the trace, on its way to being replayed.
type Step struct {
	*trace.Event
	// Lane numbers the connection. Sessions that do not overlap may share a lane,
	// one after the other.
	Lane int

	footprint *footprint // nil if it has none
	draw      *draw      // likewise
	take      *take      // likewise
	// place is the position in the log that it counts as having.
	place int64
	// endsBlock is set for a COMMIT or ROLLBACK on its own.
	endsBlock bool
}

// Size estimates the bytes that a step keeps in memory.
func (s *Step) Size() int {
	const fixed, perValue = 400, 32
	size := fixed + len(s.SQL)
	for _, value := range s.Values {
		if value != nil {
			size += perValue + len(*value)
		}
	}
	if s.footprint != nil {
		size *= 3 // The accesses repeat the values, and the footprint has keys for them.
	}
	return size
}

// IsOrdered reports whether the step writes or locks, or takes a snapshot for that.
func (s *Step) IsOrdered() bool { return s.footprint != nil }

func (s *Step) isLong() bool { return s.End-s.Start >= longQuery && !s.endsBlock }

// A Planner gives a trace's events in an order in which they can finish. Sent
// one at a time, they can still wait for the locks of an open transaction.
type Planner struct {
	reader   *trace.Reader
	catalog  *Catalog
	expander *expander

	sessions  map[int64]*plannedSession
	freeLanes []int // the one that has been free for longest is first
	counters  map[string]*counter

	pending      []*Step
	pendingBytes int
	latestPlace  int64 // of the step that was given last
	atEnd        bool
}

type plannedSession struct {
	lane     int
	surveyor surveyor
	hinter   hinter
}

// Lanes returns how many connections a replay has at most.
func Lanes(header *trace.Header) int {
	return int(min(header.Sessions, header.PeakSessions+spareLanes))
}

// NewPlanner returns the planner of a trace, for a database as it is at the start.
func NewPlanner(reader *trace.Reader, catalog *Catalog) *Planner {
	p := &Planner{
		reader:   reader,
		catalog:  catalog,
		expander: newExpander(catalog),
		sessions: map[int64]*plannedSession{},
		counters: map[string]*counter{},
	}
	for lane := range Lanes(&reader.Header) {
		p.freeLanes = append(p.freeLanes, lane)
	}
	for sequence, next := range catalog.nextIDs {
		p.counters[sequence] = &counter{next: next, isExact: true}
	}
	return p
}

// Next returns the next step, or io.EOF after the last.
func (p *Planner) Next() (*Step, error) {
	for !p.atEnd && len(p.pending) < lookaheadSteps && p.pendingBytes < lookaheadBytes {
		if err := p.read(); err != nil {
			return nil, err
		}
	}
	if len(p.pending) == 0 {
		return nil, io.EOF
	}
	p.hoist(p.rivalOfFirst())
	step := p.pending[0]
	p.pending[0] = nil
	p.pending = p.pending[1:]
	p.pendingBytes -= step.Size()
	p.latestPlace = step.place
	p.countDraws(step)
	return step, nil
}

func (p *Planner) read() error {
	event, err := p.reader.Next()
	if errors.Is(err, io.EOF) {
		p.atEnd = true
		return nil
	}
	if err != nil {
		return err
	}
	if event.Kind == trace.Open {
		if err := p.open(event.Session); err != nil {
			return err
		}
	}
	session := p.sessions[event.Session]
	step := &Step{Event: event, Lane: session.lane, place: event.Position}
	switch {
	case event.Kind == trace.Close:
		delete(p.sessions, event.Session)
		p.freeLanes = append(p.freeLanes, session.lane)
	case event.Kind == trace.Query && !p.reader.Header.ReadOnly:
		p.catalog.nameColumns(event)
		step.footprint = session.surveyor.survey(event)
		step.draw = session.hinter.follow(event)
		step.take = session.hinter.followTake(event)
		step.endsBlock = event.Ends && event.Begins == nil && step.footprint == nil
	}
	p.insert(step)
	return nil
}

func (p *Planner) open(id int64) error {
	if len(p.freeLanes) == 0 {
		return errors.New("the trace is damaged: it has more sessions at once than its header says; capture the log again")
	}
	p.sessions[id] = &plannedSession{
		lane:     p.freeLanes[0],
		surveyor: surveyor{catalog: p.catalog, expander: p.expander, snapshotInSession: p.catalog.snapshotByDefault},
		hinter:   hinter{catalog: p.catalog},
	}
	p.freeLanes = p.freeLanes[1:]
	return nil
}

// insert puts a step at its place among the pending ones, which all started no later.
func (p *Planner) insert(step *Step) {
	at := len(p.pending)
	for at > 0 && overtakes(step, p.pending[at-1]) {
		at--
	}
	if step.endsBlock || step.isLong() || step.Kind != trace.Query {
		// These stay here, although the log has them later.
		placeBefore := p.latestPlace
		if at > 0 {
			placeBefore = p.pending[at-1].place
		}
		step.place = min(step.place, placeBefore)
	}
	p.pending = slices.Insert(p.pending, at, step)
	p.pendingBytes += step.Size()
}

// overtakes reports whether a step goes before one that started no later.
func overtakes(step, earlier *Step) bool {
	switch {
	case step.Lane == earlier.Lane:
		return false
	case step.endsBlock && earlier.End+clockStep >= step.Start:
		// A commit is logged after it has released its locks and shown its rows. So
		// whatever ended while it ran may have depended on it.
		return true
	case step.draw != nil && earlier.draw != nil && earlier.Ends && earlier.Start+clockStep < step.Start:
		// An insert that commits at once draws its id, and then waits for the disk.
		return false
	default:
		return step.place < earlier.place
	}
}

// rivalOfFirst returns the index of a pending step that is seen to have got its
// id or its job before the first of them, or else 0.
func (p *Planner) rivalOfFirst() int {
	switch first := p.pending[0]; {
	case first.draw != nil && p.counters[first.draw.sequence] != nil:
		return p.counters[first.draw.sequence].drewEarlier(p.pending)
	case first.take != nil:
		return tookEarlier(p.pending)
	default:
		return 0
	}
}

// hoist moves a pending step to the front, behind the earlier ones of its lane.
func (p *Planner) hoist(index int) {
	if index == 0 {
		return
	}
	var hoisted, others []*Step
	for _, step := range p.pending[:index+1] {
		if step.Lane == p.pending[index].Lane {
			hoisted = append(hoisted, step)
		} else {
			others = append(others, step)
		}
	}
	if len(hoisted) <= mostHoisted {
		copy(p.pending, slices.Concat(hoisted, others))
	}
}

// countDraws keeps the predictions of the sequences up to date, and tells the
// step which rows it makes, where that is certain.
func (p *Planner) countDraws(step *Step) {
	if step.footprint == nil {
		return
	}
	counted := false
	var newRows rowSet
	for _, s := range step.footprint.atEnd {
		c := p.counters[s.table]
		switch {
		case s.topic != drawn || c == nil:
		case !counted && step.draw != nil && step.draw.sequence == s.table:
			newRows = c.rowsOf(step.draw)
			c.advance(step.draw)
			counted = true
		default:
			c.isExact = false
			newRows = anyRows
		}
	}
	if counted && !newRows.any {
		step.footprint.nameNewRows(p.catalog.table(step.draw.table).Name, newRows)
	}
}
