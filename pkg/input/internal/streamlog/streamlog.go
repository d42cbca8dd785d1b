// Package streamlog reads files in benchpipe's own format, the stream.
package streamlog

import (
	"bytes"
	"slices"

	"github.com/benchpipe/benchpipe/pkg/input/internal/format"
	"github.com/benchpipe/benchpipe/pkg/input/internal/lines"
	"github.com/benchpipe/benchpipe/pkg/input/internal/textfile"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Format is the format.Format of streams.
type Format struct{}

// Recognize goes by any line that fits, so that a damaged first line, or a
// producer's message among the records, is reported as a bad line.
func (Format) Recognize(head [][]byte, options format.Options) format.Match {
	if slices.ContainsFunc(head, isRecord) {
		return format.Certain
	}
	hasOnlyLinesToSkip := !slices.ContainsFunc(head, func(line []byte) bool { return line[0] != '#' })
	if hasOnlyLinesToSkip || options.SkipBad {
		return format.Fallback
	}
	return format.None
}

func isRecord(line []byte) bool {
	if bytes.HasPrefix(line, []byte("#run")) {
		return true // Whatever is wrong with it is then reported.
	}
	if !bytes.ContainsAny(line, "#\t") {
		return false // This spares the lines of other logs the making of an error.
	}
	record, _ := new(stream.Parser).Parse(line, new(stream.Transaction))
	_, isUnknown := record.(*stream.Unknown)
	return record != nil && !isUnknown
}

// Open makes a source of each file.
func (Format) Open(request format.Request) (format.Opened, error) {
	var opened format.Opened
	for _, file := range request.Files {
		opened.Sources = append(opened.Sources, Source(file, request.FileCount))
	}
	return opened, nil
}

// Source returns the source of one of fileCount files.
func Source(file *textfile.File, fileCount int) format.Source {
	source := format.Source{File: file, Batches: lines.NewFeed(file, fileCount, newParser)}
	if first := lines.Parse([]byte(file.FirstLine()), newParser()); len(first) > 0 {
		source.StartMicros = first[0].Micros
	}
	return source
}
