package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// FolderStream is the name of the stream in a report folder.
const FolderStream = "stream.log.zst"

const (
	stdinName     = "standard input"
	headSize      = 64 << 10
	maxZstdWindow = 128 << 20 // as in the zstd command
)

// A File is one input, decompressed.
type File struct {
	Name string // for messages
	text *bufio.Reader
	file *os.File // nil for standard input
}

// Open opens the named files. "-", or no name at all, is stdin, and a report
// folder stands for the stream in it. Compression is recognised by content, so
// Open waits for the first bytes of a pipe.
func Open(names []string, stdin io.Reader) ([]*File, error) {
	if len(names) == 0 {
		names = []string{"-"}
	}
	var files []*File
	var seen []fs.FileInfo
	for _, name := range names {
		file, info, err := openFile(name, stdin)
		if err != nil {
			Close(files)
			return nil, err
		}
		files = append(files, file)
		for i, other := range seen {
			if info == nil && other == nil || os.SameFile(info, other) {
				Close(files)
				return nil, fmt.Errorf("%s and %s are the same file, which would be counted twice", files[i].Name, file.Name)
			}
		}
		seen = append(seen, info)
		if err := file.decode(); err != nil {
			Close(files)
			return nil, fmt.Errorf("could not read %s: %w", file.Name, err)
		}
	}
	return files, nil
}

// Close closes files.
func Close(files []*File) {
	for _, f := range files {
		if f.file != nil {
			_ = f.file.Close() // it was only read
		}
	}
}

func openFile(name string, stdin io.Reader) (*File, fs.FileInfo, error) {
	if name == "-" {
		return &File{Name: stdinName, text: bufio.NewReaderSize(stdin, headSize)}, nil, nil
	}
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		folder := name
		name = filepath.Join(folder, FolderStream)
		if info, err = os.Stat(name); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("%s is a folder without a %s; name the logs in it", folder, FolderStream)
		}
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(name)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("could not open %s: %w", name, errors.Unwrap(err))
	}
	return &File{Name: name, text: bufio.NewReaderSize(file, headSize), file: file}, info, nil
}

// decode puts a decoder before the file if its first bytes call for one.
func (f *File) decode() error {
	magic, err := f.text.Peek(4)
	if errors.Is(err, io.EOF) {
		return nil
	}
	var decoder io.Reader
	switch {
	case err != nil:
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		decoder, err = gzip.NewReader(f.text)
	case string(magic) == "\x28\xb5\x2f\xfd" || string(magic) == "\x50\x2a\x4d\x18": // pzstd starts with a skippable frame
		// Without concurrency the decoder has no goroutines, and needs no closing.
		decoder, err = zstd.NewReader(f.text, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	case bytes.HasPrefix(magic, []byte("\xff\xfe")) || bytes.HasPrefix(magic, []byte("\xfe\xff")):
		decoder = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(f.text)
	}
	if err == nil && decoder != nil {
		f.text = bufio.NewReaderSize(decoder, headSize)
	}
	return err
}

// Read reads the decompressed text.
func (f *File) Read(p []byte) (int, error) { return f.text.Read(p) }

// FirstLine returns the first line that is not blank, without consuming it.
// It is empty if there is none.
func (f *File) FirstLine() string {
	if lines := f.head(1); len(lines) > 0 {
		return string(lines[0])
	}
	return ""
}

// head returns, without consuming them, the lines that have arrived and are not
// blank, waiting for at least atLeast of them. They are valid until the next read.
func (f *File) head(atLeast int) [][]byte {
	for want := 1; ; want = f.text.Buffered() + 1 {
		_, err := f.text.Peek(want)
		text, _ := f.text.Peek(f.text.Buffered())
		var lines [][]byte
		for line := range bytes.Lines(text) {
			whole := line[len(line)-1] == '\n' || err != nil && (len(lines) == 0 || errors.Is(err, io.EOF))
			if line = stream.TrimLine(line); whole && len(line) > 0 {
				lines = append(lines, line)
			}
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			// Peek reports an error only once, so keep it for whoever reads on.
			f.text = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(text), failingReader{err}), headSize)
		}
		if len(lines) >= atLeast || err != nil {
			return lines
		}
	}
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }
