// Package datafile reads the file of a data set, which may be compressed. It
// stops when it is told to, and refuses an oversized file before it parses any.
package datafile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/benchpipe/benchpipe/internal/dataset"
	"github.com/benchpipe/benchpipe/internal/script"
	"github.com/benchpipe/benchpipe/pkg/input"
)

// Read returns the rows of a linked data set that names a file.
func Read(ctx context.Context, d *script.Dataset) (*dataset.Table, error) {
	type outcome struct {
		table *dataset.Table
		err   error
	}
	// Opening or reading a named pipe can block for ever, and nothing cancels that.
	done := make(chan outcome, 1)
	go func() {
		table, err := read(ctx, d, dataset.MaxBytes)
		done <- outcome{table, err}
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case result := <-done:
		return result.table, result.err
	}
}

func read(ctx context.Context, d *script.Dataset, limit int64) (*dataset.Table, error) {
	file, err := d.Open()
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("could not open %s: %w", d.Path(), failure.Err)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := checkSize(ctx, file, limit); err != nil {
		return nil, fmt.Errorf("%s: %w", d.Path(), err)
	}
	text, err := decode(ctx, file, limit)
	if err != nil {
		return nil, fmt.Errorf("could not read %s: %w", d.Path(), err)
	}
	return dataset.ReadCSV(text, d.Path())
}

// checkSize measures a regular file's text and returns to its start. Decompressing
// is many times quicker than parsing, and takes no memory.
func checkSize(ctx context.Context, file fs.File, limit int64) error {
	info, err := file.Stat()
	seeker, seekable := file.(io.Seeker)
	if err != nil || !seekable || !info.Mode().IsRegular() {
		return err
	}
	if info.Size() > limit {
		return dataset.ErrTooLarge
	}
	// Any other error comes again with the reading, which can name its line.
	if text, err := decode(ctx, file, limit); err == nil {
		if _, err := io.Copy(io.Discard, text); errors.Is(err, dataset.ErrTooLarge) {
			return err
		}
	}
	_, err = seeker.Seek(0, io.SeekStart)
	return err
}

func decode(ctx context.Context, file io.Reader, limit int64) (io.Reader, error) {
	decoded, err := input.Open(nil, file)
	if err != nil {
		return nil, errors.Unwrap(err) // The wrapper would call the file standard input.
	}
	return &guardedReader{ctx: ctx, text: decoded[0], left: limit}, nil
}

// A guardedReader fails once its context has ended or its text is too long.
type guardedReader struct {
	ctx  context.Context
	text io.Reader
	left int64
}

func (r *guardedReader) Read(buffer []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	n, err := r.text.Read(buffer)
	r.left -= int64(n)
	if r.left < 0 {
		return 0, dataset.ErrTooLarge
	}
	return n, err
}
