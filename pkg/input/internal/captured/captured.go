// Package captured reads captured output: what a benchmark program printed for
// people, saved among other lines. Each Program knows the words of one. This
// package does the rest: it names and dates the runs, finds the repeats among
// them, and turns progress lines into windows.
//
// A file is read through once before anything is shown. One that can be read
// again forgets its progress lines until the merge reaches it.
package captured

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/input/internal/textfile"
	"github.com/benchpipe/benchpipe/pkg/stream"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// Format is the format.Format of the output of any of its programs. One file may
// hold the runs of several.
type Format []Program

// Recognize takes any file that no other format wants, since the first run may
// come after much other text.
func (programs Format) Recognize(head [][]byte, _ format.Options) format.Match {
	for _, program := range programs {
		if slices.ContainsFunc(head, program.Recognizes) {
			return format.Likely
		}
	}
	return format.Fallback
}

// Open reads the files through.
func (programs Format) Open(request format.Request) (format.Opened, error) {
	var opened format.Opened
	var files []*file
	for _, text := range request.Files {
		f, err := programs.openFile(text, &opened)
		if err != nil {
			return format.Opened{}, err
		}
		files = append(files, f)
	}
	opened.Warnings = slices.Concat(opened.Warnings, labelRates(files), placeInTime(files, request.FileCount))
	for _, f := range files {
		source := format.Source{File: f.text, Batches: &batches{file: f, programs: programs}}
		if len(f.runs) > 0 {
			source.StartMicros = f.runs[0].Header.StartMicros
		}
		numberRepeats(f.runs)
		opened.Sources = append(opened.Sources, source)
	}
	return opened, nil
}

// A file is captured output that has been read through once.
type file struct {
	text *textfile.File
	runs []*outline // those that have figures
}

// openFile reads a file, and adds to opened what there is to say about it.
func (programs Format) openFile(text *textfile.File, opened *format.Opened) (*file, error) {
	firstLine := text.FirstLine()
	runs, err := programs.Read(text, text.Name)
	text.Rest()
	if len(runs) == 0 && (err == nil || errors.Is(err, stream.ErrLongLine)) {
		return nil, fmt.Errorf("%s:1: this is neither a benchpipe stream nor a pgbench log, nor what pgbench or sysbench printed; it starts with %.60q",
			text.Name, firstLine)
	}
	if err != nil {
		return nil, err
	}
	f := &file{text: text}
	for i, run := range runs {
		o := outlineOf(run, i)
		if o.printed.Total == nil {
			opened.Problems = append(opened.Problems, warning.New(warning.NoFigures, f.place(run),
				"%s: %s began a run here, and its count or its rate is missing", f.place(run), run.Header.Tool))
			continue
		}
		if text.CanReread() {
			run.progress = nil
		}
		f.runs = append(f.runs, o)
	}
	f.nameRuns()
	f.report(opened)
	return f, nil
}

// place returns the file and the line at which a run begins.
func (f *file) place(run *Printout) string { return f.text.Name + ":" + strconv.Itoa(run.line) }

func (f *file) nameRuns() {
	for i, run := range f.runs {
		run.Header.ID = filepath.Base(f.text.PlainName())
		if len(f.runs) > 1 {
			run.Header.ID += ":" + strconv.Itoa(i+1)
		}
	}
}

// report adds the runs' warnings, problems and percentiles to opened.
func (f *file) report(opened *format.Opened) {
	var headless []*outline
	for _, run := range f.runs {
		id := run.Header.ID
		for _, w := range run.Warnings {
			opened.Warnings = append(opened.Warnings, warning.New(w.Kind, id, "run %s: %s", id, w.Text))
		}
		for _, w := range run.Problems {
			opened.Problems = append(opened.Problems, warning.New(w.Kind, id, "%s: run %s %s", f.place(run.Printout), id, w.Text))
		}
		if run.lacksSummary {
			opened.Problems = append(opened.Problems, warning.New(warning.MissingSummary, id,
				"%s: run %s lacks its summary, so its totals cover only the lines that are there", f.place(run.Printout), id))
		}
		if run.LacksHeader {
			headless = append(headless, run)
		}
		opened.Percentiles = append(opened.Percentiles, run.percentiles...)
	}
	if len(headless) > 0 && len(f.runs) > 1 {
		opened.Warnings = append(opened.Warnings, warning.New(warning.MissingHeader, f.text.Name,
			"%s: runs that lack the lines that say what they measured are not taken as repeats: %d, of which this is the first",
			f.place(headless[0].Printout), len(headless)))
	}
}
