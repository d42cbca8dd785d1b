package command

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// deliver calls write with the place that the output goes to. Under -q it
// returns the output instead, to be printed only if something is wrong.
func (j *job) deliver(write func(*bufio.Writer) error) (withheld []byte, err error) {
	buffered := func(w io.Writer) error {
		out := bufio.NewWriterSize(w, 64<<10)
		err := write(out)
		if flushErr := out.Flush(); err == nil {
			err = flushErr
		}
		return err
	}
	switch o := j.options; {
	case o.path != "":
		return nil, cli.WriteFile(o.path, func(file io.Writer) error { return compressed(o.path, file, buffered) })
	case o.quiet:
		var buffer bytes.Buffer
		err = buffered(&buffer)
		return buffer.Bytes(), err
	case o.hasGates():
		return nil, buffered(outlastingWriter{j.stdout})
	}
	return nil, buffered(j.stdout)
}

func compressed(path string, file io.Writer, write func(io.Writer) error) error {
	var compressor io.WriteCloser
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gz":
		compressor = gzip.NewWriter(file)
	case ".zst":
		var err error
		if compressor, err = zstd.NewWriter(file, zstd.WithEncoderConcurrency(1)); err != nil {
			return err
		}
	default:
		return write(file)
	}
	if err := write(compressor); err != nil {
		return err
	}
	return compressor.Close()
}

// An outlastingWriter discards what a closed pipe does not take, so that the
// gates still get to see the whole input.
type outlastingWriter struct{ io.Writer }

func (w outlastingWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		return len(p), nil
	}
	return n, err
}
