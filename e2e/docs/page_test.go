package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// A page is one Markdown file, named by its path from the top of the repository.
type page struct {
	name string
	text string
}

func pages(t *testing.T) []page {
	t.Helper()
	var all []page
	for _, pattern := range []string{"README.md", "CONTRIBUTING.md", "docs/*/*.md", "docs/*.md"} {
		names, err := fs.Glob(os.DirFS(harness.Root()), pattern)
		pgtest.Must(t, err)
		for _, name := range names {
			text, err := os.ReadFile(filepath.Join(harness.Root(), name))
			pgtest.Must(t, err)
			all = append(all, page{name: name, text: string(text)})
		}
	}
	return all
}

// A block is a fenced block of a page.
type block struct {
	language  string
	text      string
	firstLine int      // of the opening fence, from 1
	comments  []string // the HTML comments just above it, without their brackets
	// adjoins says that only blank lines stand between it and the block before.
	adjoins bool
}

// split separates a page's blocks from its prose. The prose keeps its line
// numbers: the lines of blocks and comments are blank in it.
func (p page) split() (blocks []block, prose []string) {
	var next block
	var inside bool
	var indent string // a block in a list is indented
	for i, line := range strings.Split(p.text, "\n") {
		prose = append(prose, "")
		trimmed := strings.TrimSpace(line)
		switch {
		case inside && trimmed == "```":
			blocks = append(blocks, next)
			next = block{adjoins: true}
			inside = false
		case inside:
			next.text += strings.TrimPrefix(line, indent) + "\n"
		case strings.HasPrefix(trimmed, "```"):
			indent, next.language, _ = strings.Cut(strings.TrimRight(line, " "), "```")
			next.firstLine = i + 1
			inside = true
		case strings.HasPrefix(trimmed, "<!--") && strings.HasSuffix(trimmed, "-->"):
			comment := strings.TrimSuffix(strings.TrimPrefix(trimmed, "<!--"), "-->")
			next.comments = append(next.comments, strings.TrimSpace(comment))
		case trimmed != "":
			prose[i] = line
			next = block{}
		}
	}
	return blocks, prose
}

// An example is a block of commands, with what its page says about it.
type example struct {
	place    string // FILE:LINE
	script   string
	output   string // as the page shows it, or empty
	setup    string
	status   int
	slow     bool
	unscaled bool
	preview  bool   // of the examples further down its page
	needs    string // the program for want of which it is not run
}

func (p page) examples(t *testing.T) []example {
	t.Helper()
	var found []example
	blocks, _ := p.split()
	for i, block := range blocks {
		if block.language != "sh" && block.language != "shell" {
			continue
		}
		next := example{place: fmt.Sprintf("%s:%d", p.name, block.firstLine), script: block.text}
		if i+1 < len(blocks) && blocks[i+1].adjoins && blocks[i+1].language == "text" {
			next.output = blocks[i+1].text
		}
		for _, comment := range block.comments {
			if err := next.apply(comment); err != nil {
				t.Fatalf("%s: %v", next.place, err)
			}
		}
		found = append(found, next)
	}
	return found
}

// apply takes in one of the comments that the package's documentation lists.
func (e *example) apply(comment string) (err error) {
	key, value, _ := strings.Cut(comment, ": ")
	switch key {
	case "setup":
		e.setup += value + "\n"
	case "slow":
		e.slow = true
	case "slow, unscaled":
		e.slow = true
		e.unscaled = true
	case "preview":
		e.preview = true
	case "status":
		e.status, err = strconv.Atoi(value)
	case "not run":
		e.needs = strings.TrimPrefix(value, "needs ")
	default:
		err = fmt.Errorf("unknown comment %q", comment)
	}
	return err
}
