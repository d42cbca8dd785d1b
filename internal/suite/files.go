package suite

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/text"
)

const maxFileMiB = 16

// Path returns how messages name one of the suite's files.
func (s *Suite) Path(file string) string { return path.Join(s.root, file) }

// Text returns one of the suite's files, which is empty if it is not there.
func (s *Suite) Text(file string) string { return s.texts[file] }

// read takes in every file but the data, so that an edit during a run changes nothing.
func (s *Suite) read() error {
	s.texts = map[string]string{}
	if err := s.load(ManifestFile); err != nil {
		return err
	}
	if err := s.readManifest(); err != nil {
		return err
	}
	if err := s.refuseStraySQL(); err != nil {
		return err
	}
	for _, file := range append(sqlFiles(), functionsFile) {
		if err := s.load(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	checks, err := fs.ReadDir(s.Folder, "checks")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s.fileError("checks", err)
	}
	for _, entry := range checks {
		if name := entry.Name(); isSQL(name) {
			s.checks = append(s.checks, "checks/"+name)
			if err := s.load("checks/" + name); err != nil {
				return err
			}
		}
	}
	return nil
}

func sqlFiles() []string {
	return []string{BeforeDropFile, SchemaFile, AfterLoadFile, IndexesFile, ForeignKeysFile, WarningsFile, SessionFile}
}

// refuseStraySQL keeps a misnamed indexes.sql from giving a benchmark without
// indexes, and leaves later releases free to give other names a meaning.
func (s *Suite) refuseStraySQL() error {
	entries, err := fs.ReadDir(s.Folder, ".")
	if err != nil {
		return s.fileError(".", err)
	}
	for _, entry := range entries {
		if name := entry.Name(); isSQL(name) && !slices.Contains(sqlFiles(), name) && !strings.HasPrefix(name, notePrefix) {
			return fmt.Errorf("%s would never be run: want one of %s, or a file in scripts/ or checks/; to keep it here, call it %s%s",
				s.Path(name), strings.Join(sqlFiles(), ", "), notePrefix, name)
		}
	}
	return nil
}

func isSQL(name string) bool {
	return strings.EqualFold(path.Ext(name), ".sql") && !strings.HasPrefix(name, ".")
}

// load reads a file as text, so that a byte-order mark and line ends make no difference.
func (s *Suite) load(file string) error {
	input, err := s.Folder.Open(file)
	if err != nil {
		return s.fileError(file, err)
	}
	defer input.Close()
	content, err := text.ReadAll(input, maxFileMiB)
	if errors.Is(err, text.ErrTooLarge) {
		return fmt.Errorf("%s is larger than %d MiB", s.Path(file), maxFileMiB)
	} else if err != nil {
		return s.fileError(file, err)
	}
	s.texts[file] = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	return nil
}

func (s *Suite) fileError(file string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("could not read %s: %w", s.Path(file), err)
}

// Hash identifies the contents of the suite's files. Others, such as notes and
// logs, make no difference, and a run hashes the data sets that it reads itself.
func (s *Suite) Hash() string {
	hash := sha256.New()
	for _, file := range slices.Sorted(maps.Keys(s.texts)) {
		fmt.Fprintf(hash, "%q %q\n", file, strings.TrimSpace(s.texts[file]))
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// UsesScale reports whether any file mentions :scale.
func (s *Suite) UsesScale() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.texts)), func(content string) bool { return strings.Contains(content, ":"+scaleName) })
}
