package input

import (
	"io"

	"github.com/benchpipe/benchpipe/pkg/input/internal/textfile"
)

// FolderStream is the name of the stream in a report folder.
const FolderStream = textfile.FolderStream

// A File is one input, decompressed and in UTF-8. Of several, those on disk hold
// no memory until they are read, and no descriptor between reads.
type File struct {
	Name string // for messages

	text *textfile.File
}

// Open opens the named files. "-", or no name at all, is stdin, and a report
// folder stands for the stream in it. Compression is recognised by content, so
// Open waits for the first bytes of a pipe.
func Open(names []string, stdin io.Reader) ([]*File, error) {
	texts, err := textfile.Open(names, stdin)
	if err != nil {
		return nil, err
	}
	var files []*File
	for _, text := range texts {
		files = append(files, &File{Name: text.Name, text: text})
	}
	return files, nil
}

// Close closes files.
func Close(files []*File) {
	for _, f := range files {
		f.text.Close()
	}
}

// Read reads the text.
func (f *File) Read(p []byte) (int, error) { return f.text.Read(p) }

// FirstLine returns the first line that is not blank, without consuming it.
// It is empty if there is none.
func (f *File) FirstLine() string { return f.text.FirstLine() }
