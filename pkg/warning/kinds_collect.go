package warning

// The kinds that a reader finds while it collects runs.
const (
	LateTransactions Kind = "late_transactions" // Some transactions are in the totals, but in no window.
	Straddling       Kind = "straddling"        // Some #window lines reach across the edge of a window or a slice.
	EventsLeftOut    Kind = "events_left_out"   // There are more events than are listed.
	NotInInput       Kind = "not_in_input"      // The input lacks the subject, a kind of detail that was asked for.
	EmptySlice       Kind = "empty_slice"       // Nothing of a run was selected.
	NoTotals         Kind = "no_totals"         // No run is of a phase that counts.
	UnlikeRepeats    Kind = "unlike_repeats"    // Runs are numbered as repeats, but differ in the subject, some settings.
	ReusedRepeats    Kind = "reused_repeats"    // Several files use the same repeat numbers.
)
