package warning

// The kinds that concern a second load, in the background.
const (
	BackgroundBehind Kind = "background_behind" // It did not keep up its rate.
	BackgroundFailed Kind = "background_failed" // Many of its transactions failed, or all of the subject, a script.
)
