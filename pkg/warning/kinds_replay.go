package warning

// The kinds that a replay writes.
const (
	NotInTrace Kind = "not_in_trace" // The trace lacks some of the log's statements.
	ShortLog   Kind = "short_log"    // A trial has too few transactions for the subject, a percentile of its objective.
	LockedOut  Kind = "locked_out"   // Statements were cancelled because of locks that the replay could not release.
)
