package digest

import (
	"fmt"
	"time"

	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// An allowance is the windows that all runs together may still have.
type allowance struct{ windows, fine int }

const (
	maxWindows = 1_000_000 // 11 days of seconds
	maxFine    = 40_000    // a little over an hour
)

// addLogs reads streams and pgbench logs.
func (s *Set) addLogs(files []*input.File, options Options) error {
	reader := input.NewReader(files, options.Input)
	defer reader.Close()
	builders, left := map[*input.Run]*builder{}, &allowance{maxWindows, maxFine}
	for reader.Scan() {
		entry := reader.Entry()
		if entry.Run == nil {
			continue
		}
		b, seen := builders[entry.Run]
		if !seen {
			// A warm-up lies before any start that --from can name.
			if options.KeepRun(entry.Run.Labels) && (entry.Run.Phase != stream.PhaseWarmup || options.From == input.Moment{}) {
				b = newBuilder(entry.Run, &options, left)
			}
			builders[entry.Run] = b
		}
		if b == nil {
			continue
		}
		if err := b.add(entry); err != nil {
			return err
		}
	}
	if err := reader.Err(); err != nil {
		return err
	}
	s.Warnings, s.Problems = append(s.Warnings, reader.Warnings()...), append(s.Problems, warning.Strings(reader.Problems())...)
	return s.collect(reader.Runs(), builders)
}

func (s *Set) collect(runs []*input.Run, builders map[*input.Run]*builder) error {
	var outside *input.Run
	inside := false
	for _, run := range runs {
		b := builders[run]
		if b == nil {
			continue
		}
		if err := b.finish(); err != nil {
			return err
		}
		if b.outside {
			outside = run
			continue
		}
		inside = inside || run.Phase == stream.PhaseRun
		s.Runs, s.Warnings = append(s.Runs, b.run), append(s.Warnings, b.warnings...)
	}
	if outside != nil && !inside {
		return fmt.Errorf("no run has anything between --from and --to; run %s began at %s and lasted %.3f s",
			outside.ID, time.UnixMicro(outside.StartMicros).UTC().Format(time.RFC3339), float64(outside.EndMicros()-outside.StartMicros)/1e6)
	}
	return nil
}
