package warning

// The kinds that reading gives to input that is whole. Unless a comment names
// another, the subject is a file.
const (
	AggregatedLog  Kind = "aggregated_log"  // A pgbench log has no percentiles.
	SeventhColumn  Kind = "seventh_column"  // A pgbench log's last column may be lag or retries.
	SamplingRate   Kind = "sampling_rate"   // --sampling-rate does not fit the input.
	SkippedLines   Kind = "skipped_lines"   // --skip-bad passed over malformed lines. There is no subject.
	Undated        Kind = "undated"         // Captured output has no time of day. There is no subject.
	ConnectionTime Kind = "connection_time" // The rate of the subject, a run, leaves out much time for connecting.
	MissingHeader  Kind = "missing_header"  // Captured runs do not say what they measured.
	DifferentRates Kind = "different_rates" // Captured runs were paced at different rates. There is no subject.
)

// The kinds that say why input is incomplete. Unless a comment names another,
// the subject is a run.
const (
	EmptyFile      Kind = "empty_file"      // The subject, a file, holds nothing.
	CutOff         Kind = "cut_off"         // The subject, a file, ends within a line.
	NoFigures      Kind = "no_figures"      // A captured run has no figures. The subject is its file and line.
	MissingSummary Kind = "missing_summary" // A captured run has only progress lines.
	EndedEarly     Kind = "ended_early"     // A captured run was shorter than its duration.
	MissingShard   Kind = "missing_shard"   // The input lacks one of the run's shards.
	LateShard      Kind = "late_shard"      // A shard missed the start. The subject is the run and the shard.
	Unfinished     Kind = "unfinished"      // The run was aborted or interrupted. The subject is the run and which.
	MissingEnd     Kind = "missing_end"     // The run lacks an #end line.
	WrongCount     Kind = "wrong_count"     // The run has another count than its #end line.
	MissingRuns    Kind = "missing_runs"    // More runs were to follow this one.
)

// CheckFailed is the kind of a failed consistency check. The subject is the run.
const CheckFailed Kind = "check_failed"
