package order

import (
	"hash/maphash"
	"slices"

	"github.com/benchpipe/benchpipe/internal/trace"
)

// A topic is one kind of thing that happens to a table's rows.
type topic uint8

const (
	written  topic = iota // changed or locked, or read by a write
	created               // inserted
	added                 // inserted, but known by the keys of its parent rows
	removed               // deleted, or changed so that a unique value is free again
	claimed               // given a unique value
	locked                // locked or deleted, which keeps child rows out
	referred              // referred to by a child row
	scanned               // searched by a write, which must not see later commits; the keys are of parent rows
	drawn                 // a value was drawn; the table is a sequence
	advisory              // an advisory lock was taken or released
	defined               // the schema was changed; the table is anyTable
)

// A reach says which of a topic's events a subject stands for.
type reach uint8

const (
	everyEvent  reach = iota
	unknownRows       // those that could concern any row
	oneKey
)

// A subject names one sequence of events that later steps can wait for.
type subject struct {
	table string
	topic topic
	reach reach
	key   int64
}

// A footprint is what a query means for the order.
type footprint struct {
	// awaits are the subjects whose earlier events must be over before it starts.
	awaits []subject
	// atEnd are those for which its end is an event, and atCommit those for which
	// its transaction's end is.
	atEnd    []subject
	atCommit []subject
	// commitAwaits are the subjects that its transaction's end waits for.
	commitAwaits []subject
	// isBarrier makes it wait for every earlier step.
	isBarrier bool
}

// await waits for the earlier events that may concern some rows.
func (f *footprint) await(table string, about topic, rows rowSet) {
	f.awaits = appendAwaited(f.awaits, table, about, rows)
}

// awaitAtCommit makes the end of the query's transaction wait in the same way.
func (f *footprint) awaitAtCommit(table string, about topic, rows rowSet) {
	f.commitAwaits = appendAwaited(f.commitAwaits, table, about, rows)
}

func appendAwaited(subjects []subject, table string, about topic, rows rowSet) []subject {
	if rows.any {
		return append(subjects, subject{table: table, topic: about, reach: everyEvent})
	}
	subjects = append(subjects, subject{table: table, topic: about, reach: unknownRows})
	return appendKeys(subjects, table, about, rows)
}

// announce makes later steps wait for the query.
func (f *footprint) announce(table string, about topic, rows rowSet) {
	f.atEnd = appendSubjects(f.atEnd, table, about, rows)
}

// hold makes later steps wait for the query, and for its transaction if that
// ended before them in the log. If it had not, the server's lock makes them wait.
func (f *footprint) hold(table string, about topic, rows rowSet) {
	f.announce(table, about, rows)
	f.atCommit = appendSubjects(f.atCommit, table, about, rows)
}

// nameNewRows gives the keys of the rows that the query inserts into a table.
// Only the steps that use one of them then wait for its commit.
func (f *footprint) nameNewRows(table string, rows rowSet) {
	if i := slices.Index(f.atCommit, subject{table: table, topic: created, reach: unknownRows}); i >= 0 {
		f.atCommit = appendKeys(slices.Delete(f.atCommit, i, i+1), table, created, rows)
	}
}

func appendSubjects(subjects []subject, table string, about topic, rows rowSet) []subject {
	subjects = append(subjects, subject{table: table, topic: about, reach: everyEvent})
	if rows.any {
		return append(subjects, subject{table: table, topic: about, reach: unknownRows})
	}
	return appendKeys(subjects, table, about, rows)
}

func appendKeys(subjects []subject, table string, about topic, rows rowSet) []subject {
	for _, key := range rows.keys {
		subjects = append(subjects, subject{table: table, topic: about, reach: oneKey, key: key})
	}
	return subjects
}

// A surveyor works out the footprints of one session's queries, in their order.
type surveyor struct {
	catalog  *Catalog
	expander *expander

	temporary map[string]bool // the names of the session's own tables
	// These say whether transactions keep one snapshot, as in repeatable read.
	snapshotInSession     bool
	snapshotInTransaction bool

	// isRolledBack is set if the client did that to the current transaction, so nobody uses its rows.
	isRolledBack bool

	query     *trace.Event
	footprint *footprint
}

