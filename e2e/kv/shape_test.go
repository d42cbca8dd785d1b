package kv

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

func TestAShapeIsFollowedSavedAndReplayed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	benchKV := func(line string) *harness.Cmd {
		return harness.Command(t, "bench-kv", strings.Fields(line)...).Dir(dir)
	}
	for _, line := range []string{"--items 10 --threads 2 --shape 100ms@0,200ms@0..4000,900ms@0 --save-config saved.ini mixed", "--config saved.ini"} {
		var run *stream.Run
		units := 0
		for reader := stream.NewReader(strings.NewReader(benchKV(line).MustRun().Stdout)); reader.Scan(); {
			switch record := reader.Record().(type) {
			case *stream.Run:
				run = record
			case *stream.Transaction:
				units++
				if due := record.EndMicros - record.Latency.Microseconds() - run.StartMicros; due < 99_990 || due > 300_010 {
					t.Fatalf("%s: a unit was due at %d µs", line, due)
				}
			}
		}
		if units < 320 || units > 480 || len(run.Shape) != 3 || run.Labels["rate"] != "" {
			t.Errorf("%s: %d units, want about 400, in %+v", line, units, run)
		}
	}
	benchKV("--config saved.ini --ops 5").MustRun().WantStdout(`"transactions":5`)
	benchKV("--shape 1s@5 --secs 1 mixed").Run().WantStatus(1).WantStderr("cannot be used with --rate, --secs or --ops")
}
