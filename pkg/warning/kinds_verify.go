package warning

// SequencesExposed means that bench-run --verify cannot undo what it draws from some sequences.
const SequencesExposed Kind = "sequences_exposed"
