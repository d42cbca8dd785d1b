package warning

// The kinds that a replay writes.
const (
	NotInTrace   Kind = "not_in_trace"  // The trace lacks some of the log's statements.
	WholeSeconds Kind = "whole_seconds" // The log's times are too coarse for the latency of a paced replay.
	ShortLog     Kind = "short_log"     // A trial has too few transactions for the subject, a percentile of its objective.
	LockedOut    Kind = "locked_out"    // Statements were cancelled because of locks that the replay could not release.
)
