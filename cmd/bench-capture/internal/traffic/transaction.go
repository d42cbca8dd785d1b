package traffic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/pglog"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// These say how large a transaction can be.
const (
	maxStatements       = 10_000
	statementOverhead   = 1100 // the memory of a statement besides its text
	maxTransactionBytes = 3*session.MaxQueryBytes + statementOverhead*maxStatements
)

// A transaction is one that is being read.
type transaction struct {
	Transaction
	start, end pglog.Time
	unlogged   time.Duration // how much longer it may have lasted
	picked     bool          // by the filter
	leftOut    statement.Reason
	settings   []*value // that its session had set
	doubts     []*session.Doubt
	bytes      int // in memory

	hasWork bool // a statement has run under its SearchPath
	inBlock bool
	hasGap  bool // some of its text is missing from the log
	// aborted is set from an error until a savepoint undoes it. The script then
	// lacks the statements that failed, which changed nothing.
	aborted    bool
	failed     Amount
	savepoints []*savepoint // that exist, oldest first
	named      []*savepoint // for each statement in SQL that names one
}

type savepoint struct {
	name  string
	depth int
	// needsOwnName is set if a statement names it while later ones exist.
	needsOwnName bool
}

func newTransaction(q arrival) *transaction {
	return &transaction{start: q.Start, end: q.End, picked: q.picked}
}

// leaveOut gives a reason, unless there is one or it is empty.
func (t *transaction) leaveOut(reason statement.Reason) { t.leftOut = cmp.Or(t.leftOut, reason) }

// append adds a statement of so many bytes, and returns the memory that it takes.
func (t *transaction) append(next *statement.Statement, size int) int {
	if len(t.SQL) == maxStatements || t.bytes > maxTransactionBytes {
		t.leaveOut(session.TooLarge)
		return 0
	}
	if next.Kind.NamesSavepoint() {
		t.followSavepoint(next)
	}
	if next.Kind == statement.Begin && len(t.SQL) > 0 && t.SQL[0].Kind != statement.Begin {
		// A block takes in the statements before it in the same query.
		t.SQL = slices.Insert(t.SQL, 0, next)
	} else {
		t.SQL = append(t.SQL, next)
	}
	memory := 3*size + statementOverhead
	t.bytes += memory
	return memory
}

// absorb takes in what had looked like transactions of their own before it.
func (t *transaction) absorb(early []*transaction) {
	for _, part := range slices.Backward(early) {
		t.Add(part.Amount)
		t.bytes += part.bytes
		t.start = part.start
		t.picked = true
	}
}

// followSavepoint does as the server does with a statement that names a savepoint.
func (t *transaction) followSavepoint(next *statement.Statement) {
	if next.Kind == statement.Savepoint {
		t.savepoints = append(t.savepoints, &savepoint{name: next.SavepointName, depth: len(t.savepoints)})
	}
	newest := len(t.savepoints) - 1
	depth := newest
	for depth >= 0 && t.savepoints[depth].name != next.SavepointName {
		depth--
	}
	if depth < 0 {
		t.leaveOut(session.Damaged)
		return
	}
	t.named = append(t.named, t.savepoints[depth])
	if depth != newest {
		t.savepoints[depth].needsOwnName = true
	}
	switch next.Kind {
	case statement.Release:
		t.savepoints = t.savepoints[:depth]
	case statement.RollbackTo:
		t.savepoints = t.savepoints[:depth+1]
		t.aborted = false
	default:
	}
}

// nameSavepoints makes each statement name the savepoint that it named in the
// log. A shared name means the newest, so most savepoints can share one. That
// lets a loop stay a loop, even if it never releases them.
func (t *transaction) nameSavepoints() {
	named := t.named
	for i, next := range t.SQL {
		if !next.Kind.NamesSavepoint() {
			continue
		}
		if named[0].needsOwnName {
			t.SQL[i] = next.WithSavepoint(statement.CommonSavepoint + strconv.Itoa(named[0].depth+1))
		}
		named = named[1:]
	}
}

func (t *transaction) mayBeCut() bool { return slices.ContainsFunc(t.doubts, (*session.Doubt).Stands) }

// makeExplicit puts the statements of one query between BEGIN and COMMIT if it
// matters that they share a transaction, since a script sends them one by one.
func (t *transaction) makeExplicit() {
	if len(t.SQL) < 2 {
		return
	}
	writes := 0
	for _, s := range t.SQL {
		if s.Writes || s.CallsFunction {
			writes++
		}
	}
	if writes > 1 || slices.ContainsFunc(t.SQL, func(s *statement.Statement) bool { return s.Local }) {
		bounds := statement.Split("BEGIN; COMMIT", nil, statement.StandardStrings)
		t.SQL = slices.Concat(bounds[:1], t.SQL, bounds[1:])
	}
}

// AsInScript returns the statements of a transaction as its script has them, so
// that a trace can find the same shape. One that no script can hold is stood for
// by its command and its first table.
func AsInScript(all []*statement.Statement, isBlock bool) []*statement.Statement {
	isSetup := func(s *statement.Statement) bool {
		return s.Kind == statement.Setting || s.Kind == statement.Housekeeping
	}
	isAllSetup := !slices.ContainsFunc(all, func(s *statement.Statement) bool { return !isSetup(s) })
	var t transaction
	for _, next := range all {
		switch {
		case isSetup(next) && !isAllSetup:
		case isSetup(next), next.LeftOut != "":
			subject := strings.ToLower(next.Command) + " "
			if len(next.Accesses) > 0 {
				subject += next.Accesses[0].Table
			}
			t.append(&statement.Statement{Key: subject, Subject: subject, Writes: next.Changes}, 0)
		default:
			t.append(next, 0)
		}
	}
	if !isBlock {
		t.makeExplicit()
	}
	if t.leftOut == "" {
		t.nameSavepoints()
	}
	return t.SQL
}

// unloggedTime returns how long a transaction's last query may have gone on
// after its logged end. That is all of a query without a duration. Outside a
// block, the extended protocol also commits only after the duration is logged.
// Either was over when the session went on.
func unloggedTime(last *session.Query, inBlock bool) time.Duration {
	const usual = 10 * time.Millisecond // taken where the session does not go on
	const longest = time.Second
	mayWrite := func(s *statement.Statement) bool { return s.Writes || s.CallsFunction }
	commitsLater := !inBlock && last.Protocol != pglog.Simple && slices.ContainsFunc(last.Statements, mayWrite)
	switch {
	case last.Timed && !commitsLater:
		return 0
	case last.Next.IsZero():
		return usual
	}
	return min(max(last.Next.Sub(last.End.Time), 0), longest)
}