// survey returns the footprint of the session's next query, or nil if it has none.
func (s *surveyor) survey(query *trace.Event) *footprint {
	s.query = query
	s.footprint = nil
	if query.Begins != nil {
		s.isRolledBack = query.Begins.Outcome == trace.RolledBack
	}
	s.followIsolation()
	accesses := s.sharedAccesses()
	isWrite := slices.ContainsFunc(accesses, func(a trace.Access) bool { return a.Mode != trace.Read })
	// A snapshot that is taken too early turns a later write into a serialization failure.
	takesSnapshot := s.snapshotInTransaction && (len(accesses) > 0 || query.Opaque || firstWord(query.SQL) == "select")
	if !isWrite && !takesSnapshot {
		return nil
	}
	f := &footprint{}
	s.footprint = f
	if takesSnapshot {
		s.snapshotInTransaction = false
		f.await(anyTable, written, anyRows)
	}
	if isWrite {
		f.await(anyTable, written, rowSet{})
		f.atCommit = appendSubjects(f.atCommit, anyTable, written, rowSet{})
		for _, access := range accesses {
			s.add(access)
		}
	}
	return f
}

func (s *surveyor) followIsolation() {
	query := s.query
	if query.Begins != nil {
		s.snapshotInTransaction = s.snapshotInSession && query.Begins.Queries > 1
	}
	if len(query.Accesses) > 0 || !slices.Contains([]string{"begin", "start", "set"}, firstWord(query.SQL)) {
		return
	}
	keepsSnapshot := hasWord(query.SQL, true, "repeatable", "serializable")
	if !keepsSnapshot && !hasWord(query.SQL, true, "committed") {
		return
	}
	if hasWord(query.SQL, false, "characteristics", "default_transaction_isolation") {
		s.snapshotInSession = keepsSnapshot
	} else {
		s.snapshotInTransaction = keepsSnapshot
	}
}

// sharedAccesses returns all the query's accesses but those to the session's own tables.
func (s *surveyor) sharedAccesses() []trace.Access {
	accesses := s.query.Accesses
	isDefinition := func(a trace.Access) bool { return a.Mode == trace.Whole }
	if i := slices.IndexFunc(accesses, isDefinition); i >= 0 && hasWord(s.query.SQL, false, "temp", "temporary") {
		if s.temporary == nil {
			s.temporary = map[string]bool{}
		}
		s.temporary[accesses[i].Table] = true
	}
	if hidden := s.expander.hidden(s.query); len(hidden) > 0 {
		accesses = slices.Concat(accesses, hidden)
	}
	if s.temporary == nil {
		return accesses
	}
	return slices.DeleteFunc(slices.Clone(accesses), func(a trace.Access) bool {
		return s.temporary[a.Table] && s.catalog.tables[a.Table] == nil
	})
}

func (s *surveyor) add(access trace.Access) {
	f := s.footprint
	switch {
	case access.Mode == trace.Sequence:
		s.addDraw(access.Table)
	case access.Mode == trace.Advisory:
		s.addAdvisory(access)
	case access.Mode == trace.Whole:
		s.addWhole(access)
	case access.Table == anyTable:
		f.await(anyTable, written, anyRows)
		f.hold(anyTable, written, anyRows)
	case access.Mode == trace.Insert:
		s.addInsert(s.catalog.table(access.Table), access)
	default:
		s.addSearch(s.catalog.table(access.Table), access)
	}
}

// addDraw keeps the order of a sequence's values. No commit matters to that.
func (s *surveyor) addDraw(sequence string) {
	all := subject{table: sequence, topic: drawn}
	s.footprint.awaits = append(s.footprint.awaits, all)
	s.footprint.atEnd = append(s.footprint.atEnd, all)
}

func (s *surveyor) addAdvisory(access trace.Access) {
	locks := anyRows
	if len(access.Keys) > 0 && len(access.Keys[0].Values) > 0 {
		locks = rowSet{}
		for _, value := range access.Keys[0].Values {
			locks.keys = append(locks.keys, int64(maphash.String(keySeed, value)))
		}
	}
	// Whoever waited for a lock can be logged before its release is.
	if !hasWord(s.query.SQL, false, "pg_advisory_unlock", "pg_advisory_unlock_shared", "pg_advisory_unlock_all") {
		s.footprint.await(access.Table, advisory, locks)
	}
	s.footprint.hold(access.Table, advisory, locks)
}

func (s *surveyor) addWhole(access trace.Access) {
	switch firstWord(s.query.SQL) {
	case "vacuum", "analyze", "analyse", "reindex", "cluster", "checkpoint":
		// These change nothing that another statement could depend on.
	case "lock", "refresh":
		s.addSearch(s.catalog.table(access.Table), trace.Access{Mode: trace.Lock})
	default:
		s.footprint.isBarrier = true
		s.footprint.hold(anyTable, defined, rowSet{})
	}
}

