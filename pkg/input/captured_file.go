package input

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A capture is a file of captured output, which has been read through once.
type capture struct {
	file    *File
	runs    []*outline
	undated bool // none of its runs has a time of day
}

// An outline is what is kept of a captured run while its file waits its turn.
type outline struct {
	capturedRun       // without ticks, if the file can be read again
	index       int   // among all that began in the file
	from, to    int64 // the microseconds of the run that its windows cover
	windowCount int
	percentiles []stats.Figure
}

// length is how long the run lasted, with time for connecting.
func (o *outline) length() int64 { return max(o.micros, o.to) }

// openCapture reads a file through. It is the last kind that a file may be of.
func (r *Reader) openCapture(file *File) (*capture, error) {
	first := file.FirstLine()
	runs, err := readCaptured(file)
	if file.rest(); runs == nil && (err == nil || errors.Is(err, stream.ErrLongLine)) {
		err = fmt.Errorf("%s:1: this is neither a benchpipe stream nor a pgbench log, nor what pgbench or sysbench printed; it starts with %.60q", file.Name, first)
	}
	if err != nil {
		return nil, err
	}
	c := &capture{file: file, undated: true}
	for i, run := range runs {
		o := outlineOf(run, i)
		if o.total == nil {
			r.problems = append(r.problems, warning.New(warning.NoFigures, fmt.Sprint(file.Name, ":", o.line), "%s:%d: %s began a run here, and printed no figures", file.Name, o.line, o.header.Tool))
			continue
		}
		if file.stream == nil {
			o.ticks = nil
		}
		c.runs, c.undated = append(c.runs, o), c.undated && o.header.StartMicros == 0
	}
	c.name(r)
	return c, nil
}

func outlineOf(run *capturedRun, index int) *outline {
	o := &outline{capturedRun: *run, index: index}
	sum := new(stats.Summary)
	for p, summary := range run.windows {
		if o.windowCount++; o.windowCount == 1 {
			o.from = p.start
		}
		if o.to = p.start + p.duration; o.percentiles == nil {
			o.percentiles = summary.PrintedPercentiles()
		}
		if run.total == nil || run.partial {
			sum.Merge(summary)
		}
	}
	if o.partial = o.partial || o.total == nil; o.partial && o.windowCount > 0 {
		o.total, o.micros = sum, o.to-o.from
	}
	if o.total != nil {
		o.percentiles = append(o.percentiles, o.total.PrintedPercentiles()...)
	}
	if o.windowCount > 0 && run.ticks[0].seconds >= minEpoch {
		o.header.StartMicros = int64(math.Round(gridOf(run.ticks).origin*1e3)) * 1e3
	} else {
		o.header.Unrecorded = append(o.header.Unrecorded, stream.FieldTime)
	}
	return o
}

// name gives the runs their ids, and numbers those that are alike as repeats.
func (c *capture) name(r *Reader) {
	id := filepath.Base(plainName(c.file))
	if c.file.info == nil {
		id = "stdin"
	}
	alike := map[string][]*outline{}
	for i, o := range c.runs {
		h := &o.header
		if h.ID = id; len(c.runs) > 1 {
			h.ID += ":" + strconv.Itoa(i+1)
		}
		key := fmt.Sprintf("%q %q %q %q", h.Tool, h.Labels, h.Settings, h.Versions)
		alike[key] = append(alike[key], o)
		if o.caveat != "" {
			r.warn(warning.New(warning.ConnectionTime, h.ID, "run %s: %s", h.ID, o.caveat))
		}
		if o.partial {
			r.problems = append(r.problems, warning.New(warning.MissingSummary, h.ID, "%s:%d: run %s lacks its summary, so its totals cover only the lines that are there", c.file.Name, o.line, h.ID))
		}
		for _, percentile := range o.percentiles {
			if !slices.ContainsFunc(r.printed, func(f stats.Figure) bool { return f.String() == percentile.String() }) {
				r.printed = append(r.printed, percentile)
			}
		}
	}
	for _, repeats := range alike {
		for i := 0; len(repeats) > 1 && i < len(repeats); i++ {
			repeats[i].header.Labels["repeat"] = strconv.Itoa(i + 1)
		}
	}
}

