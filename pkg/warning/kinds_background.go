package warning

// BackgroundBehind says that a second load did not keep up its rate.
const BackgroundBehind Kind = "background_behind"
