package captured

import (
	"cmp"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/warning"
)

// placeInTime gives every run a start. If there are several inputs, a file
// without a time of day ends when it was last modified, unless by those times
// some would overlap, as copies do. Then, as for a single input, the runs follow
// each other from the Unix epoch, so that nobody takes their start for a date.
func placeInTime(files []*file, inputCount int) []warning.Warning {
	var undated []*file
	for _, f := range files {
		if slices.ContainsFunc(f.runs, func(run *outline) bool { return run.Header.StartMicros != 0 }) {
			f.layOut(0)
		} else {
			undated = append(undated, f)
		}
	}
	if len(undated) == 0 {
		return nil
	}
	if inputCount > 1 && haveFileTimes(undated) {
		for _, f := range undated {
			f.layOut(f.modifiedMicros() - f.lengthMicros())
		}
		return []warning.Warning{warning.New(warning.Undated, "",
			"captured output without a time of day is dated by when its file was last modified")}
	}
	var start int64
	for _, f := range undated {
		f.layOut(start)
		start += f.lengthMicros()
	}
	if inputCount == 1 {
		return nil
	}
	return []warning.Warning{warning.New(warning.Undated, "",
		"captured output without a time of day is taken in the order given, and dated from 1970: "+
			"the files' own times are too close to be those of their runs")}
}

// layOut starts each run that has no time of day where the one before it ended.
// The first begins at start, unless a later run's time of day tells better.
func (f *file) layOut(start int64) {
	var lead int64
	for _, run := range f.runs {
		if run.Header.StartMicros != 0 {
			start = max(run.Header.StartMicros-lead, 0)
			break
		}
		lead += run.printed.Length()
	}
	for _, run := range f.runs {
		run.Header.StartMicros = cmp.Or(run.Header.StartMicros, start)
		start = run.Header.StartMicros + run.printed.Length()
	}
}

func (f *file) lengthMicros() int64 {
	var micros int64
	for _, run := range f.runs {
		micros += run.printed.Length()
	}
	return micros
}

func (f *file) modifiedMicros() int64 { return f.text.Modified().UnixMicro() }

// haveFileTimes reports whether the files are on disk, and each was modified so
// long after the one before that its runs fit between.
func haveFileTimes(files []*file) bool {
	if slices.ContainsFunc(files, func(f *file) bool { return !f.text.CanReread() }) {
		return false
	}
	byTime := func(a, b *file) int { return cmp.Compare(a.modifiedMicros(), b.modifiedMicros()) }
	var reached int64
	for _, f := range slices.SortedFunc(slices.Values(files), byTime) {
		if f.modifiedMicros()-f.lengthMicros() < reached {
			return false
		}
		reached = f.modifiedMicros()
	}
	return true
}
