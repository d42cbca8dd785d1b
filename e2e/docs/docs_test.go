// Package docs executes the examples in the README and in docs/.
//
// Every fenced block marked sh runs under bash -e -o pipefail. The blocks of a
// page share an empty folder and a database loaded at scale 1, and have the
// tools, psql and pgbench on their PATH. Blocks marked shell are not run.
package docs

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

type page struct{ name, text string }

func pages(t *testing.T) []page {
	t.Helper()
	names, err := fs.Glob(os.DirFS(harness.Root()), "docs/*.md")
	pgtest.Must(t, err)
	inFolders, err := fs.Glob(os.DirFS(harness.Root()), "docs/*/*.md")
	pgtest.Must(t, err)
	var all []page
	for _, name := range slices.Concat(names, inFolders, []string{"README.md"}) {
		text, err := os.ReadFile(filepath.Join(harness.Root(), name))
		pgtest.Must(t, err)
		all = append(all, page{name, string(text)})
	}
	return all
}

type example struct {
	line   int
	script string
}

var shBlock = regexp.MustCompile("(?ms)^( *)```sh *\n(.*?)^ *``` *$")

func (p page) examples() []example {
	var found []example
	for _, at := range shBlock.FindAllStringSubmatchIndex(p.text, -1) {
		indent, body := p.text[at[2]:at[3]], p.text[at[4]:at[5]] // a block in a list is indented
		found = append(found, example{
			line:   strings.Count(p.text[:at[0]], "\n") + 1,
			script: strings.ReplaceAll("\n"+body, "\n"+indent, "\n"),
		})
	}
	return found
}

func TestExamplesRun(t *testing.T) {
	for _, tool := range harness.Tools() {
		harness.Tool(t, tool)
	}
	server := pgtest.Shared(t, pgtest.Latest)
	loaded := server.NewDB(t)
	harness.Command(t, "bench-init").Env(loaded.Env()...).MustRun()
	path := strings.Join([]string{harness.BinDir(), server.BinDir, os.Getenv("PATH")}, string(os.PathListSeparator))

	total := 0
	for _, page := range pages(t) {
		examples := page.examples()
		if total += len(examples); len(examples) == 0 {
			continue
		}
		t.Run(page.name, func(t *testing.T) {
			t.Parallel()
			dir, db := t.TempDir(), loaded.Clone(t)
			env := append(db.Env(), "PATH="+path)
			if page.name == upgradeGuide {
				env = append(env, upgradeServers(t, path)...)
				examples = shortenUpgrade(t, examples)
			}
			for _, example := range examples {
				result := harness.Command(t, "bash", "-e", "-o", "pipefail", "-c", example.script).Dir(dir).Env(env...).Run()
				if result.Status != 0 {
					t.Fatalf("%s:%d: %v", page.name, example.line, result)
				}
			}
		})
	}
	if total == 0 {
		t.Error("found no examples")
	}
}

var (
	code    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)\s]+))?\)`) // without a colon, so not a URL
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notSlug = regexp.MustCompile(`[^\w -]`)
)

func hasHeading(text, anchor string) bool {
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		if strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(page.text, ""), -1) {
			file, anchor := cmp.Or(match[1], filepath.Base(page.name)), match[2]
			if err := checkLink(filepath.Join(harness.Root(), filepath.Dir(page.name), file), anchor); err != nil {
				t.Errorf("%s: %v", page.name, err)
			}
		}
	}
}

func checkLink(path, anchor string) error {
	if anchor == "" {
		_, err := os.Stat(path)
		return err
	}
	text, err := os.ReadFile(path)
	if err == nil && !hasHeading(string(text), anchor) {
		return fmt.Errorf("%s has no heading #%s", path, anchor)
	}
	return err
}
