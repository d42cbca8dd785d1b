package stream

// A Status is the outcome of one transaction.
type Status uint8

// The statuses. All but OK and Skipped are failures.
const (
	OK Status = iota
	Skipped
	Serialization
	Deadlock
	Connection
	Timeout
	Error
)

// Statuses is the number of statuses, for tables indexed by Status.
const Statuses = int(Error) + 1

// String returns the word that stands for s in the stream.
func (s Status) String() string {
	switch s {
	case OK:
		return "ok"
	case Skipped:
		return "skipped"
	case Serialization:
		return "serialization"
	case Deadlock:
		return "deadlock"
	case Connection:
		return "connection"
	case Timeout:
		return "timeout"
	default:
		return "error"
	}
}

// Failed reports whether s is a failure.
func (s Status) Failed() bool { return s != OK && s != Skipped }

// ParseStatus returns the status that word stands for. A word that this
// version does not know is an Error.
func ParseStatus(word string) Status {
	for status := range Error {
		if word == status.String() {
			return status
		}
	}
	return Error
}
