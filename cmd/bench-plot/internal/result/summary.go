package result

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// maxSummaryLine is generous: a JSON total lists every event of its run.
const maxSummaryLine = 64 << 20

// A summary is what bench-agg wrote, as far as it has been read. It has
// figures but no histograms, so nothing in it can be regrouped.
type summary struct {
	file     string
	runs     []*Run
	byKey    map[string]*Run
	totalled map[*Run]bool
	events   map[string][]Event // by identity
	warnings []string
	problems []string
	ended    bool // the last line was one that bench-agg may end with
}

// A row is one line of figures.
type row struct {
	Window
	run   stream.Run
	total bool
	// split holds what --by tells the row from others by, except the step.
	split        map[string]string
	step         string
	hits, misses int64
}

// A lineReader takes in one line of a table or of JSON.
type lineReader func(s *summary, line string) error

// summaryReader returns the reader for a file that bench-agg wrote, or else nil.
func summaryReader(file *input.File) lineReader {
	switch first := file.FirstLine(); {
	case strings.HasPrefix(first, "# run "):
		return new(table).read
	case strings.HasPrefix(first, "{"):
		return readJSON
	default:
		return nil
	}
}

func (s *Set) addSummary(file *input.File, read lineReader, options Options) error {
	if options.Interval != 0 {
		return fmt.Errorf("--interval cannot regroup the windows in %s; give it to bench-agg, or plot the log itself", file.Name)
	}
	sum := &summary{file: file.Name, byKey: map[string]*Run{}, totalled: map[*Run]bool{}, events: map[string][]Event{}}
	if err := sum.readLines(file, read, options.Input.SkipBad); err != nil {
		return err
	}
	if len(sum.runs) == 0 {
		return fmt.Errorf("%s has neither windows nor totals", file.Name)
	}
	if !sum.ended {
		sum.problems = append(sum.problems, file.Name+" is cut off: it ends before bench-agg did")
	}
	for _, run := range sum.runs {
		if options.KeepRun(run.Labels) {
			sum.finish(run)
			s.Runs = append(s.Runs, run)
		}
	}
	s.Warnings, s.Problems = append(s.Warnings, sum.warnings...), append(s.Problems, sum.problems...)
	return nil
}

func (s *summary) readLines(file io.Reader, read lineReader, skipBad bool) error {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxSummaryLine)
	var whole bool // the line has its newline
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		whole = advance > 0 && data[advance-1] == '\n'
		return advance, line, err
	})
	number, bad := 0, 0
	for lines.Scan() {
		number++
		line := strings.TrimSpace(string(stream.TrimLine(lines.Bytes())))
		if line == "" || !whole && line[0] != '#' && line[0] != '{' { // a row that is cut off may still look whole
			continue
		}
		switch err := read(s, line); {
		case err == nil:
		case !whole:
			s.ended = false
		case skipBad:
			bad++
		default:
			return &cli.Error{Err: fmt.Errorf("%s:%d: %w", s.file, number, err), Hint: "--skip-bad counts such lines and goes on."}
		}
	}
	if bad > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("malformed lines skipped in %s: %d", s.file, bad))
	}
	if err := lines.Err(); errors.Is(err, io.ErrUnexpectedEOF) {
		s.ended = false
	} else if err != nil {
		return fmt.Errorf("%s:%d: %w", s.file, number+1, err)
	}
	return nil
}

// identity is the same for all that --by has split one run into.
func identity(run *stream.Run) string {
	return fmt.Sprintf("%q %d %q", run.ID, run.StartMicros, run.Phase)
}

func (s *summary) addEvent(run *stream.Run, event Event) {
	if event.Kind != stream.EventWarning { // bench-agg repeats those among its own
		s.events[identity(run)] = append(s.events[identity(run)], event)
	}
}

// runOf returns the run that a row belongs to. Rows that --by has split apart
// cannot be put together again, so each set of them is a run of its own.
func (s *summary) runOf(header stream.Run, split map[string]string) *Run {
	labels := map[string]string{}
	maps.Copy(labels, header.Labels)
	maps.Copy(labels, split)
	header.Labels = labels
	key := fmt.Sprintf("%s %q", identity(&header), labels)
	if s.byKey[key] == nil {
		s.byKey[key] = &Run{Run: header, File: s.file, Total: noFigures(0)}
		s.runs = append(s.runs, s.byKey[key])
	}
	return s.byKey[key]
}

func (s *summary) add(r *row) (*Run, error) {
	const longest = 10 * 366 * 24 * 3600
	if min(r.OK, r.Failed, r.Skipped, r.Retries, r.Ops) < 0 || !(r.Seconds >= 0 && r.Seconds < longest && math.Abs(r.Start) < longest) {
		return nil, errors.New("the row has a count or a time that is impossible")
	}
	run := s.runOf(r.run, r.split)
	switch {
	case r.step != "" && r.total:
		run.Parts = append(run.Parts, Part{Step: r.step, Hits: r.hits, Misses: r.misses, Figures: r.Figures})
	case r.step != "":
	case r.total:
		run.Total, s.totalled[run] = r.Figures, true
	default:
		run.Windows = append(run.Windows, r.Window)
	}
	return run, nil
}

// note adds a message unless it is already there.
func note(messages *[]string, message string) {
	if !slices.Contains(*messages, message) {
		*messages = append(*messages, message)
	}
}

// setLatency stores a figure by bench-agg's name for it. It ignores those that
// no chart shows.
func (f *Figures) setLatency(name string, milliseconds float64) {
	seconds := milliseconds * time.Millisecond.Seconds()
	rank, err := strconv.ParseFloat(strings.TrimPrefix(name, "p"), 64)
	switch {
	case name == "mean":
		f.Mean = seconds
	case name == "max":
		f.Max = seconds
	case err == nil && rank >= 0 && rank < 100:
		f.Percentiles = append(f.Percentiles, Percentile{rank, seconds})
		slices.SortFunc(f.Percentiles, func(a, b Percentile) int { return cmp.Compare(a.Rank, b.Rank) })
	}
}

func (s *summary) finish(run *Run) {
	slices.SortStableFunc(run.Windows, func(a, b Window) int { return cmp.Compare(a.Start, b.Start) })
	run.Events = s.events[identity(&run.Run)]
	var windows []Window
	for _, window := range run.Windows {
		// Under --by, a window in which nothing of a kind ended may have no row.
		if missing := window.Start - run.End; windows != nil && missing > run.Interval/2 {
			windows = append(windows, Window{run.End, noFigures(missing)})
		}
		windows = append(windows, window)
		run.Interval, run.End = max(run.Interval, window.Seconds), window.Start+window.Seconds
	}
	if !s.totalled[run] {
		for i := range windows {
			run.Total.absorb(&windows[i].Figures)
			run.Total.Seconds += windows[i].Seconds
		}
		run.Total.Percentiles = nil
	}
	run.Windows, run.End = withoutSlivers(windows), max(run.End, run.Total.Seconds)
	run.settleEvents()
}
