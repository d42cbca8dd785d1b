package report

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// FileNames gives each saved chart or table a name of its own. It counts how
// often each name was wanted.
type FileNames map[string]int

// Next returns the name, without an extension, for some content about a subject.
// If that name is taken, it gets a number.
func (used FileNames) Next(subject, content string) string {
	name := safeName(subject + " " + content)
	used[name]++
	if used[name] > 1 {
		return name + "." + strconv.Itoa(used[name])
	}
	return name
}

// safeName keeps the letters and digits of text, so that no label can lead out
// of a folder. It cuts out the middle of a long text.
func safeName(text string) string {
	const longest = 50 // characters, of up to 4 bytes
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "-"))
	if len(name) > longest {
		name = slices.Concat(name[:longest/2], []rune("-"), name[len(name)-longest/2:])
	}
	return string(name)
}
