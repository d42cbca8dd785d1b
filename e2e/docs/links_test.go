package docs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
)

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
