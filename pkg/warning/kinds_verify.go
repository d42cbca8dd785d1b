package warning

// The kinds that bench-run --verify prints.
const (
	SequencesExposed Kind = "sequences_exposed" // What it draws from some sequences cannot be undone.
	Unverified       Kind = "unverified"        // The work has more statements than it compares.
)
