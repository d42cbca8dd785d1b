package digest

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/cli"
	"github.com/benchpipe/benchpipe/pkg/figure"
	"github.com/benchpipe/benchpipe/pkg/input"
	"github.com/benchpipe/benchpipe/pkg/list"
	"github.com/benchpipe/benchpipe/pkg/result"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// maxSummaryLine is generous: a JSON total lists every event of its run.
const maxSummaryLine = 64 << 20

// A summary is what bench-agg wrote, as far as it has been read. It has
// figures but no histograms, so nothing in it can be regrouped.
type summary struct {
	file     string
	runs     []*Digest
	byKey    map[string]*Digest
	windows  map[*Digest][]*row
	wholes   map[string]*result.Run // by identity: what holds for all the rows of a run
	starts   map[string]int64       // of runs, by id and phase
	warnings []string
	problems []string
	badLines int
	ended    bool // the last line was one that bench-agg may end with
}

// A row is one line of figures.
type row struct {
	run     stream.Run
	total   bool
	start   float64
	key     input.Key // what --by tells the row from others by
	figures result.Figures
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
	if options.cuts() {
		return fmt.Errorf("--from and --to cannot cut the figures in %s; give them to bench-agg, or plot the log itself", file.Name)
	}
	sum := &summary{
		file:    file.Name,
		byKey:   map[string]*Digest{},
		windows: map[*Digest][]*row{},
		wholes:  map[string]*result.Run{},
		starts:  map[string]int64{},
	}
	if err := sum.readLines(file, read, options.Input.SkipBad); err != nil {
		return err
	}
	if len(sum.runs) == 0 {
		return fmt.Errorf("%s has neither windows nor totals", file.Name)
	}
	if !sum.ended {
		sum.problems = append(sum.problems, file.Name+" is cut off: it ends before bench-agg did")
	}
	warnings := sum.typedWarnings()
	for _, run := range sum.runs {
		if !options.KeepRun(run.Labels) {
			continue
		}
		sum.finish(run)
		run.Warnings = slices.DeleteFunc(slices.Clone(warnings), func(w warning.Warning) bool { return w.Run != "run "+run.ID })
		s.Runs = append(s.Runs, run)
		for _, event := range run.EventsOf(stream.EventCheckFailed) {
			s.violations = list.AppendNew(s.violations, "run "+run.ID+" failed its consistency check: "+event.Message)
		}
	}
	s.Warnings = append(s.Warnings, warnings...)
	s.Problems = append(s.Problems, sum.problems...)
	return nil
}

// typedWarnings returns the summary's warnings, each with the run that it names.
func (s *summary) typedWarnings() []warning.Warning {
	titles := map[string]bool{}
	for _, run := range s.runs {
		titles["run "+run.ID] = true
	}
	var all []warning.Warning
	for _, line := range s.warnings {
		if title, text, _ := strings.Cut(line, ": "); titles[title] {
			all = append(all, warning.Warning{Run: title, Text: text})
		} else {
			all = append(all, warning.Warning{Text: line})
		}
	}
	if s.badLines > 0 {
		all = append(all, warning.New(warning.SkippedLines, s.file, "malformed lines skipped in %s: %d", s.file, s.badLines))
	}
	return all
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
	number := 0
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
			s.badLines++
		default:
			return &cli.Error{Err: fmt.Errorf("%s:%d: %w", s.file, number, err), Hint: "--skip-bad counts such lines and goes on."}
		}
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

// whole returns the place for what holds for all the rows of a run. Its total
// has the figures that a table gives on lines of their own.
func (s *summary) whole(run *stream.Run) *result.Run {
	key := identity(run)
	if s.wholes[key] == nil {
		s.wholes[key] = &result.Run{Parts: map[input.Key]result.Figures{{}: {}}}
	}
	return s.wholes[key]
}

