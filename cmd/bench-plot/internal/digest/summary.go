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
	"github.com/benchpipe/benchpipe/pkg/input"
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
	runs     []*Run
	byKey    map[string]*Run
	windows  map[*Run][]*row
	wholes   map[string]*result.Run // by identity: the events, outcome and facts
	starts   map[string]int64       // of runs, by id and phase
	noted    map[string]bool
	warnings []string
	problems []string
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
		file: file.Name, byKey: map[string]*Run{}, windows: map[*Run][]*row{},
		wholes: map[string]*result.Run{}, starts: map[string]int64{}, noted: map[string]bool{},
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
	for _, run := range sum.runs {
		if options.KeepRun(run.Labels) {
			sum.finish(run)
			s.Runs = append(s.Runs, run)
		}
	}
	s.Warnings, s.Problems = append(s.Warnings, warning.General(sum.warnings...)...), append(s.Problems, sum.problems...)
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

// whole returns the place for what holds for all the rows of a run.
func (s *summary) whole(run *stream.Run) *result.Run {
	key := identity(run)
	s.wholes[key] = cmp.Or(s.wholes[key], new(result.Run))
	return s.wholes[key]
}

// runOf returns the run that a row belongs to. Rows that --by has split apart,
// other than by step, cannot be put together again, so each set of them is a
// run of its own.
func (s *summary) runOf(r *row) *Run {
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
		s.byKey[key] = &Run{Run: result.Run{Run: header, File: s.file, Parts: map[input.Key]result.Figures{}}}
		s.runs = append(s.runs, s.byKey[key])
	}
	return s.byKey[key]
}

func (s *summary) add(r *row) error {
	const longest = 10 * 366 * 24 * 3600
	f := r.figures
	if min(f["ok"], f["failed"], f["skipped"], f["retries"], f["ops_per_sec"], f[result.Seconds]) < 0 || max(f[result.Seconds], math.Abs(r.start)) >= longest {
		return errors.New("the row has a count or a time that is impossible")
	}
	if _, known := f["tps"]; !known && f[result.Seconds] > 0 {
		f["tps"] = f["ok"] / f[result.Seconds]
	}
	f[result.Samples] = f["ok"]
	switch run, part := s.runOf(r), (input.Key{Step: r.key.Step}); {
	case r.total && run.Parts[part] != nil:
		return fmt.Errorf("run %s has a second total, and would be counted twice", run.ID)
	case r.total:
		if run.Parts[part] = f; part.Step != "" {
			run.Order = append(run.Order, part)
		}
	case part.Step == "":
		s.windows[run] = append(s.windows[run], r)
	}
	return nil
}

// note adds those messages that are new: JSON repeats them all for each run.
func (s *summary) note(list *[]string, messages ...string) {
	for _, message := range messages {
		if !s.noted[message] {
			s.noted[message], *list = true, append(*list, message)
		}
	}
}

func (s *summary) finish(run *Run) {
	whole := s.whole(&run.Run.Run)
	run.Settings, run.Versions, run.Host = whole.Settings, whole.Versions, whole.Host
	run.Note, run.Details = whole.Note, whole.Details
	run.Outcome = cmp.Or(whole.Outcome, stream.Complete)
	// bench-agg repeats the producers' warnings among its own.
	run.Events = slices.DeleteFunc(slices.Clone(whole.Events), func(e *stream.Event) bool { return e == nil || e.Kind == stream.EventWarning })
	end, sum := 0.0, result.Figures{}
	slices.SortStableFunc(s.windows[run], func(a, b *row) int { return cmp.Compare(a.start, b.start) })
	for i, window := range s.windows[run] {
		// Under --by, a window in which nothing of a kind ended may have no row.
		if missing := window.start - end; i > 0 && missing > run.Interval/2 {
			idle := result.Figures{result.Seconds: missing, "tps": 0, "ops_per_sec": 0, "failed": 0, "skipped": 0, "retries": 0}
			run.Windows.add(end, idle)
			sum = joined(sum, idle)
		}
		run.Windows.add(window.start, window.figures)
		seconds := window.figures[result.Seconds]
		run.Interval, end, sum = max(run.Interval, seconds), window.start+seconds, joined(sum, window.figures)
	}
	if run.Total() == nil {
		maps.DeleteFunc(sum, func(name string, _ float64) bool { return rankOf(name) > 0 })
		if run.Parts[input.Key{}] = sum; !s.ended {
			run.Outcome = input.Incomplete
		}
	}
	run.EndMicros = run.StartMicros + micros(max(end, run.Total()[result.Seconds]))
	run.finish()
}

func micros(seconds float64) int64 { return int64(math.Round(seconds * 1e6)) }
