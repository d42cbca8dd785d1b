package result

import "github.com/benchpipe/benchpipe/pkg/stream"

// ConnectingNote says whether the latencies of a run that connects for each
// transaction include that. It is empty for any other run. As in pgbench, a
// transaction is due once it has its connection, unless a rate says when.
func ConnectingNote(run *stream.Run) string {
	if run.Settings["connect_each_time"] != "true" {
		return ""
	}
	_, paced := OfferedRate(run, run.StartMicros, 1)
	return Connecting(paced)
}

// Connecting words ConnectingNote for a run with or without a rate.
func Connecting(paced bool) string {
	if paced {
		return "including connection time"
	}
	return "without connection time"
}
