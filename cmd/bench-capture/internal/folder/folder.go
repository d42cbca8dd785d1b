// Package folder writes a suite.
package folder

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/shape"
	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/traffic"
	"github.com/benchpipe/benchpipe/internal/ini"
	"github.com/benchpipe/benchpipe/internal/suite"
)

// MaxScripts is as many as bench-run takes.
const MaxScripts = 128

// A captured suite holds production values, so only its owner may look inside.
// The files with the values stay private even when they are copied out.
const (
	folderMode fs.FileMode = 0o700
	public     fs.FileMode = 0o666
	private    fs.FileMode = 0o600
)

// A Suite is what goes into the folder.
type Suite struct {
	Shapes   []*shape.Shape
	Names    []string // for each of them
	Setup    []string // statements
	Protocol string
	ReadOnly bool // bench-run is to keep every transaction from writing
	// SetsPath makes each script set the search_path that its transaction had.
	SetsPath bool
	Report   string
	// LeftOutPercent is the share of the log's statements that the scripts lack.
	LeftOutPercent float64
	// SaveTrace writes the trace into the folder.
	SaveTrace func(ctx context.Context, folder string) error

	// WithoutPlaceholders is set by Write. It names the scripts that omit JDBC's placeholders.
	WithoutPlaceholders []string
}

// Under returns the transactions of the shapes that were seen with all of some settings.
func (s *Suite) Under(settings traffic.SettingSet) (transactions int64) {
	for _, shape := range s.Shapes {
		if shape.Under&settings == settings {
			transactions += shape.Transactions
		}
	}
	return transactions
}

// Names returns a name for each shape, numbered where it would not be unique.
func Names(shapes []*shape.Shape) (names []string) {
	namer := shape.Namer{}
	for _, s := range shapes {
		names = append(names, namer.Name(s.Stem()))
	}
	return names
}

// Check says, before a long read, why the folder could not be made.
func Check(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is not overwritten; name a new folder", path)
	}
	if _, err := os.Stat(filepath.Dir(filepath.Clean(path)) + "/."); err != nil {
		return fmt.Errorf("cannot make %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

// Write makes the folder, all of it or none.
func (s *Suite) Write(ctx context.Context, path string) (err error) {
	if err := os.Mkdir(path, folderMode); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(path) // the first error is the one to tell
		}
	}()
	write := func(name string, mode fs.FileMode, content func(io.Writer) error) {
		if err = cmp.Or(err, context.Cause(ctx)); err == nil {
			err = writeFile(filepath.Join(path, name), mode, content)
		}
	}
	text := func(text string) func(io.Writer) error {
		return func(w io.Writer) error { _, err := io.WriteString(w, text); return err }
	}
	shared := shape.Context{DataFolder: "../data", Schema: shape.SchemaOf(s.Shapes), SetsPath: s.SetsPath}
	for i, name := range s.Names {
		script := s.Shapes[i].Script(name, shared)
		if script.OmitsPlaceholders {
			s.WithoutPlaceholders = append(s.WithoutPlaceholders, name)
		}
		write("scripts/"+name+".sql", public, text(script.Text))
		for _, table := range script.Tables {
			write("data/"+table.Name+".csv", private, table.WriteCSV)
		}
	}
	if setup := s.sessionSetup(); setup != "" {
		write(suite.SessionFile, private, text(setup))
	}
	if err == nil {
		err = s.SaveTrace(ctx, path)
	}
	write("capture.txt", public, text(s.Report))
	write(suite.ManifestFile, public, text(s.manifest()))
	return err
}

func (s *Suite) sessionSetup() string {
	var setup strings.Builder
	for _, statement := range s.Setup {
		setup.WriteString(statement + ";\n")
	}
	if s.SetsPath {
		setup.WriteString(shape.PathSetup + "\n")
	}
	return setup.String()
}

func (s *Suite) manifest() string {
	text := ini.AppendSetting([]byte("[suite]\n"), "format", strconv.Itoa(suite.Format))
	text = ini.AppendSetting(text, "description", "Captured from a server's log")
	text = append(text, "\n[run]\n# bench-run checks that the scripts still do what the log's transactions did.\n"...)
	text = ini.AppendSetting(text, "captured", "true")
	text = ini.AppendSetting(text, "left_out_percent", strconv.FormatFloat(s.LeftOutPercent, 'g', 4, 64))
	text = append(text, "# Drawn at random, some transactions collide with others.\n"...)
	text = ini.AppendSetting(text, "continue_on_error", "true")
	text = ini.AppendSetting(text, "protocol", s.Protocol)
	if s.ReadOnly {
		text = ini.AppendSetting(text, "read_only", "true")
	}
	if len(s.Shapes) == 0 {
		return string(text) // The folder is only for --replay.
	}
	text = append(text, "\n# Each script weighs as much as it was seen.\n[mix captured]\n"...)
	divisor := s.Shapes[0].Transactions>>30 + 1 // a weight has 31 bits
	for i, name := range s.Names {
		text = ini.AppendSetting(text, name, strconv.FormatInt(max(s.Shapes[i].Transactions/divisor, 1), 10))
	}
	return string(text)
}

func writeFile(path string, mode fs.FileMode, content func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	return cmp.Or(content(buffered), buffered.Flush(), file.Close())
}
