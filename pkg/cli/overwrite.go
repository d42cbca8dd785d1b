package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckOutputs refuses to let an output replace an input, or another output.
// A tool calls it before it writes anything.
//
// Standard input and standard output count too, if they are redirected to
// files. Names are compared as files, so a link hides nothing. A name that is
// empty or "-", and a file that is not a regular one, are never in danger.
func (e *Env) CheckOutputs(outputs, inputs []string) error {
	read := []namedFile{standardFile("the standard input", e.Stdin)}
	for _, path := range inputs {
		read = append(read, fileAt("the input ", path))
	}
	written := []namedFile{standardFile("the standard output", e.Stdout)}
	for _, path := range outputs {
		written = append(written, fileAt("the output ", path))
	}
	for i, output := range written {
		for _, input := range read {
			if input.info != nil && output.isSameAs(input) {
				return fmt.Errorf("%s would replace %s; write to another file", output.name, input.name)
			}
		}
		for _, earlier := range written[:i] {
			if output.isSameAs(earlier) {
				return fmt.Errorf("%s would replace %s; give each a file of its own", output.name, earlier.name)
			}
		}
	}
	return nil
}

// A namedFile is a file that a tool reads or writes.
type namedFile struct {
	name string      // as a message calls it
	info fs.FileInfo // nil unless it is a regular file
	// A file that is yet to be made is known by its folder and its last name.
	folder fs.FileInfo
	base   string
}

func fileAt(role, path string) namedFile {
	file := namedFile{name: role + path}
	if path == "" || path == "-" {
		return file
	}
	info, err := os.Stat(path)
	if err != nil {
		file.folder, _ = os.Stat(filepath.Dir(path)) // Without its folder, writing the file fails anyway.
		file.base = filepath.Base(path)
	} else if info.Mode().IsRegular() {
		file.info = info
	}
	return file
}

func standardFile(name string, stream any) namedFile {
	file := namedFile{name: name}
	if opened, isFile := stream.(*os.File); isFile {
		if info, err := opened.Stat(); err == nil && info.Mode().IsRegular() {
			file.info = info
		}
	}
	return file
}

func (f namedFile) isSameAs(other namedFile) bool {
	if f.info != nil || other.info != nil {
		return os.SameFile(f.info, other.info)
	}
	return f.base == other.base && os.SameFile(f.folder, other.folder)
}
