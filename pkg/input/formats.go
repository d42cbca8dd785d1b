package input

import (
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input/internal/captured"
	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/input/internal/pgbenchlog"
	"github.com/benchpipe/benchpipe/pkg/input/internal/pgbenchout"
	"github.com/benchpipe/benchpipe/pkg/input/internal/streamlog"
	"github.com/benchpipe/benchpipe/pkg/input/internal/sysbenchout"
	"github.com/benchpipe/benchpipe/pkg/input/internal/textfile"
	"github.com/benchpipe/benchpipe/pkg/stats"
	"github.com/benchpipe/benchpipe/pkg/warning"
)

// formats are the kinds of files that a Reader knows. Of two that match a file
// equally well, the earlier gets it.
var formats = []format.Format{
	streamlog.Format{},
	pgbenchlog.Format{},
	captured.Format{
		pgbenchout.Program{},
		sysbenchout.Program{},
	},
}

// recognize returns the index of a file's format, or false if the file is empty.
// It waits for more lines as long as those that have come fit no format.
func recognize(file *textfile.File, options format.Options) (int, bool) {
	defer file.Rest()
	head := file.Head(1)
	if len(head) == 0 {
		return 0, false
	}
	for {
		index, match := bestMatch(head, options)
		if match > format.Fallback {
			return index, true
		}
		count := len(head)
		head = file.Head(count + 1)
		if len(head) <= count {
			return index, true
		}
	}
}

func bestMatch(head [][]byte, options format.Options) (index int, best format.Match) {
	for i, f := range formats {
		if match := f.Recognize(head, options); match > best {
			index = i
			best = match
		}
		if best == format.Certain {
			break
		}
	}
	return index, best
}

// openSources has each format open its files, and enters them into the merge.
func (r *Reader) openSources() error {
	options := format.Options(r.options)
	filesByFormat := make([][]*textfile.File, len(formats))
	var empty []*textfile.File
	for _, file := range r.files {
		if index, hasLines := recognize(file.text, options); hasLines {
			filesByFormat[index] = append(filesByFormat[index], file.text)
		} else {
			empty = append(empty, file.text)
		}
	}
	sources := map[*textfile.File]format.Source{}
	for i, files := range filesByFormat {
		opened, err := formats[i].Open(format.Request{Files: files, Empty: empty, FileCount: len(r.files), Options: options})
		if err != nil {
			return err
		}
		for _, s := range opened.Sources {
			sources[s.File] = s
		}
		r.warnings = append(r.warnings, opened.Warnings...)
		r.problems = append(r.problems, opened.Problems...)
		r.addPercentiles(opened.Percentiles)
	}
	for i, file := range r.files {
		s, claimed := sources[file.text]
		if !claimed {
			r.problems = append(r.problems, warning.New(warning.EmptyFile, file.Name, "%s is empty", file.Name))
			s = streamlog.Source(file.text, len(r.files)) // It may have an error to report.
		}
		r.waiting = append(r.waiting, newSource(s, i))
	}
	return nil
}

func (r *Reader) addPercentiles(percentiles []stats.Figure) {
	for _, percentile := range percentiles {
		if !slices.ContainsFunc(r.percentiles, func(known stats.Figure) bool { return known.String() == percentile.String() }) {
			r.percentiles = append(r.percentiles, percentile)
		}
	}
}
