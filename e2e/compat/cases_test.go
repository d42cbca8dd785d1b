package compat

import (
	"encoding/csv"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const (
	mainScript = "s.sql"
	anyStatus  = -1
)

// A testCase is one command line to give to both tools. Its fields are
// described with their directives in the package comment.
type testCase struct {
	name, setup, pool, cut, want, differs string
	args, env                             []string
	files                                 map[string]string
	status                                int
	unordered, timed, generated           bool
}

// A caseGroup is one @case, which may stand for many command lines.
type caseGroup struct {
	testCase
	argLists, modes []string
	each            bool
	file            string // where script lines go
}

func TestWritten(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/*.cases")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	r := newRig(t)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".cases"), func(t *testing.T) {
			t.Parallel()
			r.compareAll(t, readCases(t, path))
		})
	}
}

func readCases(t *testing.T, path string) []testCase {
	text, err := os.ReadFile(path)
	pgtest.Must(t, err)
	var cases []testCase
	for _, block := range strings.Split("\n"+string(text), "\n@case ")[1:] {
		name, body, _ := strings.Cut(strings.TrimRight(block, "\n")+"\n", "\n")
		g := caseGroup{testCase: testCase{name: name, files: map[string]string{}}, file: mainScript}
		for line := range strings.Lines(body) {
			if err := g.read(line); err != nil {
				t.Fatalf("%s: %s: %v", path, name, err)
			}
		}
		cases = append(cases, g.expand(t)...)
	}
	return cases
}

func (g *caseGroup) read(line string) (err error) {
	if !strings.HasPrefix(line, "@") {
		g.files[g.file] += line
		return nil
	}
	switch directive, value, _ := strings.Cut(strings.TrimSpace(line), " "); directive {
	case "@args":
		g.argLists = append(g.argLists, value)
	case "@modes":
		g.modes = strings.Fields(value)
	case "@each":
		g.each = true
	case "@file":
		g.file = value
	case "@env":
		g.env = append(g.env, value)
	case "@setup":
		g.setup += value + ";"
	case "@pool":
		g.pool = value
	case "@cut":
		g.cut = value
	case "@status":
		g.status, err = strconv.Atoi(value)
	case "@want":
		g.want = value
	case "@unordered":
		g.unordered = true
	case "@timed":
		g.timed = true
	case "@differs":
		g.differs = value
	default:
		err = fmt.Errorf("unknown directive %s", directive)
	}
	return err
}

// expand returns a case for each combination of arguments, protocol and script.
func (g *caseGroup) expand(t *testing.T) []testCase {
	scripts := []string{g.files[mainScript]}
	if g.each {
		scripts = slices.Collect(strings.Lines(scripts[0]))
	}
	var cases []testCase
	for _, args := range orEmpty(g.argLists) {
		for _, mode := range orEmpty(g.modes) {
			for _, script := range scripts {
				c := g.testCase
				c.args, c.files = splitArgs(t, args), maps.Clone(g.files)
				if mode != "" {
					c.args = append(c.args, "-M", mode)
				}
				c.name = strings.Join(append([]string{c.name}, c.args...), " ")
				if script != "" {
					c = c.withScript(strings.ReplaceAll(script, "⏎", "\n"))
				}
				cases = append(cases, c)
			}
		}
	}
	return cases
}

func (c testCase) withScript(script string) testCase {
	if c.files == nil {
		c.files = map[string]string{}
	}
	c.files[mainScript] = script
	c.args = append([]string{"-n", "-f", mainScript}, c.args...)
	return c
}

func orEmpty(list []string) []string {
	if len(list) == 0 {
		return []string{""}
	}
	return list
}

// splitArgs splits at spaces outside double quotes.
func splitArgs(t *testing.T, line string) []string {
	if line == "" {
		return nil
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = ' '
	args, err := reader.Read()
	pgtest.Must(t, err)
	return args
}
