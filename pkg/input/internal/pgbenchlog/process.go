package pgbenchlog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/input/internal/lines"
	"github.com/benchpipe/benchpipe/pkg/input/internal/textfile"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// A process is one pgbench process, whose logs make one run.
type process struct {
	layout  // of all its logs together
	id      string
	name    string // for messages
	options format.Options
	threads []*thread
	ended   int // how many of the threads have been read
}

// A thread is the log of one of pgbench's threads.
type thread struct {
	file    *textfile.File
	sheet   *sheet
	parsers []*transactionParser // those that have read a part of it
}

// findProcesses sorts the files into processes.
func findProcesses(request format.Request) []*process {
	given := map[string]bool{}
	for _, file := range slices.Concat(request.Files, request.Empty) {
		given[file.PlainName()] = true
	}
	var processes []*process
	byName := map[string]*process{}
	for _, file := range request.Files {
		name := processName(file.PlainName(), given)
		found := layoutOf(file)
		p := byName[name]
		if p == nil {
			p = &process{layout: found, id: filepath.Base(name), name: name, options: request.Options}
			if file.IsStdin() {
				p.name = file.Name
			}
			byName[name] = p
			processes = append(processes, p)
		}
		p.startMicros = min(p.startMicros, found.startMicros)
		p.activeMicros = min(p.activeMicros, found.activeMicros)
		p.interval = cmp.Or(p.interval, found.interval)
		p.threads = append(p.threads, &thread{file: file, sheet: found.sheet})
	}
	for _, file := range request.Empty { // A thread may have logged nothing.
		if p := byName[processName(file.PlainName(), given)]; p != nil {
			p.threads = append(p.threads, &thread{file: file})
		}
	}
	return processes
}

var threadLogName = regexp.MustCompile(`^(.*\.(\d+))\.(\d+)$`)

// processName returns PREFIX.PID, the name of the first thread's log, for that
// of any thread: thread N writes PREFIX.PID.N. A prefix may end in a number too,
// so N must be plausible, or PREFIX.PID be among the given files.
func processName(path string, given map[string]bool) string {
	const maxThreads = 1024
	parts := threadLogName.FindStringSubmatch(path)
	if parts == nil {
		return path
	}
	pid, _ := strconv.Atoi(parts[2])
	threadNumber, _ := strconv.Atoi(parts[3])
	if threadNumber < min(pid, maxThreads) || given[parts[1]] {
		return parts[1]
	}
	return path
}

// seventhColumn returns what a seventh and last column is, if anybody has said.
func (p *process) seventhColumn() string {
	if p.options.SeventhColumn == "" && p.sheet != nil {
		return p.sheet.seventhColumn
	}
	return p.options.SeventhColumn
}

func (p *process) hasUnknownColumn() bool { return p.columns == 7 && p.seventhColumn() == "" }

// header returns the #run line that the process would have written.
func (p *process) header() *stream.Run {
	run := &stream.Run{
		Version:     stream.Version,
		ID:          p.id,
		Tool:        "pgbench",
		Phase:       stream.PhaseRun,
		StartMicros: p.startMicros - p.startMicros%1e6,
		Unrecorded:  []string{stream.FieldOps},
	}
	if p.aggregated {
		return run
	}
	run.ActiveMicros = p.activeMicros
	if p.options.SamplingRate < 1 {
		run.SamplingRate = p.options.SamplingRate
	}
	if p.hasUnknownColumn() {
		run.Unrecorded = append(run.Unrecorded, stream.FieldLag, stream.FieldRetries)
	}
	return run
}

// warnings returns what the user must know about the process's logs.
func (p *process) warnings() []warning.Warning {
	switch {
	case p.aggregated:
		return []warning.Warning{warning.New(warning.AggregatedLog, p.name,
			"%s is an aggregated log: it has no percentiles, and no failures without --failures-detailed; "+
				"pgbench starts its first interval up to 1 s early, which lowers that rate, and never writes its last", p.name)}
	case p.hasUnknownColumn():
		return []warning.Warning{warning.New(warning.SeventhColumn, p.name,
			"%s has a seventh column that may be lag (-R) or retries (--max-tries), so neither is reported; "+
				"say which with --seventh-column=lag or --seventh-column=retries", p.name)}
	}
	return nil
}

// sources returns a source for each thread.
func (p *process) sources(fileCount int) ([]format.Source, error) {
	p.interval = cmp.Or(p.interval, p.options.AggregateInterval)
	if p.aggregated && p.interval == 0 {
		return nil, fmt.Errorf("%s is an aggregated pgbench log with a single interval, which does not show its length; "+
			"give it with --aggregate-interval", p.name)
	}
	var sources []format.Source
	for _, t := range p.threads {
		feed := lines.NewFeed(t.file, fileCount, func() lines.Parser { return p.newParser(t) })
		sources = append(sources, format.Source{File: t.file, Batches: feed, Header: p.header(), Verify: p.endThread})
	}
	return sources, nil
}

// endThread verifies the process once its last thread has been read.
func (p *process) endThread() ([]warning.Warning, error) {
	p.ended++
	if p.ended < len(p.threads) {
		return nil, nil
	}
	return p.verifySampling()
}

func (p *process) newParser(t *thread) lines.Parser {
	var parser lines.Parser
	if p.aggregated {
		parser = &aggregatedParser{run: p.id, columns: p.columns, interval: p.interval}
	} else {
		transactions := &transactionParser{run: p.id, columns: p.columns, seventhColumn: p.seventhColumn()}
		t.parsers = append(t.parsers, transactions)
		parser = transactions
	}
	if t.sheet != nil {
		return sheetParser{sheet: t.sheet, log: parser}
	}
	return parser
}
