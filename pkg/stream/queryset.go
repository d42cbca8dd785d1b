package stream

// A QuerySet says that a run took its scripts in turn, each once in every pass.
// Readers then compare them one by one, and sum them up by a geometric mean.
type QuerySet struct {
	// TimeoutMicros is when a query was cancelled, or 0 if there was no limit.
	TimeoutMicros int64 `json:"timeout_us,omitempty"`
}
