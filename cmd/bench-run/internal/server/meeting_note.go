package server

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// A noteKind says how far a shard has come in a meeting.
type noteKind string

// Every shard posts that it is present. Only shard 0 goes on to decide.
const (
	present noteKind = "is"
	started noteKind = "at"
	refused noteKind = "no"
)

// A note is what a shard shows in its application_name, behind the meeting's
// topic. Together they must fit into 63 bytes.
type note struct {
	shard int
	kind  noteKind

	// fingerprint is that of the shard itself. A start has no room for it.
	fingerprint stream.Fingerprint
	// oddShard is, in a refusal, the first whose fingerprint differs from shard 0's.
	oddShard int
	// A start is given by the server's clock, and by shard 0's for the streams.
	serverMicros int64
	streamMicros int64
}

func (n note) String() string {
	if n.kind == started {
		return fmt.Sprintf("%d %s %d %d", n.shard, n.kind, n.serverMicros, n.streamMicros)
	}
	f := n.fingerprint
	return fmt.Sprintf("%d %s %d %.6s %.6s %.6s %.6s", n.shard, n.kind, n.oddShard, f.Scripts, f.Variables, f.Targets, f.Load)
}

// parseNote reads the note of a session in the named database. That becomes part
// of its fingerprint, since shards in different databases see each other too.
func parseNote(text, database string) (note, error) {
	var n note
	fields := strings.NewReader(text)
	if _, err := fmt.Fscan(fields, &n.shard, &n.kind); err != nil {
		return n, err
	}
	if n.kind == started {
		_, err := fmt.Fscan(fields, &n.serverMicros, &n.streamMicros)
		return n, err
	}
	f := &n.fingerprint
	_, err := fmt.Fscan(fields, &n.oddShard, &f.Scripts, &f.Variables, &f.Targets, &f.Load)
	f.Targets += " " + database
	return n, err
}
