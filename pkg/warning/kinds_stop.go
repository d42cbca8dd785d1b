package warning

// Stopped is the kind of a run that --stop-if ended. The subject is the run.
const Stopped Kind = "stopped"