// runOf returns the run that a row belongs to. Rows that --by has split apart,
// other than by step, cannot be put together again, so each set of them is a
// run of its own.
func (s *summary) runOf(r *row) *Digest {
	header := r.run
	header.Labels = map[string]string{}
	maps.Copy(header.Labels, r.run.Labels)
	for name, value := range r.key.All() {
		if name != "step" && value != "" {
			header.Labels[name] = value
		}
	}
	key := fmt.Sprintf("%s %q", identity(&header), header.Labels)
	if s.byKey[key] == nil {
		s.byKey[key] = &Digest{Run: result.Run{Run: header, File: s.file, Parts: map[input.Key]result.Figures{}}}
		s.runs = append(s.runs, s.byKey[key])
	}
	return s.byKey[key]
}

// add files a row under its run.
func (s *summary) add(r *row) error {
	const longestSeconds = 10 * 366 * 24 * 3600
	f := r.figures
	lowest := min(f[figure.OK], f[figure.Failed], f[figure.Skipped], f[figure.Retries], f[figure.OpsPerSec], f[figure.Secs])
	if lowest < 0 || max(f[figure.Secs], math.Abs(r.start)) >= longestSeconds {
		return errors.New("the row has a count or a time that is impossible")
	}
	if _, known := f[figure.TPS]; !known && f[figure.Secs] > 0 {
		f[figure.TPS] = f[figure.OK] / f[figure.Secs]
	}
	f[figure.Samples] = f[figure.OK]

	run := s.runOf(r)
	part := input.Key{Step: r.key.Step}
	switch {
	case r.total && run.Parts[part] != nil:
		return fmt.Errorf("run %s has a second total, and would be counted twice", run.ID)
	case r.total:
		run.Parts[part] = f
		if part.Step != "" {
			run.Order = append(run.Order, part)
		}
	case part.Step == "":
		s.windows[run] = append(s.windows[run], r)
	}
	return nil
}

// finish gives a run its windows, and what was said of it as a whole.
func (s *summary) finish(run *Digest) {
	whole := s.whole(&run.Run.Run)
	run.Settings = whole.Settings
	run.Versions = whole.Versions
	run.Host = whole.Host
	run.Note = whole.Note
	run.PerMinute = whole.PerMinute
	run.Design = whole.Design
	run.Notes = whole.Notes
	run.Details = whole.Details
	run.Outcome = cmp.Or(whole.Outcome, stream.Complete)
	// bench-agg repeats the producers' warnings among its own.
	run.Events = slices.DeleteFunc(slices.Clone(whole.Events), func(e *stream.Event) bool { return e == nil || e.Kind == stream.EventWarning })

	sum, end := s.addWindows(run)
	if run.Total() == nil {
		maps.DeleteFunc(sum, func(name string, _ float64) bool { return rankOf(name) > 0 })
		run.Parts[input.Key{}] = sum
		if !s.ended {
			run.Outcome = input.Incomplete
		}
	}
	maps.Copy(run.Total(), whole.Total())
	run.end = max(end, run.Total()[figure.Secs])
	run.EndMicros = run.StartMicros + micros(run.end)

	// A total lists its outages. Of a run without one, such as a warm-up, the events tell.
	run.Outages = whole.Outages
	if len(run.Outages) == 0 {
		run.Outages = result.Outages(&run.Run)
	}
	run.finish()
}

// addWindows gives a run its windows in order. It returns their sum, and when the last ended.
func (s *summary) addWindows(run *Digest) (sum result.Figures, end float64) {
	sum = result.Figures{}
	slices.SortStableFunc(s.windows[run], func(a, b *row) int { return cmp.Compare(a.start, b.start) })
	for i, window := range s.windows[run] {
		// Under --by, a window in which nothing of a kind ended may have no row.
		if missing := window.start - end; i > 0 && missing > run.Interval/2 {
			idle := result.Figures{figure.Secs: missing, figure.TPS: 0, figure.OpsPerSec: 0, figure.Failed: 0, figure.Skipped: 0, figure.Retries: 0}
			run.Windows.add(end, idle)
			sum = joined(sum, idle)
		}
		run.Windows.add(window.start, window.figures)
		sum = joined(sum, window.figures)
		run.Interval = max(run.Interval, window.figures[figure.Secs])
		end = window.start + window.figures[figure.Secs]
	}
	return sum, end
}

func micros(seconds float64) int64 { return int64(math.Round(seconds * 1e6)) }
