package warning

// A Kind says what a warning is about. Its value is part of the stream, and so
// never changes. This file has the kinds that the generators write.
type Kind string

// Unknown is the kind of a warning from an older stream, which has only a text.
const Unknown Kind = ""

// The kinds that both generators write.
const (
	LateStart  Kind = "late_start"  // A shard started after the agreed time.
	MissedRate Kind = "missed_rate" // Fewer transactions were started than were due.
	Saturated  Kind = "saturated"   // The generator, and not the system, limited the result.
)

// The kinds that bench-run writes.
const (
	ClockSkew         Kind = "clock_skew"         // The shards' clocks are too far apart to merge their windows.
	StarvedClients    Kind = "starved_clients"    // Some clients never got an answer.
	GraceExpired      Kind = "grace_expired"      // The subject, a script, was still at work when the grace period ended.
	Contention        Kind = "contention"         // The clients queue for a few rows of the subject, a table.
	MissingIndex      Kind = "missing_index"      // The subject, a table, is scanned by every transaction.
	SuiteAdvice       Kind = "suite"              // A suite's own warning. The subject is its number.
	MixFails          Kind = "mix_fails"          // Many transactions of a captured mix fail. The subject is the script with the most errors.
	ServerDown        Kind = "server_down"        // The server had not come back when the run ended.
	ServerSilent      Kind = "server_silent"      // The server stopped answering.
	Unprepared        Kind = "unprepared"         // The subject, a script, has too many variants to prepare.
	StatementsMissing Kind = "statements_missing" // pg_stat_statements could not be read.
	StatementsLost    Kind = "statements_lost"    // pg_stat_statements was reset or dropped entries.
)

// The kinds that bench-kv writes.
const (
	TooManyThreads Kind = "too_many_threads" // There are more threads than processors.
	NoHits         Kind = "no_hits"          // No lookup found its key.
	InMemtable     Kind = "in_memtable"      // All the data fits into a memtable.
	InMemory       Kind = "in_memory"        // All the data fits into the engine's cache and memtable, or is on a RAM filesystem.
	InPageCache    Kind = "in_page_cache"    // The data is larger than that, but no read waited for the disk.
	CompactionDebt Kind = "compaction_debt"  // The run began with work left by earlier writes.
	Unsettled      Kind = "unsettled"        // The store did not settle within its limit.
	Compressible   Kind = "compressible"     // The values compress better than real ones.
	FigureLeftOut  Kind = "figure_left_out"  // The subject, a figure, could not be measured.
	OtherStore     Kind = "other_store"      // A kept store differs from this run in the subject, a setting.
	Unsteady       Kind = "unsteady"         // The repeats are too far apart to compare.
)
