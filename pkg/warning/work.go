package warning

// The kinds that say that a run did not do the work that it seems to.
const (
	IdleWrite         Kind = "idle_write"         // The subject, a command that writes, hardly ever changed a row.
	SettingOverridden Kind = "setting_overridden" // The subject, a setting or a varied variable, did not hold.
)
