package docs

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const tooManyWords = 40

var (
	codeSpan   = regexp.MustCompile("`[^`]*`")
	linkTarget = regexp.MustCompile(`\]\([^)]*\)`)
	// startsUnit matches a line that does not continue the one before it.
	startsUnit = regexp.MustCompile(`^\s*($|[-*#|] |#|\||\d+\. )`)
	// endOfSentence also ends one with the cell of a table.
	endOfSentence = regexp.MustCompile(`[.?!][*")]*(\s|$)|\||\n`)
)

// sentences splits prose into sentences, in which a span of code is one word.
func sentences(prose []string) []string {
	var text strings.Builder
	for _, line := range prose {
		if startsUnit.MatchString(line) {
			text.WriteString("\n")
		}
		line = codeSpan.ReplaceAllString(line, "CODE")
		line = linkTarget.ReplaceAllString(line, "]")
		text.WriteString(strings.TrimLeft(line, " -") + " ")
	}
	return endOfSentence.Split(text.String(), -1)
}

func TestSentencesAreShort(t *testing.T) {
	for _, page := range pages(t) {
		_, prose := page.split()
		for _, sentence := range sentences(prose) {
			if words := len(strings.Fields(sentence)); words >= tooManyWords {
				t.Errorf("%s has a sentence of %d words: %s", page.name, words, sentence)
			}
		}
	}
}

func TestSentences(t *testing.T) {
	_, prose := page{text: "# A title\n\nOne `a. b | c` of 1.5\n[two](x.md) lines. Next\n- an item\n\n```sh\nnot prose\n```\n| a cell | b |"}.split()
	var lengths []int
	for _, sentence := range sentences(prose) {
		if words := len(strings.Fields(sentence)); words > 0 {
			lengths = append(lengths, words)
		}
	}
	if want := []int{3, 6, 1, 2, 2, 1}; !slices.Equal(lengths, want) {
		t.Errorf("the sentences have %v words, want %v", lengths, want)
	}
}
