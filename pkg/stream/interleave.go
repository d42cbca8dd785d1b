package stream

// InterleaveSetting is the setting of a run that took short turns with others.
// Its value is the least length of a turn.
const InterleaveSetting = "interleave"

// Interleaved reports whether the run took short turns with others. Its clock then
// stood still outside its own turns: each of its times is its start plus the time
// that it has had. So its times fall behind the wall clock, and say nothing of
// what another run was doing.
func (r *Run) Interleaved() bool { return r.Settings[InterleaveSetting] != "" }
