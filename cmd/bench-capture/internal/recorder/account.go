package recorder

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/session"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/shape"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
	"github.com/benchpipe/benchpipe/internal/trace"
)

// An account says what became of the queries of one database.
type account struct {
	database  string
	logged    int64
	omissions map[omissionKind]*trace.Omission
	earliest  time.Duration

	// searched has the first tables whose rows were searched, in order.
	searched   []trace.Table
	isSearched map[trace.Table]bool
}

type omissionKind struct {
	reason  statement.Reason
	command string
}

func (r *Recorder) accountOf(database string) *account {
	if r.accounts[database] == nil {
		r.accounts[database] = newAccount(database)
	}
	return r.accounts[database]
}

func newAccount(database string) *account {
	return &account{database: database, omissions: map[omissionKind]*trace.Omission{}, isSearched: map[trace.Table]bool{}, earliest: math.MaxInt64}
}

// omit counts a query that is left out, for a reason of its own or else for its transaction's.
func (a *account) omit(q *session.Query, own, ofTransaction statement.Reason) {
	omission := trace.Omission{Reason: string(cmp.Or(own, ofTransaction)), Command: statement.UnknownCommand, Statements: 1}
	if own == "" && isOfOneQuery(ofTransaction) {
		omission.Reason = "in a transaction with a statement that is left out"
	}
	for i, s := range q.Statements {
		if i == 0 || s.Barred != "" && s.Barred == own {
			omission.Command = cmp.Or(s.Command, statement.UnknownCommand)
		}
		for _, access := range s.Accesses {
			if access.Table != "" {
				omission.Tables = append(omission.Tables, access.Table)
			}
		}
	}
	a.addOmission(omission)
}

func isOfOneQuery(reason statement.Reason) bool {
	return slices.Contains([]statement.Reason{statement.Outside, statement.BuildsSQL, statement.Password, statement.RowsUnlogged,
		statement.NoParameters, statement.Unreadable}, reason)
}

func (a *account) addOmission(more trace.Omission) {
	const mostTables = 100
	kind := omissionKind{reason: statement.Reason(more.Reason), command: more.Command}
	sum := a.omissions[kind]
	if sum == nil {
		sum = &trace.Omission{Reason: more.Reason, Command: more.Command}
		a.omissions[kind] = sum
	}
	sum.Statements += more.Statements
	for _, table := range more.Tables {
		if at, isListed := slices.BinarySearch(sum.Tables, table); !isListed && len(sum.Tables) < mostTables {
			sum.Tables = slices.Insert(sum.Tables, at, table)
		}
	}
}

func (a *account) noteStart(at time.Duration) { a.earliest = min(a.earliest, at) }

func (a *account) noteSearches(accesses []trace.Access) {
	for _, access := range accesses {
		switch access.Mode {
		case trace.Read, trace.Lock, trace.Update, trace.Delete:
			a.addSearched(trace.Table{Name: access.Table, Schema: access.Schema})
		default:
		}
	}
}

func (a *account) addSearched(table trace.Table) {
	// An application may give each of its temporary tables a new name.
	const mostTables = 1000
	if table.Name != "" && !a.isSearched[table] && len(a.searched) < mostTables {
		a.isSearched[table] = true
		a.searched = append(a.searched, table)
	}
}

// Finish returns the trace's header, once all sessions have ended. The scripts
// give their names to the transactions.
//
// A replay runs in one database. So unless the user has chosen some, the trace has
// only the busiest, and the sessions whose database the log does not name.
func (r *Recorder) Finish(scripts []*shape.Shape) (trace.Header, error) {
	header := trace.Header{ReadOnly: r.filter.ReadOnly, Shapes: r.shapes.names(scripts)}
	accounts := slices.SortedFunc(maps.Values(r.accounts), func(a, b *account) int {
		return cmp.Or(cmp.Compare(b.logged, a.logged), cmp.Compare(a.database, b.database))
	})
	sum := newAccount("")
	for _, a := range accounts {
		header.Logged += a.logged
		if a.database != "" && len(header.Databases) > 0 && r.filter.Databases == nil {
			r.writer.Drop(a.database)
			sum.addOmission(trace.Omission{Reason: string(otherDatabase), Command: "any", Statements: a.logged})
			continue
		}
		if a.database != "" {
			header.Databases = append(header.Databases, a.database)
		}
		for _, omission := range a.omissions {
			sum.addOmission(*omission)
		}
		for _, table := range a.searched {
			sum.addSearched(table)
		}
		sum.noteStart(a.earliest)
	}
	for _, omission := range sum.omissions {
		header.LeftOut = append(header.LeftOut, *omission)
	}
	slices.SortFunc(header.LeftOut, func(a, b trace.Omission) int {
		return cmp.Or(cmp.Compare(b.Statements, a.Statements), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Command, b.Command))
	})
	header.Searched = sum.searched
	header.Totals = r.writer.Totals()
	if header.Events == 0 {
		header.Absent = "every statement was left out"
		return header, r.err
	}
	header.Origin = sum.earliest
	if !r.base.IsZero() {
		header.Began = r.base.Add(header.Origin)
	}
	return header, r.err
}

// Save writes the trace into the suite's folder.
func (r *Recorder) Save(ctx context.Context, folder string, header trace.Header) error {
	return r.writer.Save(ctx, folder, header)
}
