// Package txlog writes pgbench's log files: one for each thread, with a line
// for each transaction or for each interval.
package txlog

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/benchpipe/benchpipe/internal/random"
	"github.com/benchpipe/benchpipe/pkg/load"
	"github.com/benchpipe/benchpipe/pkg/stream"
)

// Options say which files are written, and with which columns.
type Options struct {
	Prefix           string
	SamplingRate     float64       // 0 logs everything
	Interval         time.Duration // 0 logs each transaction
	Lag, Retries     bool
	FailuresDetailed bool
	OtherFailures    bool // the aggregated column that pgbench 19 adds
}

// A File is the log of one thread.
type File struct {
	Options
	file     *os.File
	buffer   *bufio.Writer
	sampler  random.Source
	line     []byte
	interval interval
}

// Create opens the log of a thread.
func Create(options Options, thread int, sampler random.Source) (*File, error) {
	name := fmt.Sprintf("%s.%d", options.Prefix, os.Getpid())
	if thread > 0 {
		name += fmt.Sprint(".", thread)
	}
	file, err := os.Create(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		cause := failure.Err.Error()
		return nil, fmt.Errorf("could not open logfile \"%s\": %s", name, strings.ToUpper(cause[:1])+cause[1:])
	}
	return &File{Options: options, file: file, buffer: bufio.NewWriterSize(file, 64<<10), sampler: sampler}, err
}

// Write logs a client's transaction with the given number, from 1.
func (f *File) Write(run *load.Run, t *load.Transaction, number int64) {
	if f.SamplingRate > 0 && f.sampler.Float64() > f.SamplingRate {
		return
	}
	end := run.UnixMicros(t.End)
	if f.Interval > 0 {
		f.aggregate(run.UnixMicros(0)/1e6, end/1e6, t)
		return
	}
	line := strconv.AppendInt(f.line[:0], int64(t.Client), 10)
	line = appendNumbers(line, number)
	var lag int64
	if t.Status == stream.OK {
		line, lag = appendNumbers(line, (t.End-t.Due).Microseconds()), (t.Start - t.Due).Microseconds()
	} else {
		line = append(append(line, ' '), f.word(t.Status)...)
	}
	line = appendNumbers(line, int64(t.Name), end/1e6, end%1e6)
	if f.Lag {
		line = appendNumbers(line, lag)
	}
	if f.Retries {
		line = appendNumbers(line, t.Retries)
	}
	line = append(line, '\n')
	f.line = line
	_, _ = f.buffer.Write(line) // the buffer keeps its error for Close
}

func appendNumbers(line []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		line = strconv.AppendInt(append(line, ' '), n, 10)
	}
	return line
}

// word returns what stands in for the latency. It keeps to the words that
// parsers of pgbench's logs know.
func (f *File) word(status stream.Status) string {
	switch {
	case status == stream.Skipped:
		return "skipped"
	case !f.FailuresDetailed:
		return "failed"
	case status == stream.Serialization || status == stream.Deadlock:
		return status.String()
	default:
		return "other"
	}
}

// Close writes what is left and reports any failure to write.
func (f *File) Close() error {
	if f.interval.start != 0 {
		f.writeInterval()
	}
	if err := errors.Join(f.buffer.Flush(), f.file.Close()); err != nil {
		return fmt.Errorf("the log file is incomplete: %w", err)
	}
	return nil
}
