// Package statement takes logged SQL apart: it says what each statement does,
// whether it may be replayed, and which of its constants are values.
package statement

import (
	"slices"
	"strings"
)

// A Kind is what a statement does to its session.
type Kind int

// The kinds of statement.
const (
	Work         Kind = iota
	Begin             // opens a transaction block
	Commit            // ends the block
	Rollback          // ends the block and undoes it
	Savepoint         // makes a savepoint
	Release           // forgets a savepoint and all later ones
	RollbackTo        // undoes what followed a savepoint
	Setting           // lasts for the session
	Housekeeping      // of a driver or a pool: left out, without harm to its transaction
)

// EndsBlock reports whether the statement ends a transaction block.
func (k Kind) EndsBlock() bool { return k == Commit || k == Rollback }

// NamesSavepoint reports whether the statement makes or uses a savepoint. It
// can then succeed only within a transaction block.
func (k Kind) NamesSavepoint() bool { return k == Savepoint || k == Release || k == RollbackTo }

// A Reason says why something is left out.
type Reason string

// The reasons that a statement gives.
const (
	DDL          Reason = "DDL"
	Copy         Reason = "COPY"
	Maintenance  Reason = "maintenance"
	Credentials  Reason = "sets or holds a password or a role"
	SessionState Reason = "cursors, session locks, PREPARE, LISTEN and the like"
	Opaque       Reason = "DO, EXPLAIN and other statements"
	NoParameters Reason = "parameters are not in the log"
	Unreadable   Reason = "could not be read"
)

// A StringSyntax is what a backslash means in '...', as the setting
// standard_conforming_strings decides.
type StringSyntax int

// The syntaxes of a string.
const (
	DefaultStrings  StringSyntax = iota // whatever the server's default is
	StandardStrings                     // a backslash is a character like any other
	EscapedStrings                      // a backslash starts an escape, as in E'...'
)

// A Statement is SQL with slots where its values were.
type Statement struct {
	Kind Kind
	// LeftOut says why a script cannot hold the statement. If it is set, Key,
	// Text, Slots and Values are empty.
	LeftOut Reason
	// Subject is the verb and the first table, or the name of the setting that is set or reset.
	Subject string

	// Writes is set if the text shows that the statement writes or takes locks.
	Writes bool
	// CallsFunction is set if the statement is a call of a function, which may write unseen.
	CallsFunction bool
	// Local is set if the statement sets or locks something until its transaction ends.
	Local bool
	// Chains is set if a new block begins as this one ends, as with COMMIT AND CHAIN.
	Chains bool
	// SetsAccessMode is set if the statement says whether transactions may write.
	SetsAccessMode bool
	// SetsStrings is set if the statement changes the syntax of later strings to Strings.
	SetsStrings bool
	Strings     StringSyntax
	// SavepointName is the logged name of the savepoint. Text has CommonSavepoint in its place.
	SavepointName string

	Effect
	Context ContextChange
	Result  *Result // nil if later statements can take nothing from it

	Key    string   // equal for statements that differ only in their Values
	Text   []string // around the slots
	Slots  []Slot
	Values []Value // for each slot
}

// CommonSavepoint stands for the name of every savepoint. Frameworks number
// theirs, which would give each transaction a shape of its own.
const CommonSavepoint = "s"

// WithSavepoint returns a copy of a statement that names a savepoint, with another name for it.
func (s *Statement) WithSavepoint(name string) *Statement {
	renamed := *s
	renamed.Text = []string{strings.TrimSuffix(s.Text[0], CommonSavepoint) + name}
	renamed.Key = s.Key + name
	return &renamed
}

// WithoutReadWrite returns a BEGIN or SET TRANSACTION that says READ ONLY where
// this one says READ WRITE. It returns nil for any other kind of statement.
func (s *Statement) WithoutReadWrite() *Statement {
	words := strings.Fields(s.Key)
	if s.Kind != Begin && (s.Kind != Work || len(words) < 3 || words[0] != "set" || !slices.Contains(words[1:3], "transaction")) {
		return nil
	}
	if !slices.Contains(words, "write") {
		return s
	}
	return Split(strings.ToUpper(strings.ReplaceAll(s.Key, "write", "only")), nil, StandardStrings)[0]
}

// sql is a statement's tokens.
type sql []token

// noToken stands beyond the ends of a statement. Nothing changes it.
var noToken = token{opener: -1}

// at returns a token, or an empty one beyond the ends.
func (q sql) at(i int) *token {
	if i < 0 || i >= len(q) {
		return &noToken
	}
	return &q[i]
}

// matchBrackets finds the brackets of a statement in which they pair up.
func (q sql) matchBrackets() {
	open := -1
	for i := range q {
		if text := q[i].text; (text == ")" || text == "]") && open >= 0 {
			q[open].length = i - open
			open = q[open].scope
		}
		q[i].scope = open
		if q[i].text == "(" || q[i].text == "[" {
			open = i
		}
	}
}

// closer returns the bracket that closes the one at i. For any other token it returns i.
func (q sql) closer(i int) int { return i + q.at(i).length }

// is reports whether the token at i is in a list of words, as oneOf takes it.
func (q sql) is(i int, words string) bool { return i >= 0 && i < len(q) && oneOf(q[i].lower, words) }

// has reports whether the statement holds a keyword.
func (q sql) has(keyword string) bool {
	for i := range q {
		if q[i].lower == keyword {
			return true
		}
	}
	return false
}
