// Package suite reads suites: folders that describe a schema, its rows, weighted
// scripts and consistency checks. docs/suites.md is the format. The built-in
// suites are such folders, embedded.
//
// [Open] reads and checks the files. [Suite.Bind] gives the variables their
// values, and the resulting [Instance] yields SQL, tables and rows. Nothing here
// talks to a server.
package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Format is the newest version of the folder format, and the one to write.
const Format = 1

// The files whose names are fixed. Only the manifest has to be there.
const (
	ManifestFile    = "suite.ini"
	BeforeDropFile  = "before-drop.sql"
	SchemaFile      = "schema.sql"
	AfterLoadFile   = "after-load.sql"
	IndexesFile     = "indexes.sql"
	ForeignKeysFile = "foreign-keys.sql"
	WarningsFile    = "warnings.sql"
	SessionFile     = "session.sql"
	functionsFile   = "functions.txt"
)

// A Suite is a folder that has been read.
type Suite struct {
	Name, Description string
	// Variables is nil if the suite does not declare them, and so accepts any.
	Variables []Variable
	Mixes     []Mix
	Mix       Mix // the chosen one; it has no scripts if the suite has no mix
	Run       RunDefaults
	// Folder holds the files, and opens none outside itself.
	Folder fs.FS

	tables     []tableSection
	scaleTable Name
	checks     []string          // their files
	root       string            // goes before a file's name in messages
	texts      map[string]string // by file

	hashTablesOnce sync.Once
	hashOfTables   string
}

// A Mix is scripts to choose from.
type Mix struct {
	Name    string
	Scripts []Script
}

// A Script is a member of a mix.
type Script struct {
	Name, File string
	Weight     int64
}

// RunDefaults are how the scripts want to be run. Zero values leave it to bench-run.
type RunDefaults struct {
	Protocol        string
	MaxTries        int
	RetryOn         []string // SQLSTATEs, beside deadlocks and serialization failures
	ContinueOnError bool
	ReadOnly        bool // every transaction is made read-only
	Captured        bool // the scripts come from a log, and a run must check that they still work
	// LeftOutPercent is the share of a log's statements that the scripts lack, or nil.
	LeftOutPercent *float64
	// OptionalPipelines means that the scripts do the same without their
	// pipelines, which the simple protocol lacks.
	OptionalPipelines bool
	// PerMinute is a script whose successes are the suite's own figure.
	PerMinute, PerMinuteLabel string
}

// Open reads the suite that --suite names: NAME[:MIX] or ./DIR[:MIX].
func Open(choice string) (*Suite, error) {
	place, mix := choice, ""
	if at := strings.LastIndexAny(choice, ":/"); at >= 0 && choice[at] == ':' && !isFolder(choice) {
		place, mix = choice[:at], choice[at+1:]
	}
	s, err := locate(place)
	if err != nil {
		return nil, err
	}
	if err := s.read(); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(s.Mixes, func(m Mix) bool { return mix == "" || m.Name == mix })
	if at >= 0 {
		s.Mix = s.Mixes[at]
	} else if mix != "" {
		return nil, fmt.Errorf("suite %s has no mix %q; it has: %s", s.Name, mix, cmp.Or(s.mixNames(), "none"))
	}
	return s, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func locate(place string) (*Suite, error) {
	if !strings.Contains(place, "/") && place != "." && place != ".." {
		return builtin(place)
	}
	absolute, err := filepath.Abs(place)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(place) // it stays open, for the data sets
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("a suite is a folder, and %s cannot be opened as one: %w", place, failure.Err)
	} else if err != nil {
		return nil, err
	}
	return &Suite{Name: filepath.Base(absolute), Folder: root.FS(), root: place}, nil
}

func (s *Suite) mixNames() string {
	names := make([]string, len(s.Mixes))
	for i, mix := range s.Mixes {
		names[i] = mix.Name
	}
	return strings.Join(names, ", ")
}
