package input

import (
	"errors"
	"fmt"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// register adds an item to the counts and times of its run, and returns that.
// It returns neither a run nor an error for a sample or an event of no known run.
func (r *Reader) register(s *source, it *item) (*Run, error) {
	if header, opens := it.record.(*stream.Run); opens {
		return r.open(s, header, it.outline)
	}
	run := s.runs[it.run]
	if namesakes := r.byID[it.run]; run == nil && len(namesakes) > 0 {
		run = namesakes[len(namesakes)-1] // the file is a later piece of a split log
	}
	var aside bool
	switch it.record.(type) {
	case *stream.Sample, *stream.Event:
		aside = true
	}
	switch {
	case run == nil && aside:
		return nil, nil
	case run == nil:
		return nil, fmt.Errorf("no #run line has opened run %.40q", it.run)
	}
	if err := run.checkTime(it.micros, aside); err != nil {
		return nil, err
	}
	count, err := r.count(s, run, it)
	if err != nil {
		return nil, err
	}
	latest := max(it.micros, it.latest)
	run.seen += count
	run.reach(latest, s.block.arrived)
	if s.end != nil {
		s.end.Transactions += count
		s.end.EndMicros = max(s.end.EndMicros, latest)
	}
	r.current = run
	return run, nil
}

// count notes what an item says about the extent of its run, and returns how
// many transactions it stands for.
func (r *Reader) count(s *source, run *Run, it *item) (int64, error) {
	switch record := it.record.(type) {
	case nil:
		run.noteEarly(it)
		run.lastEnd = max(run.lastEnd, it.latest)
		return int64(len(it.transactions)), nil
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
	case *stream.Event:
		if record.Kind == stream.EventCheckFailed {
			r.violations = append(r.violations, warning.New(warning.CheckFailed, run.ID, "run %s failed its consistency check: %s", run.ID, record.Message))
		}
	case *stream.End:
		// Producers do not end in the same microsecond, but for the threads in
		// the archive of an aggregated pgbench log.
		again := slices.ContainsFunc(run.ends, func(end stream.End) bool {
			return end.EndMicros == record.EndMicros && end.Transactions == record.Transactions
		})
		if run.Shard == nil && it.text != nil && again && (run.Tool != pgbenchTool || run.openers[0] != s) {
			return 0, run.readTwice(s)
		}
		run.ends = append(run.ends, *record)
	}
	return 0, nil
}

// open starts a run, or another shard of one.
func (r *Reader) open(s *source, header *stream.Run, captured *outline) (*Run, error) {
	if header.StartMicros < 0 || header.StartMicros > maxEpoch*1e6 {
		return nil, fmt.Errorf("start_us %d is not a Unix time in microseconds", header.StartMicros)
	}
	namesakes := r.byID[header.ID]
	i := slices.IndexFunc(namesakes, func(run *Run) bool { return run.StartMicros == header.StartMicros && run.Phase == header.Phase })
	if i < 0 {
		i, namesakes = len(namesakes), append(namesakes, newRun(header, s.name))
		r.byID[header.ID], r.runs = namesakes, append(r.runs, namesakes[i])
	}
	run := namesakes[i]
	if len(run.openers) == 0 {
		run.outline = captured
	} else if captured != nil || run.Captured() {
		return nil, run.readTwice(s)
	}
	if slices.ContainsFunc(run.openers, s.repeats) || header.Shard != nil && run.hasShard(header.Shard.Index) {
		return nil, run.readTwice(s)
	}
	run.openers = append(run.openers, s)
	if header.Shard != nil {
		run.shards = append(run.shards, *header)
	}
	run.reach(header.StartMicros, s.block.arrived)
	s.runs[header.ID], r.current = run, run
	return run, nil
}

// errReadTwice is not a matter of one line, so it cannot be skipped.
var errReadTwice = errors.New("would be counted twice")

func (r *Run) readTwice(s *source) error {
	where := r.File + " and in " + s.name
	if r.File == s.name {
		where = r.File + " more than once"
	}
	return fmt.Errorf("run %s is in %s, and %w; give a log or its archive, not both", r.ID, where, errReadTwice)
}

// repeats reports whether the source is a copy of another that opened the same
// run: the same pgbench log compressed, or its archive.
func (s *source) repeats(other *source) bool {
	return s.pgbenchLog != "" && s.pgbenchLog == other.pgbenchLog || (s.pgbenchLog == "") != (other.pgbenchLog == "")
}
