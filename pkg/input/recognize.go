package input

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A layout is what the first lines of a file say about it.
type layout struct {
	format   format
	columns  int
	sheet    *sheet        // of a pgbench log that went through a spreadsheet
	start    int64         // the time of the earliest record
	active   int64         // when the earliest transaction was due
	interval time.Duration // of an aggregated log; 0 if it has a single line
}

const pgbenchTool = "pgbench"

type format int

const (
	formatEmpty format = iota
	formatUnknown
	formatStream
	formatTransactionLog
	formatAggregatedLog
	formatCaptured
)

func (l layout) isPgbench() bool {
	return l.format == formatTransactionLog || l.format == formatAggregatedLog
}

// recognize waits for more lines as long as those that have come say nothing.
func recognize(file *File, skipBad bool) layout {
	lines := file.head(1)
	for len(lines) > 0 {
		if found := recognizeLines(file, lines, skipBad); found.format != formatUnknown {
			return found
		}
		count := len(lines)
		if lines = file.head(count + 1); len(lines) > count {
			continue
		}
		if !slices.ContainsFunc(lines, func(line []byte) bool { return line[0] != '#' }) {
			return layout{format: formatStream} // so far it has only lines to skip
		}
		return layout{format: formatUnknown}
	}
	return layout{}
}

// recognizeLines goes by the first line that fits any format, so that a damaged
// first line is reported as such. Captured output may hold a line of numbers,
// and a stream may have its producer's messages mixed in.
func recognizeLines(file *File, lines [][]byte, skipBad bool) layout {
	captured := false
	for i, line := range lines {
		record, _ := new(stream.Parser).Parse(line, new(stream.Transaction))
		if _, unknown := record.(*stream.Unknown); record != nil && !unknown || bytes.HasPrefix(line, []byte("#run")) {
			return layout{format: formatStream, start: firstTime(lines[0])}
		}
		if captured = captured || isCapturedLine(line); captured && !skipBad {
			continue
		}
		columns := len(splitColumns(line, new([maxColumns + 1][]byte)))
		if found, ok := recognizeTransactionLog(lines[i:], columns); ok {
			if headed, ok := recognizeSheet(lines[:i+1]); ok {
				found.sheet = headed.sheet
			}
			return found
		}
		if _, ok := recognizeAggregatedLog(lines[i:], columns); ok {
			found, _ := recognizeAggregatedLog(file.head(i + 2)[i:], columns)
			return found
		}
	}
	if captured {
		return layout{format: formatCaptured}
	}
	if found, ok := recognizeSheet(lines); ok {
		return found
	}
	return layout{format: formatUnknown}
}

// firstTime returns the time of the first line of a stream, or 0 if it has none.
func firstTime(line []byte) int64 {
	b := block{text: line}
	if b.parse(new(streamLog)); len(b.items) == 0 {
		return 0
	}
	return b.items[0].micros
}

func recognizeTransactionLog(lines [][]byte, columns int) (layout, bool) {
	if columns < 6 || columns > 8 {
		return layout{}, false
	}
	parser := transactionLog{columns: columns}
	var first, t stream.Transaction
	if _, err := parser.parse(lines[0], &first); err != nil || first.Client >= minEpoch {
		return layout{}, false
	}
	found := layout{format: formatTransactionLog, columns: columns, start: first.EndMicros, active: first.EndMicros}
	for _, line := range lines {
		if _, err := parser.parse(line, &t); err == nil && t.EndMicros >= first.EndMicros-DisorderMicros {
			found.start = min(found.start, t.EndMicros)
			found.active = min(found.active, t.EndMicros-t.Latency.Microseconds())
		}
	}
	return found, true
}

func recognizeAggregatedLog(lines [][]byte, columns int) (layout, bool) {
	if !slices.Contains([]int{6, 10, 11, 15, 16}, columns) {
		return layout{}, false
	}
	parser := aggregatedLog{columns: columns}
	found := layout{format: formatAggregatedLog, columns: columns}
	for i, line := range lines {
		record, _ := parser.parse(line, nil)
		window, ok := record.(*stream.Window)
		switch {
		case i == 0 && !ok:
			return layout{}, false
		case i == 0:
			found.start, found.active = window.StartMicros, window.StartMicros
		case ok && window.StartMicros > found.start && window.StartMicros-found.start < maxRunMicros:
			gap := time.Duration(window.StartMicros-found.start) * time.Microsecond
			found.interval = min(cmp.Or(found.interval, gap), gap)
		}
	}
	return found, true
}

