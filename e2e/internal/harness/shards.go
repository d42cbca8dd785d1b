package harness

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// RunShards runs the commands that prepare returns side by side, with a common
// --start-at. No lead is enough on every machine, so if one says that it was
// late, all are prepared and run again with a longer lead.
func RunShards(t testing.TB, prepare func() []*Cmd) []Result {
	t.Helper()
	for lead := time.Second; ; lead *= 3 {
		shards := prepare()
		start := time.Now().Add(lead).Format(time.RFC3339Nano)
		var processes []*Process
		for _, shard := range shards {
			shard.cmd.Args = append(shard.cmd.Args, "--start-at", start)
			processes = append(processes, shard.Start())
		}
		var results []Result
		for _, process := range processes {
			results = append(results, process.Wait())
		}
		late := slices.ContainsFunc(results, func(r Result) bool {
			return strings.Contains(r.Stderr, "--start-at passed") || strings.Contains(r.Stderr, "after the agreed time")
		})
		if !late || lead > 20*time.Second {
			return results
		}
	}
}
