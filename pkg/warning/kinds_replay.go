package warning

// The kinds that a replay writes.
const (
	LeftOut   Kind = "left_out"   // The trace lacks some of the log's statements.
	LockedOut Kind = "locked_out" // Statements were cancelled because of locks that the replay could not release.
)
