package options

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/sched"
	"github.com/benchpipe/benchpipe/internal/suite"
	"github.com/benchpipe/benchpipe/pkg/cli"
)

// maxQueries is how many files a query set may have.
const maxQueries = 500

func (o *Options) eachOption() cli.Option {
	return cli.Option{Long: "each", Arg: "PATH", Set: o.addQueryPath,
		Help: "run each .sql file of this folder, or this file, once in every pass; -t counts passes (repeatable)"}
}

func (o *Options) addQueryPath(path string) error {
	if path == "" {
		return errors.New("want a folder or a file")
	}
	o.queryPaths = append(o.queryPaths, path)
	return nil
}

// whyNotInQuerySet says why an option makes no sense with --each, or returns "".
func whyNotInQuerySet(option string) string {
	switch option {
	case "builtin", "file", "skip-some-updates", "select-only", "suite", "replay":
		return "it names the scripts itself; --background adds a second load"
	case "rate", "shape", "latency-limit", "find-rate":
		return "its queries follow each other at once, and none may be skipped; --timeout limits their time"
	case "vacuum-all", "check":
		return "that needs pgbench's tables or a suite"
	default:
		return ""
	}
}

// openQuerySet turns --each into scripts, and into defaults of other options. It
// returns the operands without the files that a pattern such as *.sql put there.
func (o *Options) openQuerySet(operands []string) (rest []string, err error) {
	if o.queryPaths == nil {
		return operands, nil
	}
	for _, option := range o.given {
		if why := whyNotInQuerySet(option); why != "" {
			return nil, fmt.Errorf("--%s cannot be used with --each: %s", option, why)
		}
	}
	for _, operand := range operands {
		if isSQLFileName(operand) && !strings.Contains(operand, "://") && !strings.Contains(operand, "=") {
			o.queryPaths = append(o.queryPaths, operand)
		} else {
			rest = append(rest, operand)
		}
	}
	if err := o.addQueries(); err != nil {
		return nil, err
	}
	o.InPasses = true
	o.NoVacuum = true
	o.ContinueOnError = o.ContinueOnError || !o.ExitOnAbort
	if o.Duration == 0 && o.Transactions == 0 {
		o.Transactions = 1
	}
	if !slices.Contains(o.given, "grace") {
		o.Grace = sched.Never
	}
	return rest, nil
}

func (o *Options) addQueries() error {
	var files []string
	for _, path := range o.queryPaths {
		found, err := queryFiles(path)
		if err != nil {
			return err
		}
		files = append(files, found...)
	}
	if len(files) > maxQueries {
		return fmt.Errorf("a query set may have at most %d files, and this has %d", maxQueries, len(files))
	}
	namesakes := map[string]int{}
	for i, file := range files {
		if slices.Contains(files[:i], file) {
			return fmt.Errorf("--each names %s twice", file)
		}
		namesakes[filepath.Base(file)]++
	}
	for _, file := range files {
		// Without its folder, a query keeps its name when the set is moved.
		name := filepath.Base(file)
		if namesakes[name] > 1 {
			name = file
		}
		o.scripts = append(o.scripts, scriptChoice{file: file, queryName: name, weight: 1})
	}
	return nil
}

func isSQLFileName(name string) bool { return strings.EqualFold(filepath.Ext(name), ".sql") }

// queryFiles returns a file itself, or the .sql files of a folder in their natural order.
func queryFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); path == "-" || err == nil && !info.IsDir() {
		return []string{filepath.Clean(path)}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fileError("open", path, err)
	}
	var files []string
	var hint string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."): // Editors and macOS leave such files beside the real ones.
		case name == suite.ManifestFile:
			// Its schema.sql and load.sql would be run as queries.
			return nil, &cli.Error{Err: fmt.Errorf("the folder %s is a suite, and no query set", path),
				Hint: "Run it with --suite, or give --each the folder of its scripts."}
		case entry.IsDir():
			hint = "Its subfolders are not searched; give each its own --each."
		case isSQLFileName(name):
			files = append(files, filepath.Join(path, name))
		}
	}
	if files == nil {
		return nil, &cli.Error{Err: fmt.Errorf("the folder %s has no .sql file", path), Hint: hint}
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(padNumbers(a), padNumbers(b)) })
	return files, nil
}

var digits = regexp.MustCompile(`[0-9]+`)

// padNumbers makes q2 sort before q10.
func padNumbers(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%020s", number) })
}
