package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

const (
	// maxPreamble is how much other text may come before the first captured run.
	maxPreamble = 16 << 20
	// maxMissedTicks tells a program that fell behind from the start of another run.
	maxMissedTicks = 1000
	maxFigure      = 1e15
)

// A capturedRun is what pgbench or sysbench printed about one run.
type capturedRun struct {
	header  stream.Run
	line    int // of its beginning
	ticks   []tick
	total   *stats.Summary // nil without a summary
	micros  int64          // what the summary covers
	aborted bool
	partial bool // the summary is missing, or that of a checkpoint
	caveat  string
}

// A tick is one progress line.
type tick struct {
	seconds float64 // as printed: since the start, or a Unix time
	figures figures
}

// figures are named and measured as for stats.FromFigures.
type figures map[string]float64

// set keeps a printed number if it is one. The unit is that of the text.
func (f figures) set(name, text string, unit float64) {
	if value, err := strconv.ParseFloat(text, 64); err == nil && value >= 0 && value <= maxFigure {
		f[name] = value * unit
	}
}

const millisecond = float64(time.Millisecond)

// A transcript reads captured output line by line, and passes over whatever else
// the file holds. It looks for words anywhere in a line, because a job runner
// may have put its own before them.
type transcript struct {
	runs    []*capturedRun
	line    int
	open    *capturedRun // the run that has not had its whole summary
	summary figures      // not nil while one is being read

	sysbenchVersion string
	checkpoint      bool // the next summary is not sysbench's last
}

var capturedLine = regexp.MustCompile(`pgbench \(\d|progress: \S+ s, |transaction type: |Running the test with following options|\[ \d+s \] thds: |General statistics:`)

func isCapturedLine(line []byte) bool { return capturedLine.Match(line) }

// readCaptured returns the runs in a file, if there are any.
func readCaptured(file *File) ([]*capturedRun, error) {
	var t transcript
	lines, preamble := bufio.NewScanner(file), 0
	lines.Buffer(nil, stream.MaxLineLength)
	for preamble < maxPreamble && lines.Scan() {
		t.line++
		if t.runs == nil {
			preamble += len(lines.Bytes()) + 1
		}
		line := string(bytes.Join(bytes.Fields(stream.TrimLine(lines.Bytes())), []byte(" ")))
		if !t.readPgbench(line) {
			t.readSysbench(line)
		}
	}
	t.endPgbenchSummary()
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = stream.ErrLongLine
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", file.Name, t.line+1, err)
	}
	return t.runs, nil
}

// begin starts a run, whatever became of the last.
func (t *transcript) begin(tool string) *capturedRun {
	t.endPgbenchSummary()
	t.open, t.summary = &capturedRun{line: t.line, header: stream.Run{
		Version: stream.Version, Tool: tool, Phase: stream.PhaseRun, Unrecorded: []string{stream.FieldHistogram},
		Labels: map[string]string{}, Settings: map[string]string{}, Versions: map[string]string{},
	}}, nil
	t.runs = append(t.runs, t.open)
	return t.open
}

// isOpen reports whether a run of the tool still lacks its summary, or part of it.
func (t *transcript) isOpen(tool string) bool { return t.open != nil && t.open.header.Tool == tool }

// addTick adds a progress line to the open run, unless its time shows that it
// belongs to a new one.
func (t *transcript) addTick(tool, seconds string, f figures) {
	at, err := strconv.ParseFloat(seconds, 64)
	if _, known := f["tps"]; !known || err != nil || !(at > 0 && at < maxEpoch) || at > maxRunMicros/1e6 && at < minEpoch {
		return
	}
	if !t.isOpen(tool) || tool == pgbenchTool && t.summary != nil || !t.open.continuesAt(at) {
		t.begin(tool)
	}
	t.open.ticks = append(t.open.ticks, tick{at, f})
}

func (r *capturedRun) continuesAt(seconds float64) bool {
	n := len(r.ticks)
	if n == 0 {
		return true
	}
	gap, usual := seconds-r.ticks[n-1].seconds, 3600.0
	if n > 1 {
		usual = max(r.ticks[n-1].seconds-r.ticks[n-2].seconds, 1)
	}
	return gap >= 0 && gap < maxMissedTicks*usual && seconds-r.ticks[0].seconds < maxRunMicros/2e6
}

// conclude takes a summary, of which the duration follows from its count and its
// rate unless seconds gives it.
func (r *capturedRun) conclude(f figures, seconds float64) {
	if f["ok"] > 0 && f["tps"] > 0 {
		seconds = f["ok"] / f["tps"]
	}
	micros := int64(math.Round(min(seconds, maxRunMicros/2e6) * 1e6))
	if r.total == nil {
		r.total = new(stats.Summary)
	}
	r.total.Merge(stats.FromFigures(f, time.Duration(micros)*time.Microsecond))
	r.micros += micros
}

// after returns the first word behind a key in a line, or "".
func after(line, key string) string {
	_, rest, _ := strings.Cut(line, key)
	word, _, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	return strings.TrimRight(word, ",)")
}

// before returns the last word in front of a key in a line, or "".
func before(line, key string) string {
	if rest, _, found := strings.Cut(line, key); found {
		return rest[strings.LastIndexByte(rest, ' ')+1:]
	}
	return ""
}

// note keeps a fact, if the line had it.
func note(facts map[string]string, name, value string) {
	if value != "" {
		facts[name] = strings.Clone(value)
	}
}