// whole returns the span of the run that its total covers.
func (o *outline) whole() (fromMicros, toMicros int64) {
	if fromMicros = o.header.StartMicros; o.partial {
		fromMicros += o.from
	}
	return fromMicros, fromMicros + o.micros
}

func (c *capture) length() (micros int64) {
	for _, o := range c.runs {
		micros += o.length()
	}
	return micros
}

// layOut starts each run that has no time of day where the one before it ended,
// and the first at a given time, unless a later run tells better.
func (c *capture) layOut(start int64) {
	var lead int64
	for _, o := range c.runs {
		if o.header.StartMicros != 0 {
			start = max(o.header.StartMicros-lead, 0)
			break
		}
		lead += o.length()
	}
	for _, o := range c.runs {
		o.header.StartMicros = cmp.Or(o.header.StartMicros, start)
		start = o.header.StartMicros + o.length()
	}
}

// placeInTime gives every captured run a start. Of several files, one without a
// time of day ends when it was last modified, unless by those times some would
// overlap, as copies do. Then, as for a single file, the runs follow each other
// from the Unix epoch in the order given, so that nobody takes that for a date.
func (r *Reader) placeInTime(captures []*capture) {
	undated := slices.DeleteFunc(slices.Clone(captures), func(c *capture) bool { return !c.undated })
	byFileTime := len(r.files) > 1 && haveFileTimes(undated)
	var next int64
	for _, c := range captures {
		switch {
		case !c.undated:
			c.layOut(0)
		case byFileTime:
			c.layOut(c.modified() - c.length())
		default:
			c.layOut(next)
			next += c.length()
		}
	}
	switch {
	case len(undated) == 0 || len(r.files) == 1:
	case byFileTime:
		r.warn(warning.New(warning.Undated, "", "captured output without a time of day is dated by when its file was last modified"))
	default:
		r.warn(warning.New(warning.Undated, "", "captured output without a time of day is taken in the order given, and dated from 1970: the files' own times are too close to be those of their runs"))
	}
}

func (c *capture) modified() int64 { return c.file.info.ModTime().UnixMicro() }

func haveFileTimes(captures []*capture) bool {
	if slices.ContainsFunc(captures, func(c *capture) bool { return c.file.stream != nil }) {
		return false
	}
	var reached int64
	for _, c := range slices.SortedFunc(slices.Values(captures), func(a, b *capture) int { return cmp.Compare(a.modified(), b.modified()) }) {
		if c.modified()-c.length() < reached {
			return false
		}
		reached = c.modified()
	}
	return true
}

// items yields the runs as a stream would have them.
func (c *capture) items(yield func(item) bool) {
	if len(c.runs) == 0 || !yield(item{micros: c.runs[0].header.StartMicros}) {
		return
	}
	var again []*capturedRun
	if c.file.stream == nil && slices.ContainsFunc(c.runs, func(o *outline) bool { return o.windowCount > 0 }) {
		again, _ = readCaptured(c.file) // without them, the run is short of its windows
		c.file.rest()
	}
	for _, o := range c.runs {
		run := &o.capturedRun
		if o.index < len(again) {
			run = again[o.index]
		}
		for it := range o.items(run) {
			if !yield(it) {
				return
			}
		}
	}
}

func (o *outline) items(run *capturedRun) iter.Seq[item] {
	return func(yield func(item) bool) {
		id, start := o.header.ID, o.header.StartMicros
		if !yield(item{line: o.line, run: id, micros: start, record: &o.header, outline: o}) {
			return
		}
		end := &stream.End{Run: id, EndMicros: start + o.length(), Outcome: stream.Complete}
		count := 0
		for p, summary := range run.windows {
			if count == o.windowCount { // the file has grown
				break
			}
			window := &stream.Window{
				Run: id, StartMicros: start + p.start, DurationMicros: p.duration, Counts: summary.Window().Counts,
			}
			count, end.Transactions = count+1, end.Transactions+summary.Total()
			if !yield(item{line: o.line, run: id, micros: window.StartMicros + window.DurationMicros, record: window, summary: summary}) {
				return
			}
		}
		if o.aborted {
			end.Outcome = stream.Aborted
		} else if o.partial || count < o.windowCount {
			end.Outcome = stream.Interrupted
		}
		yield(item{line: o.line, run: id, micros: end.EndMicros, record: end})
	}
}
