package input

import (
	"errors"
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// register adds an item to the counts and times of its run, and returns that.
// It returns neither a run nor an error for a sample or an event of no known run.
func (r *Reader) register(s *source, item *format.Item) (*Run, error) {
	var isObservation bool // which is no part of the load, and may come before it
	switch record := item.Record.(type) {
	case *stream.Run:
		return r.openRun(s, record, item.Printed)
	case *stream.Sample, *stream.Event:
		isObservation = true
	}
	run := r.findRun(s, item.Run)
	switch {
	case run == nil && isObservation:
		return nil, nil
	case run == nil:
		return nil, fmt.Errorf("no #run line has opened run %.40q", item.Run)
	}
	if err := run.checkTime(item.Micros, isObservation); err != nil {
		return nil, err
	}
	count, err := r.addToRun(s, run, item)
	if err != nil {
		return nil, err
	}
	latest := max(item.Micros, item.Latest)
	run.seen += count
	run.advanceClock(latest, s.batch.Arrived)
	if s.end != nil {
		s.end.Transactions += count
		s.end.EndMicros = max(s.end.EndMicros, latest)
	}
	r.current = run
	return run, nil
}

// findRun returns the run that an id means in a source, or nil.
func (r *Reader) findRun(s *source, id string) *Run {
	if run := s.runs[id]; run != nil {
		return run
	}
	if namesakes := r.byID[id]; len(namesakes) > 0 {
		return namesakes[len(namesakes)-1] // The file is a later piece of a split log.
	}
	return nil
}

// addToRun notes what an item says about the extent of its run, and returns how
// many transactions it stands for.
func (r *Reader) addToRun(s *source, run *Run, item *format.Item) (int64, error) {
	switch record := item.Record.(type) {
	case nil:
		run.noteFirstDue(item)
		run.lastEnd = max(run.lastEnd, item.Latest)
		return int64(len(item.Transactions)), nil
	case *stream.Window:
		if record.DurationMicros < 0 {
			return 0, errors.New("the window has a negative duration")
		}
		if err := run.checkTime(record.StartMicros, false); err != nil {
			return 0, err
		}
		if record.Step == "" {
			run.lastEnd = max(run.lastEnd, record.StartMicros)
			return record.Total(), nil
		}
	case *stream.Sample:
		if record.LoadEnded {
			run.loadEnds++
		}
	case *stream.Event:
		if record.Kind == stream.EventCheckFailed {
			r.violations = append(r.violations, warning.New(warning.CheckFailed, run.ID,
				"run %s failed its consistency check: %s", run.ID, record.Message))
		}
		if record.Kind == stream.EventStopped {
			r.violations = append(r.violations, warning.New(warning.Stopped, run.ID, "run %s was stopped by %s", run.ID, record.Message))
		}
	case *stream.End:
		if isInFile := item.Text != nil; isInFile && run.hasCopyOf(record, s) {
			return 0, run.readTwice(s)
		}
		run.ends = append(run.ends, *record)
	}
	return 0, nil
}

// hasCopyOf reports whether the run already has an #end line. Two producers do
// not end in the same microsecond, but for shards, which are told apart by their
// numbers, and for the threads in the archive of an aggregated pgbench log.
func (r *Run) hasCopyOf(end *stream.End, s *source) bool {
	if r.Shard != nil || r.Tool == "pgbench" && r.producers[0] == s {
		return false
	}
	return slices.ContainsFunc(r.ends, func(known stream.End) bool {
		return known.EndMicros == end.EndMicros && known.Transactions == end.Transactions
	})
}

// openRun starts a run, or adds another producer to one.
func (r *Reader) openRun(s *source, header *stream.Run, printed *format.Printed) (*Run, error) {
	if header.StartMicros < 0 || header.StartMicros > format.MaxEpoch*1e6 {
		return nil, fmt.Errorf("start_us %d is not a Unix time in microseconds", header.StartMicros)
	}
	namesakes := r.byID[header.ID]
	i := slices.IndexFunc(namesakes, func(run *Run) bool { return run.StartMicros == header.StartMicros && run.Phase == header.Phase })
	var run *Run
	if i < 0 {
		run = newRun(header, s.File.Name, printed)
		r.byID[header.ID] = append(namesakes, run)
		r.runs = append(r.runs, run)
	} else {
		run = namesakes[i]
		isCaptured := printed != nil || run.Captured()
		isKnownShard := header.Shard != nil && run.hasShard(header.Shard.Index)
		if isCaptured || isKnownShard || slices.ContainsFunc(run.producers, s.isCopyOf) {
			return nil, run.readTwice(s)
		}
	}
	if header.Shard != nil {
		if err := run.addShard(header); err != nil {
			return nil, err
		}
	}
	run.producers = append(run.producers, s)
	run.advanceClock(header.StartMicros, s.batch.Arrived)
	s.runs[header.ID] = run
	r.current = run
	return run, nil
}

// readTwice returns the error for a source that holds the run again.
func (r *Run) readTwice(s *source) error {
	where := r.File + " and in " + s.File.Name
	if r.File == s.File.Name {
		where = r.File + " more than once"
	}
	return conflict{fmt.Errorf("run %s is in %s, and would be counted twice; give a log or its archive, not both", r.ID, where)}
}
