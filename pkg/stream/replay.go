package stream

// FlawFidelity is the kind of a Flaw of a replay in which too many transactions
// did not end as they did in the log.
const FlawFidelity = "fidelity"
