// Package textfile opens the inputs and turns their bytes into lines of UTF-8,
// whether they are plain or compressed, on disk or in a pipe.
//
// There may be thousands of inputs. So one of several files on disk rests until
// it is read: it holds no memory then, and no descriptor between reads.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/benchpipe/benchpipe/pkg/text"
)

// FolderStream is the name of the stream in a report folder.
const FolderStream = "stream.log.zst"

const (
	stdinName       = "standard input"
	headSize        = 64 << 10
	smallBufferSize = 4 << 10
)

// The first bytes of compressed files.
const (
	gzipMagic  = "\x1f\x8b"
	zstdMagic  = "\x28\xb5\x2f\xfd"
	pzstdMagic = "\x50\x2a\x4d\x18" // It starts with a skippable frame.
)

// A File is one input, as text.
type File struct {
	Name string // for messages

	info     fs.FileInfo // nil for standard input
	readOnce io.Reader   // nil for one of several files on disk, which can be read again
	shared   *shared
	text     *bufio.Reader // nil while the file rests
	zstd     *zstd.Decoder
	crOnly   bool // Its lines end in CR alone.
	consumed bool // Some of the text has been read.
}

// Open opens the named files. "-", or no name at all, is stdin, and a report
// folder stands for the stream in it. Compression is recognised by content, so
// Open waits for the first bytes of a pipe.
func Open(names []string, stdin io.Reader) ([]*File, error) {
	if len(names) == 0 {
		names = []string{"-"}
	}
	var files []*File
	common := new(shared)
	bySize := map[int64][]*File{}
	for _, name := range names {
		file := &File{Name: stdinName, readOnce: stdin, shared: common}
		files = append(files, file)
		if err := file.open(name, len(names) > 1, bySize); err != nil {
			for _, opened := range files {
				opened.Close()
			}
			return nil, err
		}
	}
	return files, nil
}

func (f *File) open(name string, oneOfSeveral bool, bySize map[int64][]*File) error {
	if name != "-" {
		if err := f.openPath(name, oneOfSeveral); err != nil {
			return err
		}
	}
	if err := f.refuseDuplicate(bySize); err != nil {
		return err
	}
	if err := f.start(headSize); err != nil {
		return fmt.Errorf("could not read %s: %w", f.Name, err)
	}
	f.Rest()
	return nil
}

func (f *File) openPath(path string, oneOfSeveral bool) error {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		folder := path
		path = filepath.Join(folder, FolderStream)
		info, err = os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is a folder without a %s; name the logs in it", folder, FolderStream)
		}
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(path)
	}
	if err != nil {
		return fmt.Errorf("could not open %s: %w", path, errors.Unwrap(err))
	}
	f.Name = path
	f.info = info
	if oneOfSeveral && info.Mode().IsRegular() {
		f.readOnce = nil
		return file.Close()
	}
	f.readOnce = file
	return nil
}

// refuseDuplicate looks for the file among the earlier ones, and adds it to them.
func (f *File) refuseDuplicate(bySize map[int64][]*File) error {
	var size int64
	if !f.IsStdin() {
		size = f.info.Size()
	}
	for _, other := range bySize[size] {
		if f.IsStdin() && other.IsStdin() || os.SameFile(f.info, other.info) {
			return fmt.Errorf("%s and %s are the same file, which would be counted twice", other.Name, f.Name)
		}
	}
	bySize[size] = append(bySize[size], f)
	return nil
}

// Close closes the file, and what it shares with the others of its Open.
func (f *File) Close() {
	if file, isFile := f.readOnce.(*os.File); isFile && !f.IsStdin() {
		_ = file.Close() // It was only read.
	}
	f.shared.removeSpool()
}

// IsStdin reports whether the file is standard input.
func (f *File) IsStdin() bool { return f.info == nil }

// CanReread reports whether Rest takes the file back to its beginning.
func (f *File) CanReread() bool { return f.readOnce == nil }

// Modified returns when a file other than standard input was last modified.
func (f *File) Modified() time.Time { return f.info.ModTime() }

var compressionSuffix = regexp.MustCompile(`\.(gz|zst|zstd)$`)

// PlainName returns the file's path as it was before any compression, or "stdin".
func (f *File) PlainName() string {
	if f.IsStdin() {
		return "stdin"
	}
	return filepath.Clean(compressionSuffix.ReplaceAllString(f.Name, ""))
}

// start gets ready to read from the beginning. An error also ends the first read.
func (f *File) start(bufferSize int) error {
	raw := f.readOnce
	if raw == nil {
		raw = &diskReader{file: f}
	}
	source, err := f.decompress(bufio.NewReaderSize(raw, bufferSize))
	if err != nil {
		source = failingReader{err}
	}
	source = decode(bufio.NewReaderSize(source, bufferSize))
	if f.crOnly {
		source = crReader{source}
	}
	// bufio reuses a reader that is large enough, so plain text has one buffer.
	f.text = bufio.NewReaderSize(source, bufferSize)
	f.consumed = false
	return err
}

// decompress returns the decoder that the first bytes call for, or raw itself.
func (f *File) decompress(raw *bufio.Reader) (io.Reader, error) {
	magic, err := raw.Peek(len(zstdMagic))
	switch {
	case errors.Is(err, io.EOF):
		return raw, nil
	case err != nil:
		return nil, err
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		return gzip.NewReader(raw)
	case string(magic) == zstdMagic || string(magic) == pzstdMagic:
		f.zstd, err = f.shared.decoder(raw)
		return f.zstd, err
	}
	return raw, nil
}

// decode returns the content as UTF-8. The decoder yields only 4 KiB at a time,
// which would slow the reading of large logs, so what starts in ASCII skips it.
func decode(content *bufio.Reader) io.Reader {
	first, err := content.Peek(1)
	switch {
	case err != nil:
		return failingReader{err}
	case first[0] < utf8.RuneSelf:
		return content
	}
	return text.NewReader(content)
}

// Rest gives up the memory of a file that can be read again.
func (f *File) Rest() {
	if !f.CanReread() {
		return
	}
	f.shared.release(f.zstd)
	f.zstd = nil
	f.text = nil
	f.consumed = false
}

// Read reads the text.
func (f *File) Read(p []byte) (int, error) {
	if f.text == nil {
		_ = f.start(smallBufferSize) // The error comes again with the read.
		f.spoolIfCrowded()
	}
	f.consumed = true
	n, err := f.text.Read(p)
	if err != nil {
		f.finish(err)
	}
	return n, err
}

// finish gives up the memory of a file that has ended.
func (f *File) finish(err error) {
	f.shared.release(f.zstd)
	f.zstd = nil
	f.text = bufio.NewReaderSize(failingReader{err}, 0)
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }
