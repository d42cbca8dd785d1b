package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchpipe/benchpipe/cmd/bench-capture/internal/statement"
)

// Key returns a text that is equal for transactions of one shape.
func Key(all []*statement.Statement) string {
	blocks, _ := fold(all)
	return keyOf(blocks)
}

// Key returns the key of the shape's transactions.
func (s *Shape) Key() string { return s.key }

// Stem returns the stem of the shape's name.
func (s *Shape) Stem() string { return Stem(slices.Concat(s.blocks...)) }

// Stem says what a transaction does, in letters, digits, _ and one -: its first
// write, or else its first query.
func Stem(all []*statement.Statement) string {
	subject := ""
	for _, s := range all {
		if s.Writes && s.Subject != "" && !strings.HasPrefix(s.Subject, "select") {
			subject = s.Subject
			break
		}
		subject = cmp.Or(subject, s.Subject)
	}
	verb, table, _ := strings.Cut(subject, " ")
	return strings.TrimSuffix(cmp.Or(plainName(verb), "transaction")+"-"+plainName(table), "-")
}

// A Namer holds the names that it has given out.
type Namer map[string]bool

// Name returns a stem, with a number if it would not be unique.
func (taken Namer) Name(stem string) string {
	stem = strings.ReplaceAll(stem, "_loop", "loop") // which ends the name of a loop's data set
	name := stem
	for n := 2; taken[setName(name)]; n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	taken[setName(name)] = true
	return name
}

// plainName keeps of logged text what is safe in the name of a file or a variable.
func plainName(text string) string {
	const longest = 40
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(text))
	return strings.Trim(name[:min(len(name), longest)], "_")
}
