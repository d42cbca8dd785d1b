package stream

// A Verification is what the unmeasured pass of bench-run --verify found on one
// side of an experiment. It holds no row, no literal and no digest of either:
// the producer compares the answers, and records only how they differ.
type Verification struct {
	// ID is shared by the sides of one invocation, which ran the same values.
	ID string `json:"id"`
	// Side numbers them from 0. Configurations that differ only in load share one.
	Side       int                 `json:"side"`
	Statements []VerifiedStatement `json:"statements"`
	// Unlisted counts the statements for which the line had no room. Those with
	// nothing to report go first.
	Unlisted int        `json:"unlisted,omitempty"`
	Indexes  []IndexUse `json:"indexes,omitempty"`
	// LeftOutPercent is the share of a log's statements that the work lacks. It is
	// nil if the work comes from no log.
	LeftOutPercent *float64 `json:"left_out_percent,omitempty"`
}

// A StatementID names a statement of a work.
type StatementID struct {
	Name    string `json:"name"`    // of the script, or of the transaction's shape
	Command int    `json:"command"` // as in Work
	// Part counts the statements before it in the same command.
	Part int `json:"part,omitempty"`
}

// A VerifiedStatement sums up the calls of one statement.
type VerifiedStatement struct {
	StatementID
	Text  string `json:"text,omitempty"` // with a parameter for each value
	Calls int    `json:"calls"`
	// SQLState is that of the first call, if all of them failed.
	SQLState string `json:"sqlstate,omitempty"`
	// Unstable means that two passes over the first side gave different answers.
	Unstable bool `json:"unstable,omitempty"`
	// UnstableColumns names the columns that did, if the others were compared without them.
	UnstableColumns []string `json:"unstable_columns,omitempty"`
	// Mismatches has an entry for each earlier side whose answers are not known to be equal.
	Mismatches []Mismatch `json:"mismatches,omitempty"`

	Plans []Plan `json:"plans,omitempty"`
	// UnstablePlan means that those two passes gave different plans.
	UnstablePlan bool `json:"unstable_plan,omitempty"`
}

// A Mismatch says why a statement's answers on two sides are not known to be equal.
type Mismatch struct {
	Side  int           `json:"side"`
	Cause MismatchCause `json:"cause"` // the gravest of any call
	Calls int           `json:"calls"` // that have this cause
	// With CauseSQLState, these are the errors on that side and on this. A success has none.
	Theirs string `json:"theirs,omitempty"`
	Ours   string `json:"ours,omitempty"`
}

// A MismatchCause is how two answers differ, or why that does not count.
type MismatchCause string

// These causes make answers different.
const (
	CauseSQLState MismatchCause = "sqlstate"
	CauseRowCount MismatchCause = "row_count"
	CauseRows     MismatchCause = "rows"
	CauseOrder    MismatchCause = "order" // the same rows, although the statement orders them
)

// These do not count.
const (
	CauseTies      MismatchCause = "ties"            // ORDER BY, DISTINCT ON or a window leaves a choice
	CauseLimit     MismatchCause = "limit"           // LIMIT or OFFSET without ORDER BY
	CauseAggregate MismatchCause = "aggregate_order" // as of string_agg without ORDER BY
	CauseRounding  MismatchCause = "rounding"        // the last digits of a floating-point sum
	CauseCatalog   MismatchCause = "catalog"         // it reads the catalogs or the server's identity
	CauseRandom    MismatchCause = "random"          // it draws random numbers
	CauseFollows   MismatchCause = "follows"         // an earlier write had one of these causes
	CauseTimeout   MismatchCause = "timeout"         // it was cancelled, or did not get a lock
	CauseCommits   MismatchCause = "commits"         // it cannot run in a transaction that is rolled back
	CauseNotRun    MismatchCause = "not_run"         // the pass did not reach it on both sides
)

// Counts reports whether the cause makes the answers different.
func (c MismatchCause) Counts() bool {
	return c == CauseSQLState || c == CauseRowCount || c == CauseRows || c == CauseOrder
}

// A Plan is one shape that a statement's plans had.
type Plan struct {
	// Generic means that it is the plan of a prepared statement for any values.
	Generic bool         `json:"generic,omitempty"`
	Samples []PlanSample `json:"samples"`
	Nodes   []PlanNode   `json:"nodes"` // each before its children
}

// A PlanSample is one set of values that gave a plan.
type PlanSample struct {
	// Call numbers the statement's calls from 0, alike on all sides with one ID.
	Call int `json:"call"`
	// Blocks were hit or read by the plan. They are nil if it was not executed.
	Blocks *int64 `json:"blocks,omitempty"`
}

// A PlanNode is one step of a plan. A partition goes by the name of its whole
// table, and its index likewise.
type PlanNode struct {
	Depth     int    `json:"depth"`
	Operation string `json:"operation"` // as in "Hash Left Join"
	Table     string `json:"table,omitempty"`
	Index     string `json:"index,omitempty"`
}

// String writes the node as EXPLAIN does.
func (n PlanNode) String() string {
	text := n.Operation
	if n.Index != "" {
		text += " using " + n.Index
	}
	if n.Table != "" {
		text += " on " + n.Table
	}
	return text
}

// An IndexUse says who uses an index of a table that the work touches.
type IndexUse struct {
	Table string   `json:"table"`
	Index string   `json:"index"`
	Names []string `json:"names"` // of the scripts that use it
	// Constraint means that it is unique or excludes rows, so it works even if unused.
	Constraint bool `json:"constraint,omitempty"`
}
