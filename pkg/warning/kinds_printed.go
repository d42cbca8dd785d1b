package warning

// The kinds that a generator only prints. They do not enter the stream.
const (
	OptionIgnored  Kind = "option_ignored"  // The subject, an option, has no effect.
	UnknownSetting Kind = "unknown_setting" // No module of the server defines the subject, a setting.
	ProbeLimited   Kind = "probe_limited"   // A probe cannot record the subject.
	ClockUnknown   Kind = "clock_unknown"   // The server's clock could not be read.
	VacuumFailed   Kind = "vacuum_failed"   // The subject, a statement that tidies up before a run, failed.
	SlowReader     Kind = "slow_reader"     // Transactions were folded into windows, as the stream was read too slowly.
)
