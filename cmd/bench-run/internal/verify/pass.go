package verify

import (
	"context"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// A script runs mostTurns times, or as often as it can within turnBudget. It
	// runs at least once, and at least fewestTurns times if it draws values.
	mostTurns   = 50
	fewestTurns = 3
	turnBudget  = 2 * time.Second

	// slowBudget is what a later pass spends on a query that has become slow.
	slowBudget = 10 * time.Second

	// These bound the memory of a pass. A call beyond them only runs. Once a pass has
	// recorded manyCalls, it records only the first fewCalls of each statement.
	mostStatements = 10_000
	mostCalls      = 1000
	manyCalls      = 100_000
	fewCalls       = 10
	// evidenceBudget is the memory of one pass for showing rows and values.
	evidenceBudget = 32 << 20
)

// A Pass is one run of a work's statements, one at a time, on one side.
type Pass struct {
	// LeftOutPercent may be set by a work that comes from a log.
	LeftOutPercent *float64
	// IsAlone may be set by a work that has several sessions on a copy. A lock that
	// one of them waits for is then another's, which cannot go on to release it.
	IsAlone bool

	side     Side
	base     *Pass // nil in the first pass
	isRepeat bool

	statements map[stream.StatementID]*statement
	order      []stream.StatementID
	turns      map[string]int // how often each script ran
	indexes    indexUsage
	ignored    map[tableColumn]bool
	evidence   int // the bytes kept of it

	// These count through the pass.
	transactions int
	sent         int
	recorded     int
	// unrecorded are the statements beyond mostStatements, counted by their calls.
	unrecorded int
}

// A statement is what a pass has seen of one.
type statement struct {
	text      string   // without values
	columns   []string // the names of those that it returns
	isControl bool
	calls     []*call
	byPlace   map[place]*call

	plans     []stream.Plan
	explained []uint64 // hashes of the values that they are for
	// These are what the plans show.
	tables       []string
	aggregates   bool
	limits       bool
	readsCatalog bool

	spent       time.Duration // on its calls
	anyTimedOut bool
	// skipsTieBreak is set once a tie-break has failed or taken too long.
	skipsTieBreak bool
}

// A place tells the calls of one statement apart, alike in all passes.
type place struct {
	transaction int
	occurrence  int // within it
}

// A call is one execution of a statement.
type call struct {
	place
	number int // among all calls of the pass
	syntax traits
	answer answer
	// tieBroken answers the statement with an order that leaves no choice. It may be nil.
	tieBroken *answer
	// sql has the values in it. It is empty if the pass had no room.
	sql string
	// captured is what the work was given, if it asked for the last row.
	captured *Row
}

func newPass(side Side) *Pass {
	return &Pass{side: side, statements: map[stream.StatementID]*statement{}, turns: map[string]int{}, ignored: map[tableColumn]bool{}}
}

// IsFirst reports whether no pass came before. A work keeps what it draws from
// the database or the system in the first pass, so that the others get the same.
func (p *Pass) IsFirst() bool { return p.base == nil }

// Follows reports whether the pass must use the values of the first.
func (p *Pass) Follows() bool { return p.base != nil && !p.side.OwnValues }

// Commits reports whether the pass's changes last. If not, it must have only one
// open session, since that holds locks until it is closed.
func (p *Pass) Commits() bool { return p.side.Disposable }

// Expect announces a command, so that it is reported even if no turn reaches it.
func (p *Pass) Expect(name string, command int, sql string) {
	p.record(stream.StatementID{Name: name, Command: command}).isControl = kindOf(sql).isControl()
}

// record returns the record of a statement, which it adds if need be.
func (p *Pass) record(id stream.StatementID) *statement {
	s := p.statements[id]
	if s == nil {
		s = &statement{byPlace: map[place]*call{}}
		if len(p.order) < mostStatements {
			p.statements[id] = s
			p.order = append(p.order, id)
		}
	}
	return s
}

// hasRoomFor reports whether another call of a statement is to be recorded.
func (p *Pass) hasRoomFor(id stream.StatementID) bool {
	s := p.statements[id]
	if s == nil {
		p.unrecorded++
		return false
	}
	return len(s.calls) < fewCalls || len(s.calls) < mostCalls && p.recorded < manyCalls
}

// find returns the record of a statement, which is empty if it never came.
func (p *Pass) find(id stream.StatementID) *statement {
	if s := p.statements[id]; s != nil {
		return s
	}
	return &statement{}
}

// Sample runs a script several times on a session, each time as a transaction of
// the pass. The first pass decides how often. A turn must draw its values from
// its number alone, and drawsValues says whether it draws any.
func (p *Pass) Sample(ctx context.Context, session *Session, name string, drawsValues bool, run func(turn int) error) error {
	started := time.Now()
	fewest := 1
	if drawsValues {
		fewest = fewestTurns
	}
	for turn := 0; p.wantsTurn(name, turn, fewest, time.Since(started)); turn++ {
		session.Begin()
		if err := run(turn); err != nil {
			return err
		}
		if err := session.End(ctx); err != nil {
			return err
		}
		p.turns[name]++
		if p.Commits() && IsSampled(turn) {
			if err := session.CreditScans(ctx, name); err != nil {
				return err
			}
		}
	}
	return session.CreditScans(ctx, name)
}

func (p *Pass) wantsTurn(name string, turn, fewest int, spent time.Duration) bool {
	if p.base != nil {
		return turn < p.base.turns[name]
	}
	return turn < fewest || turn < mostTurns && spent < turnBudget
}

// standIn returns the first pass's call in place of one that is not worth making,
// or nil. The first pass's speed decided how many there are, and on this side a
// query may take far longer. Only one that plainly reads tables is spared.
func (p *Pass) standIn(id stream.StatementID, c *call) *call {
	record := p.find(id)
	hasHadEnough := record.anyTimedOut || record.spent > slowBudget && len(record.calls) >= fewestTurns
	onlyReads := len(record.tables) > 0 && !c.syntax.writes && !c.syntax.locks && !c.syntax.takesAdvisory
	if !p.Follows() || !hasHadEnough || !onlyReads {
		return nil
	}
	if first := p.base.find(id).byPlace[c.place]; first != nil && first.answer.sqlState == "" {
		return first
	}
	return nil
}

// keep reports whether there is room for so many bytes of evidence, and takes it.
func (p *Pass) keep(bytes int) bool {
	if p.evidence+bytes > evidenceBudget {
		return false
	}
	p.evidence += bytes
	return true
}

func (s *statement) anyFailed() bool {
	return slices.ContainsFunc(s.calls, func(c *call) bool { return c.answer.sqlState != "" })
}

// constantError returns the SQLSTATE of the first call if all failed, and otherwise "".
func (s *statement) constantError() string {
	if len(s.calls) == 0 || slices.ContainsFunc(s.calls, func(c *call) bool { return c.answer.sqlState == "" }) {
		return ""
	}
	return s.calls[0].answer.sqlState
}