// addSearch adds an access to rows that exist.
func (s *surveyor) addSearch(t *table, access trace.Access) {
	f := s.footprint
	rows := rowsOf(t.Key, access.Keys, false)
	parents := s.catalog.searchedParents(t, access.Keys)
	changesUnique := access.Mode == trace.Update && t.mayChangeUnique(access.Set)
	if changesUnique {
		rows = anyRows
		parents = anyRows
		f.hold(t.Name, removed, anyRows)
		f.atCommit = appendSubjects(f.atCommit, t.Name, created, anyRows)
	}
	f.await(t.Name, written, rows)
	if rows.any {
		f.await(t.Name, added, parents)
		f.announce(t.Name, scanned, parents)
	} else {
		s.awaitCreation(t, rows)
	}
	if access.Mode == trace.Read {
		f.announce(t.Name, written, rows)
		return
	}
	f.hold(t.Name, written, rows)
	f.awaitAtCommit(t.Name, scanned, anyRows)
	if access.Mode == trace.Update {
		s.addParents(t, access.Set, false)
	}
	if len(t.children) > 0 && (access.Mode != trace.Update || changesUnique) {
		f.await(t.Name, referred, rows)
		f.hold(t.Name, locked, rows)
	}
	if access.Mode == trace.Delete {
		f.hold(t.Name, removed, rows)
		for _, child := range t.children {
			f.await(child.table, written, anyRows)
			f.await(child.table, added, rows)
		}
	}
}

// mayChangeUnique reports whether assigning to some columns can free or take a unique value.
func (t *table) mayChangeUnique(assigned []trace.Key) bool {
	return slices.ContainsFunc(t.Uniques, func(index uniqueIndex) bool {
		isAssigned := func(c column) bool { return mentions(assigned, c.Name) }
		return len(assigned) == 0 || !index.Plain || slices.ContainsFunc(index.Columns, isAssigned)
	})
}

// awaitCreation waits for the inserts that may have made some rows.
func (s *surveyor) awaitCreation(t *table, rows rowSet) {
	firstNew, isGenerated := s.catalog.nextIDs[t.keySequence()]
	if isGenerated && !rows.any && slices.Max(rows.keys) < firstNew {
		// The sequence gave these before the log began.
		s.footprint.awaits = appendKeys(s.footprint.awaits, t.Name, created, rows)
		return
	}
	s.footprint.await(t.Name, created, rows)
}

func (s *surveyor) addInsert(t *table, access trace.Access) {
	f := s.footprint
	given := slices.Concat(access.Keys, access.Set)
	// An earlier search must not find the new rows. It need not have committed: if
	// it locked the whole table, the server makes the insert wait.
	parents := s.catalog.insertedParents(t, given)
	f.await(t.Name, scanned, parents)
	f.awaitAtCommit(t.Name, scanned, parents)
	f.hold(t.Name, added, parents)
	// The same holds for a write that looked for one of their keys, and found nothing.
	rows := rowsOf(t.Key, access.Keys, true)
	f.awaits = appendKeys(f.awaits, t.Name, written, rows)
	if !s.isRolledBack {
		f.atCommit = appendSubjects(f.atCommit, t.Name, created, rows)
	}
	for _, serial := range t.Serials {
		if !mentions(given, serial.Column) {
			s.addDraw(serial.Sequence)
		}
	}
	for _, index := range t.Uniques {
		// A value from a sequence conflicts with nothing.
		isGenerated := func(c column) bool { return len(given) > 0 && !mentions(given, c.Name) && t.isSerial(c.Name) }
		if slices.ContainsFunc(index.Columns, isGenerated) {
			continue
		}
		values := anyRows
		if index.Plain {
			values = rowsOf(index.Columns, access.Keys, true)
		}
		f.await(t.Name, claimed, values)
		f.hold(t.Name, claimed, values)
		if !slices.Equal(index.Columns, t.Key) {
			values = anyRows // Deletes are known by their primary keys.
		}
		f.await(t.Name, removed, values)
	}
	s.addParents(t, given, true)
}

func (t *table) isSerial(column string) bool {
	return slices.ContainsFunc(t.Serials, func(s serial) bool { return s.Column == column })
}

// addParents waits for the rows that a statement's values refer to. Without any
// values, nothing is known of the columns.
func (s *surveyor) addParents(t *table, values []trace.Key, byRow bool) {
	for _, key := range t.Parents {
		isGiven := func(column string) bool { return mentions(values, column) }
		if len(values) > 0 && !slices.ContainsFunc(key.Columns, isGiven) {
			continue
		}
		parent := s.catalog.table(key.Table)
		rows := parentRows(key, parent, values, byRow)
		s.awaitCreation(parent, rows)
		s.footprint.await(parent.Name, locked, rows)
		s.footprint.announce(parent.Name, referred, rows)
	}
}