var (
	compressedName = regexp.MustCompile(`\.(gz|zst|zstd)$`)
	threadName     = regexp.MustCompile(`^(.*\.(\d+))\.(\d+)$`)
)

func plainName(file *File) string {
	return filepath.Clean(compressedName.ReplaceAllString(file.Name, ""))
}

// processNames returns, for each file, the name of the log of its pgbench
// process: PREFIX.PID, of which thread N writes PREFIX.PID.N. A prefix may end
// in a number too, so N must be plausible or PREFIX.PID be among the files.
func processNames(files []*File) []string {
	const maxThreads = 1024
	plain, given := make([]string, len(files)), map[string]bool{}
	for i, file := range files {
		plain[i] = plainName(file)
		given[plain[i]] = true
	}
	names := slices.Clone(plain)
	for i, name := range plain {
		if parts := threadName.FindStringSubmatch(name); parts != nil {
			pid, _ := strconv.Atoi(parts[2])
			thread, _ := strconv.Atoi(parts[3])
			if thread < min(pid, maxThreads) || given[parts[1]] {
				names[i] = parts[1]
			}
		}
	}
	return names
}

// A process is one pgbench process, whose logs make one run.
type process struct {
	layout
	name string
}

// findProcesses sums up the layouts of each process's files.
func findProcesses(names []string, layouts []layout) map[string]*process {
	processes := map[string]*process{}
	for i, l := range layouts {
		if !l.isPgbench() {
			continue
		}
		p, known := processes[names[i]]
		if !known {
			p = &process{layout: l, name: names[i]}
			processes[p.name] = p
		}
		p.start, p.active, p.interval = min(p.start, l.start), min(p.active, l.active), cmp.Or(p.interval, l.interval)
	}
	return processes
}

// seventh returns what a seventh and last column is, if anybody has said.
func (p *process) seventh(options *Options) string {
	if options.SeventhColumn == "" && p.sheet != nil {
		return p.sheet.seventh
	}
	return options.SeventhColumn
}

// header returns the #run line that the process would have written.
func (p *process) header(options *Options) *stream.Run {
	run := &stream.Run{
		Version: stream.Version, ID: filepath.Base(p.name), Tool: pgbenchTool, Phase: stream.PhaseRun,
		StartMicros: p.start - p.start%1e6, Unrecorded: []string{stream.FieldOps},
	}
	if p.name == stdinName {
		run.ID = "stdin"
	}
	if p.format == formatTransactionLog {
		run.ActiveMicros = p.active
		if options.SamplingRate < 1 {
			run.SamplingRate = options.SamplingRate
		}
		if p.columns == 7 && p.seventh(options) == "" {
			run.Unrecorded = append(run.Unrecorded, stream.FieldLag, stream.FieldRetries)
		}
	}
	return run
}

// caveat returns what the user must know about the process's logs, if anything.
func (p *process) caveat(options *Options) warning.Warning {
	switch {
	case p.format == formatAggregatedLog:
		return warning.New(warning.AggregatedLog, p.name, "%s is an aggregated log: it has no percentiles, and no failures without --failures-detailed; "+
			"pgbench starts its first interval up to 1 s early, which lowers that rate, and never writes its last", p.name)
	case p.columns == 7 && p.seventh(options) == "":
		return warning.New(warning.SeventhColumn, p.name, "%s has a seventh column that may be lag (-R) or retries (--max-tries), so neither is reported; "+
			"say which with --seventh-column=lag or --seventh-column=retries", p.name)
	}
	return warning.Warning{}
}

// parserFor returns a function that makes parsers for one of the process's files.
func (p *process) parserFor(run string, options *Options) (func() lineParser, error) {
	if p.format == formatTransactionLog {
		return func() lineParser {
			return &transactionLog{run: run, columns: p.columns, seventh: p.seventh(options)}
		}, nil
	}
	interval := cmp.Or(p.interval, options.AggregateInterval)
	if interval == 0 {
		return nil, fmt.Errorf("%s is an aggregated pgbench log with a single interval, which does not show its length; "+
			"give it with --aggregate-interval", p.name)
	}
	return func() lineParser { return &aggregatedLog{run: run, columns: p.columns, interval: interval} }, nil
}
