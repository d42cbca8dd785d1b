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
	stdinName       = "standard input"
	headSize        = 64 << 10
	smallBufferSize = 4 << 10
)

// A File is one input, decompressed. Of several, those on disk hold no memory
// until they are read, and no descriptor between reads.
type File struct {
	Name string // for messages

	info    fs.FileInfo // nil for standard input
	stream  io.Reader   // what can be read only once; nil for one of several files on disk
	shared  *shared
	text    *bufio.Reader // nil while the file rests
	zstd    *zstd.Decoder
	crOnly  bool
	touched bool // some of the text has been consumed
}

// Open opens the named files. "-", or no name at all, is stdin, and a report
// folder stands for the stream in it. Compression is recognised by content, so
// Open waits for the first bytes of a pipe.
func Open(names []string, stdin io.Reader) ([]*File, error) {
	if len(names) == 0 {
		names = []string{"-"}
	}
	var files []*File
	common, bySize := new(shared), map[int64][]*File{}
	for _, name := range names {
		file := &File{Name: stdinName, stream: stdin, shared: common}
		files = append(files, file)
		err := file.open(name, len(names) > 1)
		if err == nil {
			err = file.refuseCopy(bySize)
		}
		if err == nil {
			if err = file.start(headSize); err != nil {
				err = fmt.Errorf("could not read %s: %w", file.Name, err)
			}
		}
		if err != nil {
			Close(files)
			return nil, err
		}
		file.rest()
	}
	return files, nil
}

// Close closes files.
func Close(files []*File) {
	for _, f := range files {
		if file, isFile := f.stream.(*os.File); isFile && f.info != nil {
			_ = file.Close() // it was only read
		}
		f.shared.removeSpool()
	}
}

func (f *File) open(name string, oneOfSeveral bool) error {
	if name == "-" {
		return nil
	}
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		folder := name
		name = filepath.Join(folder, FolderStream)
		if info, err = os.Stat(name); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is a folder without a %s; name the logs in it", folder, FolderStream)
		}
	}
	var file *os.File
	if err == nil {
		file, err = os.Open(name)
	}
	if err != nil {
		return fmt.Errorf("could not open %s: %w", name, errors.Unwrap(err))
	}
	if f.Name, f.info, f.stream = name, info, file; oneOfSeveral && info.Mode().IsRegular() {
		f.stream = nil
		return file.Close()
	}
	return nil
}

func (f *File) refuseCopy(bySize map[int64][]*File) error {
	var size int64
	if f.info != nil {
		size = f.info.Size()
	}
	for _, other := range bySize[size] {
		if f.info == nil && other.info == nil || os.SameFile(f.info, other.info) {
			return fmt.Errorf("%s and %s are the same file, which would be counted twice", other.Name, f.Name)
		}
	}
	bySize[size] = append(bySize[size], f)
	return nil
}

// start gets ready to read from the beginning, through the decoder that the
// first bytes call for.
func (f *File) start(bufferSize int) error {
	source := f.stream
	if source == nil {
		source = &diskReader{file: f}
	}
	raw := bufio.NewReaderSize(source, bufferSize)
	magic, err := raw.Peek(4)
	source = raw
	switch {
	case errors.Is(err, io.EOF):
		err = nil
	case err != nil:
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		source, err = gzip.NewReader(raw)
	case string(magic) == "\x28\xb5\x2f\xfd" || string(magic) == "\x50\x2a\x4d\x18": // pzstd starts with a skippable frame
		f.zstd, err = f.shared.decoder(raw)
		source = f.zstd
	case bytes.HasPrefix(magic, []byte("\xff\xfe")) || bytes.HasPrefix(magic, []byte("\xfe\xff")):
		source = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(raw)
	}
	if err != nil {
		source = failingReader{err}
	}
	if f.crOnly {
		source = crReader{source}
	}
	f.text, f.touched = bufio.NewReaderSize(source, bufferSize), false // which is raw itself for plain text
	return err
}

// rest gives up the memory of a file that can be started again.
func (f *File) rest() {
	if f.stream == nil {
		f.shared.release(f.zstd)
		f.text, f.zstd, f.touched = nil, nil, false
	}
}

// Read reads the decompressed text.
func (f *File) Read(p []byte) (int, error) {
	if f.text == nil {
		_ = f.start(smallBufferSize) // the error comes again with the read
		f.spoolIfCrowded()
	}
	f.touched = true
	n, err := f.text.Read(p)
	if err != nil {
		f.finish(err)
	}
	return n, err
}

// finish gives up the memory of a file that has ended.
func (f *File) finish(err error) {
	f.shared.release(f.zstd)
	f.text, f.zstd = bufio.NewReaderSize(failingReader{err}, 0), nil
}

// FirstLine returns the first line that is not blank, without consuming it.
// It is empty if there is none.
func (f *File) FirstLine() string {
	if !f.touched {
		defer f.rest()
	}
	if lines := f.head(1); len(lines) > 0 {
		return string(lines[0])
	}
	return ""
}

// head returns, without consuming them, the lines that have arrived and are not
// blank, waiting for at least atLeast of them. They are valid until the next read.
func (f *File) head(atLeast int) [][]byte {
	if f.text == nil {
		_ = f.start(headSize) // the error comes again with the first read
	}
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
		if len(lines) > 0 && bytes.IndexByte(lines[0], '\r') >= 0 {
			f.text, f.crOnly = bufio.NewReaderSize(crReader{f.text}, headSize), true
			return f.head(atLeast)
		}
		if len(lines) >= atLeast || err != nil {
			return lines
		}
	}
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// A crReader reads text whose lines end in CR alone, as a Mac's spreadsheet may save it.
type crReader struct{ text io.Reader }

func (r crReader) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	for i := range p[:n] {
		if p[i] == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
